package patchdeck.refute;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.ToolProvider;
import patchdeck.Project;
import patchdeck.TestListener;
import patchdeck.Tests;

/** Compiles new tests as the project compiles its own, and runs them under JUnit. */
final class TestBench {
    private final Tests tests;
    private final Project.Javac call;
    private final File scratch;

    TestBench(Project project, Tests tests, File scratch) {
        this.tests = tests;
        this.scratch = scratch;
        call = project.calls.stream().filter(it -> it.isTest && it.isLoaded).reduce((first, last) -> last).get();
    }

    /** That of a test of the project, or JUnit 4 where that is at hand. */
    Counterexample.Style styleOf(byte[] testClass) throws IOException {
        if (testClass != null && new String(testClass, StandardCharsets.ISO_8859_1).contains("org/junit/jupiter/")) {
            return Counterexample.Style.JUNIT_5;
        }
        try (URLClassLoader path = new URLClassLoader(Project.urls(call.classpath), null)) {
            boolean hasJUnit4 = path.findResource("org/junit/Test.class") != null;
            return hasJUnit4 ? Counterexample.Style.JUNIT_4 : Counterexample.Style.JUNIT_3;
        }
    }

    File compile(Counterexample test, Version version) throws IOException {
        String simpleName = test.className.substring(test.className.lastIndexOf('.') + 1);
        Path source = scratch.toPath().resolve(simpleName + ".java");
        Files.write(source, test.source.getBytes(StandardCharsets.UTF_8));
        return compile(Arrays.asList(source.toString()), version);
    }

    /** The folder of their classes; null if they do not compile against this version. */
    File compile(List<String> sources, Version version) throws IOException {
        Watchdog.rest();
        File output = Files.createTempDirectory(scratch.toPath(), "classes").toFile();
        List<String> classpath = new ArrayList<>(Arrays.asList(version.ownFolder(), call.output.getPath()));
        classpath.addAll(call.classpath);
        List<String> arguments = new ArrayList<>(call.options);
        arguments.addAll(Arrays.asList("-proc:none", "-d", output.getPath()));
        arguments.addAll(Arrays.asList("-cp", String.join(File.pathSeparator, classpath)));
        // A classpath may hold sources too, which javac would compile in place of each version's own classes.
        arguments.addAll(Arrays.asList("-sourcepath", output.getPath()));
        arguments.addAll(sources);
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        if (ToolProvider.getSystemJavaCompiler().run(null, log, log, arguments.toArray(new String[0])) == 0) {
            return output;
        }
        System.err.println(log);
        return null;
    }

    boolean passes(ClassLoader loader, String className) throws Exception {
        Watchdog.rest();
        Defaults.restore();
        Tally tally = new Tally();
        tests.runIn(loader, className, tally);
        return tally.hasEnded && !tally.hasFailed;
    }

    private static final class Tally implements TestListener {
        boolean hasEnded;
        boolean hasFailed;

        @Override
        public void started(String name, String test) {}

        @Override
        public void skipped(String test) {
            hasFailed = true;
        }

        @Override
        public void failed(String test, String trace) {
            hasFailed = true;
        }

        @Override
        public void ended() {
            hasEnded = true;
        }
    }
}
