package patchdeck.refute;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Where the fix and the patch differ. A method is named as {@code a/B.name(I)V}. */
final class Change {
    final Set<String> methods = new TreeSet<>();
    /** The numbers and strings of those methods, in either version. */
    final Set<Object> constants = new LinkedHashSet<>();
    /** One of them uses a hash table, so the order of what it gives may be anything. */
    boolean isOrderOpen;
    /** One of them uses a static field, so the first call may go otherwise than the next. */
    boolean usesStaticState;

    /** For each changed method of a version, the lines that the other lacks. */
    private final Map<String, Set<Integer>> linesOfFix = new HashMap<>();
    private final Map<String, Set<Integer>> linesOfPatch = new HashMap<>();

    /** @param classNames those that either version has changed */
    Change(Version fix, Version patch, Collection<String> classNames) {
        for (String name : classNames) {
            compare(methodsOf(fix, name), methodsOf(patch, name));
        }
    }

    void probeFix(ClassNode type, MethodNode method) {
        probe(method, linesOfFix.get(nameOf(type, method)));
    }

    void probePatch(ClassNode type, MethodNode method) {
        probe(method, linesOfPatch.get(nameOf(type, method)));
    }

    private static void probe(MethodNode method, Set<Integer> ownLines) {
        if (ownLines != null) {
            CoverageProbes.insert(method, ownLines);
        }
    }

    private static String nameOf(ClassNode type, MethodNode method) {
        return type.name + "." + method.name + method.desc;
    }

    private static Map<String, Body> methodsOf(Version version, String className) {
        Map<String, Body> bodies = new LinkedHashMap<>();
        byte[] bytes = version.bytesOf(className);
        if (bytes != null) {
            ClassNode type = Code.read(bytes, 0);
            type.methods.forEach(method -> bodies.put(nameOf(type, method), new Body(method)));
        }
        return bodies;
    }

    private void compare(Map<String, Body> ofFix, Map<String, Body> ofPatch) {
        List<String> names = new ArrayList<>(ofFix.keySet());
        names.addAll(ofPatch.keySet());
        List<String> changed = new ArrayList<>(names);
        changed.removeIf(name -> bodyOf(ofFix, name).isSameAs(bodyOf(ofPatch, name)));

        // What an initialiser has set up, or an override has taken over, any method of the class may use.
        boolean affectsAll = changed.stream().anyMatch(name -> name.contains(".<clinit>") || !ofFix.containsKey(name));
        for (String name : affectsAll ? names : changed) {
            Body fixed = bodyOf(ofFix, name);
            Body patched = bodyOf(ofPatch, name);
            linesOfFix.put(name, fixed.linesMissingFrom(patched));
            linesOfPatch.put(name, patched.linesMissingFrom(fixed));
            methods.add(name);
        }
        for (String name : changed) {
            bodyOf(ofFix, name).instructions().forEach(this::learnFrom);
            bodyOf(ofPatch, name).instructions().forEach(this::learnFrom);
        }
    }

    private static Body bodyOf(Map<String, Body> bodies, String name) {
        return bodies.containsKey(name) ? bodies.get(name) : new Body(new MethodNode());
    }

    private void learnFrom(AbstractInsnNode node) {
        if (node instanceof LdcInsnNode && Types.isLiteral(((LdcInsnNode) node).cst)) {
            constants.add(((LdcInsnNode) node).cst);
        } else if (Arrays.asList(Opcodes.BIPUSH, Opcodes.SIPUSH).contains(node.getOpcode())) {
            constants.add(((IntInsnNode) node).operand);
        } else if (node instanceof MethodInsnNode) {
            learnFromCall((MethodInsnNode) node);
        } else if (node.getOpcode() == Opcodes.GETSTATIC || node.getOpcode() == Opcodes.PUTSTATIC) {
            String field = ((FieldInsnNode) node).name;
            usesStaticState |= !field.equals(field.toUpperCase()) && !field.startsWith("$");
        }
    }

    private void learnFromCall(MethodInsnNode call) {
        isOrderOpen |= call.owner.matches("java/util/.*Hash(Map|Set|table)");
        if (call.name.equals("isNaN")) {
            constants.add(Double.NaN);
        } else if (call.name.equals("isInfinite")) {
            constants.addAll(Arrays.asList(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY));
        }
    }
}
