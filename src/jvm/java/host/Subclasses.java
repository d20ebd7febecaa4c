package patchdeck;

import java.io.File;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which of the project's classes extend which. */
final class Subclasses {
    private final Map<String, List<ClassFile>> bySuperclass = new HashMap<>();

    Subclasses(File... outputs) throws IOException {
        for (File output : outputs) {
            for (File file : ClassFile.under(output)) {
                ClassFile type = new ClassFile(file);
                bySuperclass.computeIfAbsent(type.superName, absent -> new ArrayList<>()).add(type);
            }
        }
    }

    /** The sources of all that inherit from one of the classes, each as {@code /package/File.java}. */
    Set<String> sourcesBelow(Collection<String> classes) {
        Set<String> sources = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>(classes);
        while (!pending.isEmpty()) {
            for (ClassFile subclass : bySuperclass.getOrDefault(pending.remove(), Collections.emptyList())) {
                sources.add("/" + subclass.name.substring(0, subclass.name.lastIndexOf('/') + 1) + subclass.sourceFile);
                pending.add(subclass.name);
            }
        }
        return sources;
    }
}
