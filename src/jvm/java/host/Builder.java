package patchdeck;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The compile rung. The working directory holds the built buggy version with a patch's sources
 * written over it; this leaves the class files that a clean build would.
 */
final class Builder {
    private final Project project;
    private final Events events;
    private final Compiler main;
    private final Compiler test;
    /** The buggy version's classes, by package folder. */
    private final Map<String, List<ClassFile>> originals = new HashMap<>();
    private final Map<String, String> texts = new HashMap<>();
    /** Read at first need. A patch that changes it has everything compiled, and so never asks. */
    private Subclasses subclasses;
    private List<ClassFile> lastPatched = new ArrayList<>();
    /** The latest patch adds a call that could leave something in the JDK. */
    private boolean isRisky;
    private String rehearsalSource;
    private int rehearsalsLeft;

    Builder(Project project, Events events) throws IOException {
        this.project = project;
        this.events = events;
        main = new Compiler(project.main);
        test = new Compiler(project.test);
    }

    /** javac is many times slower until the JIT has seen it work, so idle time goes to practice. */
    void planRehearsal(String source, String packageFolder, int times) throws IOException {
        classesIn(packageFolder);
        rehearsalSource = source;
        rehearsalsLeft = main.hasProcessors ? 0 : times;
    }

    boolean needsRehearsal() {
        return rehearsalsLeft > 0;
    }

    void rehearse() throws IOException {
        rehearsalsLeft--;
        try {
            main.rehearse(rehearsalSource, new StringWriter());
        } catch (RuntimeException disturbed) {
            // patchdeck may be rewriting the checkout meanwhile. Nothing rests on a rehearsal.
            rehearsalsLeft = 0;
        }
    }

    /** @param changes each changed, new or deleted source, then a tab, then its original's package folder */
    void compile(List<String> changes) throws IOException {
        Set<String> changed = new TreeSet<>();
        List<ClassFile> before = new ArrayList<>();
        for (String change : changes) {
            String[] parts = change.split("\t", -1);
            changed.add(parts[0]);
            String name = new File(parts[0]).getName();
            classesIn(parts[1]).stream().filter(old -> old.sourceFile.equals(name)).forEach(before::add);
        }
        // The last patch's classes are the originals again, and these are about to change.
        lastPatched.addAll(before);
        lastPatched.forEach(type -> TestLoader.forget(type.name));
        lastPatched = new ArrayList<>(before);
        for (ClassFile old : before) {
            Files.deleteIfExists(old.file.toPath());
        }
        isRisky = false;
        StringWriter log = new StringWriter();
        boolean passed = main.hasProcessors ? compileAll(changed, log) : compileAffected(changed, before, log);
        events.log(log.toString());
        events.compiled(passed, isRisky);
    }

    private boolean compileAffected(Set<String> changed, List<ClassFile> before, StringWriter log) throws IOException {
        List<File> written = new ArrayList<>();
        if (!main.compile(existing(changed), log, written)) {
            return false;
        }
        List<ClassFile> after = new ArrayList<>();
        for (File file : written) {
            after.add(new ClassFile(file));
        }
        Impact impact = new Impact(before, after);
        isRisky = reachesForTheJdk(impact.newCalls);
        // Without a SourceFile attribute, the originals of the changed files cannot be told.
        if (impact.reachesAll || before.isEmpty()) {
            log.getBuffer().setLength(0);
            return compileAll(changed, log);
        }
        return main.compile(affected(impact, project.main.files, changed), log, written)
                && test.compile(affected(impact, project.test.files, changed), log, written);
    }

    /** A new call is given no benefit of the doubt, nor is one into a class of the project that uses reflection. */
    private boolean reachesForTheJdk(Set<String> newCalls) throws IOException {
        for (String call : newCalls) {
            File owner = new File(project.main.output, call.substring(0, call.lastIndexOf('.')) + ".class");
            if (owner.isFile() && new ClassFile(owner).calls.stream().anyMatch(Builder::writesAField)) {
                return true;
            }
        }
        return Risk.of(newCalls) != Risk.NONE;
    }

    private static boolean writesAField(String call) {
        return call.matches("java/lang/reflect/Field\\.set(?!Accessible).*|sun/misc/Unsafe\\.put.*");
    }

    private boolean compileAll(Set<String> changed, StringWriter log) throws IOException {
        for (File output : new File[] {project.main.output, project.test.output}) {
            for (File file : ClassFile.under(output)) {
                Files.delete(file.toPath());
            }
        }
        Set<String> sources = new TreeSet<>(project.main.files);
        sources.addAll(changed);
        return main.compile(existing(sources), log, new ArrayList<>())
                && test.compile(project.test.files, log, new ArrayList<>());
    }

    private static List<String> existing(Collection<String> sources) {
        return sources.stream().filter(source -> new File(source).isFile()).collect(Collectors.toList());
    }

    /** The unchanged sources that spell a new name, or inherit a new method. */
    private List<String> affected(Impact impact, List<String> sources, Set<String> changed) throws IOException {
        List<String> found = new ArrayList<>();
        if (impact.newNames.isEmpty()) {
            return found;
        }
        Set<String> heirs = impact.extended.isEmpty() ? Collections.emptySet() : subclasses().sourcesBelow(impact.extended);
        for (String source : sources) {
            if (changed.contains(source)) {
                continue;
            }
            String text = text(source);
            if (impact.newNames.stream().anyMatch(name -> holdsWord(text, name))
                    || heirs.stream().anyMatch(("/" + source)::endsWith)) {
                found.add(source);
            }
        }
        return found;
    }

    private Subclasses subclasses() throws IOException {
        if (subclasses == null) {
            subclasses = new Subclasses(project.main.output, project.test.output);
        }
        return subclasses;
    }

    private String text(String source) throws IOException {
        if (!texts.containsKey(source)) {
            texts.put(source, new String(Files.readAllBytes(new File(source).toPath()), StandardCharsets.ISO_8859_1));
        }
        return texts.get(source);
    }

    private static boolean holdsWord(String text, String word) {
        if (word.chars().anyMatch(c -> c > 127)) {
            return true;
        }
        for (int at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
            int end = at + word.length();
            if ((at == 0 || !Character.isJavaIdentifierPart(text.charAt(at - 1)))
                    && (end == text.length() || !Character.isJavaIdentifierPart(text.charAt(end)))) {
                return true;
            }
        }
        return false;
    }

    private List<ClassFile> classesIn(String packageFolder) throws IOException {
        if (!originals.containsKey(packageFolder)) {
            List<ClassFile> classes = new ArrayList<>();
            File[] files = new File(project.main.output, packageFolder).listFiles((dir, name) -> name.endsWith(".class"));
            for (File file : files == null ? new File[0] : files) {
                classes.add(new ClassFile(file));
            }
            originals.put(packageFolder, classes);
        }
        return originals.get(packageFolder);
    }
}
