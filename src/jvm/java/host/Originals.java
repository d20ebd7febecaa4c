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

/** The class files of the buggy version, read before any patch has touched them, and the sources that they are of. */
final class Originals {
    private final Map<File, ClassFile> byFile = new HashMap<>();
    private final Map<String, List<ClassFile>> bySource = new HashMap<>();
    private final Map<ClassFile, String> sources = new HashMap<>();
    private final Map<String, List<ClassFile>> bySuperclass = new HashMap<>();
    /** Some builds compile the main sources once more, among the tests. The first classes hide these. */
    private final Map<String, List<File>> copies = new HashMap<>();

    Originals(Project project) throws IOException {
        List<String> mainSources = new ArrayList<>();
        for (Project.Javac call : project.calls) {
            Map<String, List<ClassFile>> classes = read(call.output);
            assign(classes, call.files);
            if (call.isTest) {
                mainSources.forEach(source -> noteCopies(source, take(classes, source)));
            } else {
                mainSources.addAll(call.files);
            }
        }
    }

    private void noteCopies(String source, List<ClassFile> found) {
        found.forEach(copy -> copies.computeIfAbsent(source, none -> new ArrayList<>()).add(copy.file));
    }

    /** Null for a file that the buggy version's build did not make. */
    ClassFile at(File file) {
        return byFile.get(file);
    }

    List<ClassFile> of(String source) {
        return bySource.getOrDefault(source, Collections.emptyList());
    }

    List<File> copiesOf(String source) {
        return copies.getOrDefault(source, Collections.emptyList());
    }

    /** The classes that do not say which source they are of, or that were generated. */
    List<ClassFile> strays() {
        List<ClassFile> strays = new ArrayList<>(byFile.values());
        strays.removeIf(sources::containsKey);
        return strays;
    }

    /** The sources of all that inherit from one of the classes. */
    Set<String> sourcesBelow(Collection<String> classes) {
        Set<String> found = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>(classes);
        while (!pending.isEmpty()) {
            for (ClassFile subclass : bySuperclass.getOrDefault(pending.remove(), Collections.emptyList())) {
                found.add(sources.get(subclass));
                pending.add(subclass.name);
            }
        }
        return found;
    }

    /** By {@code package/File.java}. */
    private Map<String, List<ClassFile>> read(File output) throws IOException {
        Map<String, List<ClassFile>> classes = new HashMap<>();
        for (File file : ClassFile.under(output)) {
            // Builds make up a package-info where javac writes none, and a module-info is no class.
            if (!file.getName().endsWith("-info.class")) {
                ClassFile type = new ClassFile(file);
                String folder = type.name.substring(0, type.name.lastIndexOf('/') + 1);
                byFile.put(file, type);
                classes.computeIfAbsent(folder + type.sourceFile, none -> new ArrayList<>()).add(type);
                bySuperclass.computeIfAbsent(type.superName, none -> new ArrayList<>()).add(type);
            }
        }
        return classes;
    }

    private void assign(Map<String, List<ClassFile>> classes, List<String> files) {
        for (String source : files) {
            bySource.put(source, take(classes, source));
            of(source).forEach(type -> sources.put(type, source));
        }
    }

    /** Removes the classes under the longest ending of the source's path, and returns them. */
    private static List<ClassFile> take(Map<String, List<ClassFile>> classes, String source) {
        String ending = source;
        while (!classes.containsKey(ending) && ending.contains("/")) {
            ending = ending.substring(ending.indexOf('/') + 1);
        }
        return classes.containsKey(ending) ? classes.remove(ending) : Collections.emptyList();
    }
}
