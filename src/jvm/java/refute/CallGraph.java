package patchdeck.refute;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Which of the project's methods may call which, and which of its classes extend which. Names are internal ones. */
final class CallGraph {
    private final Map<String, List<String>> callers = new HashMap<>();
    private final Map<String, List<String>> parents = new HashMap<>();
    private final Map<String, List<String>> children = new HashMap<>();

    CallGraph(Version version, Collection<String> classNames) {
        for (String name : classNames) {
            new ClassReader(version.bytesOf(name)).accept(new Reader(), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        }
    }

    /** For each method that can get to one of these, through how many calls. The nearest come first. */
    Map<String, Integer> distancesTo(Collection<String> methods) {
        Map<String, Integer> distances = new LinkedHashMap<>();
        methods.forEach(method -> distances.put(method, 0));
        Deque<String> pending = new ArrayDeque<>(methods);
        while (!pending.isEmpty()) {
            String method = pending.remove();
            for (String caller : callersOf(method)) {
                if (distances.putIfAbsent(caller, distances.get(method) + 1) == null) {
                    pending.add(caller);
                }
            }
        }
        return distances;
    }

    /** The type comes first. */
    Set<String> subtypesOf(String type) {
        return closure(type, children);
    }

    static String ownerOf(String method) {
        return method.substring(0, method.indexOf('.'));
    }

    private List<String> callersOf(String method) {
        String owner = ownerOf(method);
        String signature = method.substring(owner.length());
        Set<String> namedAs = new LinkedHashSet<>(Collections.singleton(owner));
        if (!signature.startsWith(".<")) {
            namedAs.addAll(closure(owner, parents));
            namedAs.addAll(closure(owner, children));
        }
        List<String> found = new ArrayList<>();
        namedAs.forEach(type -> found.addAll(callers.getOrDefault(type + signature, Collections.emptyList())));
        return found;
    }

    private static Set<String> closure(String start, Map<String, List<String>> edges) {
        Set<String> found = new LinkedHashSet<>();
        Deque<String> pending = new ArrayDeque<>(Collections.singleton(start));
        while (!pending.isEmpty()) {
            String type = pending.remove();
            if (found.add(type)) {
                pending.addAll(edges.getOrDefault(type, Collections.emptyList()));
            }
        }
        return found;
    }

    private static void add(Map<String, List<String>> edges, String from, String to) {
        edges.computeIfAbsent(from, absent -> new ArrayList<>()).add(to);
    }

    private final class Reader extends ClassVisitor {
        private String type;

        Reader() {
            super(Opcodes.ASM9);
        }

        @Override
        public void visit(int version, int access, String name, String signature, String parent, String[] interfaces) {
            type = name;
            List<String> supertypes = new ArrayList<>(Arrays.asList(interfaces));
            supertypes.add(parent);
            for (String supertype : supertypes) {
                add(parents, type, supertype);
                add(children, supertype, type);
            }
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
            return new Calls(type + "." + name + descriptor);
        }
    }

    private final class Calls extends MethodVisitor {
        private final String caller;

        Calls(String caller) {
            super(Opcodes.ASM9);
            this.caller = caller;
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            // A call through a type of the JDK could lead to nearly any class.
            if (!owner.startsWith("java/")) {
                add(callers, owner + "." + name + descriptor, caller);
            }
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            for (Object argument : arguments) {
                if (argument instanceof Handle) {
                    Handle target = (Handle) argument;
                    visitMethodInsn(0, target.getOwner(), target.getName(), target.getDesc(), false);
                }
            }
        }
    }
}
