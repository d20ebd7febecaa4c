package patchdeck;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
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
    private enum Result { PASSED, FAILED, REACHES_ALL }

    private final Project project;
    private final Events events;
    private final Compiler main;
    private final Compiler test;
    private final Originals originals;
    private final Map<String, String> texts = new HashMap<>();
    private Rebuild latest;
    private StringWriter log;
    private String rehearsalSource;
    private int rehearsalsLeft;

    /** The working directory must hold no patch yet. */
    Builder(Project project, Events events) throws IOException {
        this.project = project;
        this.events = events;
        main = new Compiler(project.main);
        test = new Compiler(project.test);
        originals = new Originals(project);
        latest = new Rebuild(originals);
    }

    Rebuild latest() {
        return latest;
    }

    /** javac is many times slower until the JIT has seen it work, so idle time goes to practice. */
    void planRehearsal(String source, int times) {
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

    /** @param changed each changed, new or deleted source. With none, all are compiled. */
    void compile(List<String> changed) throws Exception {
        // The last patch's classes are the originals again.
        latest.forgetRisks();
        latest = new Rebuild(originals);
        boolean isOfKnownClasses = changed.stream().noneMatch(this::hasUnknownClasses);
        boolean passed = main.hasProcessors || changed.isEmpty() || !isOfKnownClasses
                ? compileAll(changed) : compileAffected(changed);
        latest.forgetRisks();
        events.log(log.toString());
        events.compiled(passed, reachesForTheJdk(new Impact(latest.differences()).newCalls), latest.hash());
    }

    private boolean hasUnknownClasses(String source) {
        return originals.of(source).isEmpty() && project.main.files.contains(source);
    }

    private boolean compileAffected(List<String> changed) throws IOException {
        Result result = settle(main, project.main.files, new TreeSet<>(changed));
        if (result == Result.PASSED) {
            result = settle(test, project.test.files, new TreeSet<>());
        }
        return result == Result.REACHES_ALL ? compileAll(changed) : result == Result.PASSED;
    }

    /** Compiles some sources, and again with those that they affect, until no more are. A constant can reach far. */
    private Result settle(Compiler compiler, List<String> all, Set<String> sources) throws IOException {
        while (true) {
            if (!sources.isEmpty() && !compile(compiler, sources)) {
                return Result.FAILED;
            }
            Impact impact = new Impact(latest.differences());
            if (impact.reachesAll) {
                return Result.REACHES_ALL;
            }
            if (!sources.addAll(affected(impact, all, sources))) {
                return Result.PASSED;
            }
        }
    }

    private boolean compileAll(List<String> changed) throws IOException {
        List<ClassFile> strays = originals.strays();
        // The others are of sources that the build compiles apart, and that depend on none of these.
        strays.removeIf(type -> !main.hasProcessors && !type.sourceFile.isEmpty());
        latest.remove(strays);
        latest.removeClassesOf(project.test.files);

        Set<String> sources = new TreeSet<>(project.main.files);
        sources.addAll(changed);
        return compile(main, sources) && compile(test, project.test.files);
    }

    private boolean compile(Compiler compiler, Collection<String> sources) throws IOException {
        if (compiler == main) {
            log = new StringWriter();
        }
        latest.removeClassesOf(sources);
        List<String> existing = sources.stream().filter(source -> new File(source).isFile()).collect(Collectors.toList());
        List<File> written = new ArrayList<>();
        boolean passed = compiler.compile(existing, log, written);
        if (passed) {
            latest.noteWritten(written);
        }
        return passed;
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

    /** The further sources that spell a name of the impact, or inherit one of its methods. */
    private List<String> affected(Impact impact, List<String> all, Set<String> compiled) throws IOException {
        List<String> found = new ArrayList<>();
        if (impact.names.isEmpty()) {
            return found;
        }
        Set<String> heirs = originals.sourcesBelow(impact.extended);
        for (String source : all) {
            if (!compiled.contains(source) && (heirs.contains(source) || spellsAny(text(source), impact.names))) {
                found.add(source);
            }
        }
        return found;
    }

    private static boolean spellsAny(String text, Set<String> names) {
        return names.stream().anyMatch(name -> holdsWord(text, name));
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
}
