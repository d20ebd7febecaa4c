package patchdeck.trace;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import patchdeck.Project;

/** The project's class files, by internal name, and which of them can lead to which. */
final class Classes {
    private static final int CLASS_CONSTANT = 7;
    private static final int STRING_CONSTANT = 8;

    private static final class Facts extends ClassVisitor {
        String superName;
        String sourceFile;
        boolean hasInitialiser;
        boolean isReflective;
        /** The classes that it names, and its strings, which may be names for reflection. */
        final List<String> named = new ArrayList<>();

        Facts(ClassReader reader) {
            super(Opcodes.ASM7);
            superName = reader.getSuperName();
            reader.accept(this, ClassReader.SKIP_CODE);
            char[] buffer = new char[reader.getMaxStringLength()];
            for (int i = 1; i < reader.getItemCount(); i++) {
                int item = reader.getItem(i);
                int tag = item == 0 ? 0 : reader.readByte(item - 1);
                if (tag == CLASS_CONSTANT || tag == STRING_CONSTANT) {
                    named.add(reader.readUTF8(item, buffer).replace('.', '/'));
                }
            }
            // JUnit's suites name their classes in an annotation.
            isReflective = named.contains("java/util/ServiceLoader") || named.contains("org/junit/runners/Suite$SuiteClasses");
        }

        @Override
        public void visitSource(String source, String debug) {
            sourceFile = source;
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
            hasInitialiser |= name.equals("<clinit>");
            return null;
        }
    }

    private final Map<String, Facts> all = new HashMap<>();

    Classes(Project project) {
        project.calls.stream().filter(call -> call.isLoaded).forEach(call -> read(call.output));
    }

    private void read(File file) {
        File[] inside = file.listFiles();
        if (inside != null) {
            for (File child : inside) {
                read(child);
            }
        } else if (file.getName().endsWith(".class")) {
            try {
                ClassReader reader = new ClassReader(Files.readAllBytes(file.toPath()));
                all.putIfAbsent(reader.getClassName(), new Facts(reader));
            } catch (IOException unreadable) {
                throw new UncheckedIOException(unreadable);
            }
        }
    }

    /** Those of a class and its superclasses that have a static initialiser. */
    List<String> initialisedWith(String type) {
        List<String> found = new ArrayList<>();
        for (String name = type; all.containsKey(name); name = all.get(name).superName) {
            if (all.get(name).hasInitialiser) {
                found.add(name);
            }
        }
        return found;
    }

    /**
     * The classes from which some chain of names leads into one of the source files. A suite, or a
     * class that loads services, may lead anywhere.
     */
    Set<String> reaching(Set<String> files) {
        Map<String, List<String>> namers = new HashMap<>();
        Deque<String> pending = new ArrayDeque<>();
        all.forEach((name, facts) -> {
            facts.named.forEach(named -> namers.computeIfAbsent(named, absent -> new ArrayList<>()).add(name));
            if (files.contains(Probes.file(name, facts.sourceFile)) || facts.isReflective) {
                pending.add(name);
            }
        });
        Set<String> reaching = new HashSet<>();
        while (!pending.isEmpty()) {
            String name = pending.remove();
            if (reaching.add(name) && namers.containsKey(name)) {
                pending.addAll(namers.get(name));
            }
        }
        return reaching;
    }
}
