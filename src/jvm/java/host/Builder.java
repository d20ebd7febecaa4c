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
 * The compile rung. The tree holds the built buggy version with a patch's sources
 * written over it; this leaves the class files that a clean build would.
 */
final class Builder {
    private enum Result { PASSED, FAILED, REACHES_ALL }

    private final Project project;
    private final Events events;
    private final Map<Project.Javac, Compiler> compilers = new HashMap<>();
    /** An annotation processor can make any class depend on any source. */
    private final boolean hasProcessors;
    private final Originals originals;
    private final Map<String, String> texts = new HashMap<>();
    private Rebuild latest;
    private StringWriter log = new StringWriter();
    private String rehearsalSource;
    private int rehearsalsLeft;

    /** The tree must hold no patch yet. */
    Builder(Project project, Events events) throws IOException {
        this.project = project;
        this.events = events;
        for (Project.Javac call : project.calls) {
            compilers.put(call, new Compiler(call));
        }
        hasProcessors = compilers.values().stream().anyMatch(compiler -> !compiler.call.isTest && compiler.hasProcessors);
        originals = new Originals(project);
        latest = new Rebuild(originals);
    }

    Rebuild latest() {
        return latest;
    }

    /** javac is many times slower until the JIT has seen it work, so idle time goes to practice. */
    void planRehearsal(String source, int times) {
        rehearsalSource = source;
        rehearsalsLeft = hasProcessors ? 0 : times;
    }

    boolean needsRehearsal() {
        return rehearsalsLeft > 0;
    }

    void rehearse() throws IOException {
        rehearsalsLeft--;
        try {
            compilers.get(project.callFor(rehearsalSource)).rehearse(rehearsalSource, new StringWriter());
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
        boolean passed = hasProcessors || changed.isEmpty() || !isOfKnownClasses
                ? compileAll(changed) : compileAffected(changed);
        latest.forgetRisks();
        events.log(log.toString());
        events.compiled(passed, reachesForTheJdk(new Impact(latest.differences()).newCalls), latest.hash());
    }

    private boolean hasUnknownClasses(String source) {
        boolean isCompiled = project.callFor(source).files.contains(source);
        return isCompiled && originals.of(source).isEmpty() && !source.endsWith("package-info.java");
    }

    private boolean compileAffected(List<String> changed) throws IOException {
        for (Project.Javac call : project.calls) {
            Result result = settle(compilers.get(call), call.files, sourcesOf(call, changed));
            if (result == Result.FAILED) {
                return false;
            }
            if (result == Result.REACHES_ALL) {
                return call.isTest ? compileAnew(testCalls(), changed) : compileAll(changed);
            }
        }
        return true;
    }

    private Set<String> sourcesOf(Project.Javac call, List<String> changed) {
        return changed.stream().filter(source -> project.callFor(source) == call).collect(Collectors.toCollection(TreeSet::new));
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
        strays.removeIf(type -> !hasProcessors && !type.sourceFile.isEmpty());
        latest.remove(strays);
        return compileAnew(project.calls, changed);
    }

    private List<Project.Javac> testCalls() {
        return project.calls.stream().filter(call -> call.isTest).collect(Collectors.toList());
    }

    private boolean compileAnew(List<Project.Javac> calls, List<String> changed) throws IOException {
        for (Project.Javac call : calls) {
            latest.removeClassesOf(call.files);
        }
        for (Project.Javac call : calls) {
            Set<String> sources = sourcesOf(call, changed);
            sources.addAll(call.files);
            if (!compile(compilers.get(call), sources)) {
                return false;
            }
        }
        return true;
    }

    private boolean compile(Compiler compiler, Collection<String> sources) throws IOException {
        log = new StringWriter();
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
            for (Project.Javac javac : project.calls) {
                File owner = new File(javac.output, call.substring(0, call.lastIndexOf('.')) + ".class");
                if (owner.isFile() && new ClassFile(owner).calls.stream().anyMatch(Builder::writesAField)) {
                    return true;
                }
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
