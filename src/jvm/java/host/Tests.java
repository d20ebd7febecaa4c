package patchdeck;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.FutureTask;

/**
 * Runs tests as Ant's unforked junit task does: JUnit in a loader that all share, a new loader and
 * the first system properties for each test class, and one thread.
 */
public final class Tests {
    private static final int OUTPUT_LIMIT = 64 * 1024;
    /** A finished class's threads may still load classes, so its loader stays open a while. */
    private static final int OPEN_LOADERS = 9;

    private final Project project;
    private final Events events;
    private final ClassLoader junit;
    private final Method driver;
    private final Deque<TestLoader> loaders = new ArrayDeque<>();
    /** What the current run may have done to the JDK. */
    private volatile Risk risk;

    Tests(Project project, Events events) throws Exception {
        this.project = project;
        this.events = events;
        junit = new URLClassLoader(Project.urls(project.junitPath), jdkAndListener());
        boolean hasPlatform = junit.getResource("patchdeck/junit/PlatformDriver.class") != null;
        driver = junit.loadClass(hasPlatform ? "patchdeck.junit.PlatformDriver" : "patchdeck.junit.Driver")
                .getMethod("run", ClassLoader.class, String.class, List.class, List.class, TestListener.class);
    }

    /** Hides the rest of this server from the tests. */
    private static ClassLoader jdkAndListener() {
        return new ClassLoader(ClassLoader.getSystemClassLoader().getParent()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return name.equals(TestListener.class.getName()) ? TestListener.class : super.findClass(name);
            }
        };
    }

    /**
     * @param targets each {@code Class} or {@code Class::method,method}
     * @param skipped each {@code Class::method}
     * @param tracer null for a run that nothing watches
     */
    public void run(List<String> targets, List<String> skipped, Tracer tracer) throws Exception {
        isolate(output -> {
            for (String target : targets) {
                runClass(target, skipped, tracer, new Reporter(tracer, output));
            }
        });
    }

    /**
     * Runs test classes, and tells after each what it has left for the next.
     *
     * @param recorder null where no footprints are wanted
     */
    void runSuite(List<String> classes, List<String> skipped, Recorder recorder) throws Exception {
        isolate(output -> {
            Leftovers before = new Leftovers(project.root);
            for (String name : classes) {
                Risk own = runClass(name, skipped, recorder, new Reporter(null, output));
                Leftovers after = new Leftovers(project.root);
                if (recorder != null) {
                    recorder.reportFootprint();
                }
                events.classEnded(name, own == Risk.SPOILED ? null : after.since(before));
                before = after;
            }
        });
    }

    /** Runs a step of the build. If it throws, its class is reported as failed. */
    void runProgram(Program program, Recorder recorder) throws Exception {
        isolate(output -> withOwnLoader(recorder, loader -> program.run(loader, events)));
        if (recorder != null) {
            recorder.reportFootprint();
        }
    }

    void refute(Refuter refuter, List<String> fields) throws Exception {
        isolate(output -> refuter.refute(fields));
    }

    /** The parent of every loader that {@link #runIn} is given. */
    public ClassLoader junitLoader() {
        return junit;
    }

    /** Runs a target in the caller's own loader and thread. */
    public void runIn(ClassLoader loader, String target, TestListener listener) throws Exception {
        Thread.currentThread().setContextClassLoader(loader);
        drive(loader, target, new ArrayList<>(), listener);
    }

    /** Gives the work its own thread and standard streams, and puts back what it has changed. */
    private void isolate(Work<Output> work) throws Exception {
        risk = Risk.NONE;
        Output output = new Output();
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(output, true, "UTF-8"));
        System.setErr(new PrintStream(output, true, "UTF-8"));
        Globals globals = new Globals();

        FutureTask<Void> task = new FutureTask<>(() -> {
            work.doWith(output);
            return null;
        });
        // A new thread takes its thread-locals with it. Ant's bears this name.
        Thread thread = new Thread(task, "main");
        thread.start();
        thread.join();
        task.get();

        while (!loaders.isEmpty()) {
            loaders.remove().close();
        }
        output.forward();
        if (System.out == null || System.err == null) {
            // Ant flushes both after the tests, and dies of a null.
            System.exit(1);
        }
        events.risk(globals.restore() ? risk : Risk.SPOILED);
    }

    private Risk runClass(String target, List<String> skipped, Instrumenter instrumenter, TestListener listener)
            throws Exception {
        return withOwnLoader(instrumenter, loader -> drive(loader, target, skipped, listener));
    }

    private void drive(ClassLoader loader, String target, List<String> skipped, TestListener listener) throws Exception {
        String[] parts = target.split("::", 2);
        List<String> methods = parts.length == 1 ? new ArrayList<>() : Arrays.asList(parts[1].split(","));
        driver.invoke(null, loader, parts[0], methods, skipped, listener);
    }

    /** Gives the work its own class loader and system properties. Returns what it may have done to the JDK. */
    private Risk withOwnLoader(Instrumenter instrumenter, Work<TestLoader> work) throws Exception {
        TestLoader loader = new TestLoader(project, junit, instrumenter);
        loaders.add(loader);
        if (loaders.size() > OPEN_LOADERS) {
            loaders.remove().close();
        }

        Properties original = System.getProperties();
        WatchedProperties properties = new WatchedProperties(original);
        System.setProperties(properties);
        Thread.currentThread().setContextClassLoader(loader);
        try {
            work.doWith(loader);
        } finally {
            System.setProperties(original);
        }
        Risk own = properties.hasReachedTheJdk() ? Risk.SPOILED : loader.risk();
        risk = risk.or(own);
        return own;
    }

    private interface Work<T> {
        void doWith(T given) throws Exception;
    }

    /** Passes each event to the tracer, and then to patchdeck, after what the test has printed. */
    private final class Reporter implements TestListener {
        private final Optional<Tracer> tracer;
        private final Output output;

        Reporter(Tracer tracer, Output output) {
            this.tracer = Optional.ofNullable(tracer);
            this.output = output;
        }

        @Override
        public void started(String name, String test) {
            tracer.ifPresent(it -> it.started(name, test));
            output.forward();
            events.started(name, test);
        }

        @Override
        public void skipped(String test) {
            tracer.ifPresent(it -> it.skipped(test));
            events.skipped(test);
        }

        @Override
        public void failed(String test, String trace) {
            tracer.ifPresent(it -> it.failed(test, trace));
            output.forward();
            events.failed(test, trace);
            if (trace.contains("java.lang.OutOfMemoryError") || trace.contains("java.lang.StackOverflowError")) {
                // Either can strike while a class of the JDK initialises, which breaks that class for good.
                risk = Risk.SPOILED;
            }
        }

        @Override
        public void ended() {
            tracer.ifPresent(Tracer::ended);
            output.forward();
            events.ended();
        }
    }

    /** Forwards the start of what the tests print, and drops the rest. */
    private final class Output extends ByteArrayOutputStream {
        private int room = OUTPUT_LIMIT;

        @Override
        public synchronized void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            int kept = Math.min(length, room);
            super.write(bytes, offset, kept);
            room -= kept;
        }

        synchronized void forward() {
            if (size() > 0) {
                events.log(new String(buf, 0, count, StandardCharsets.UTF_8));
                reset();
            }
        }

        @Override
        public void flush() {
            forward();
        }
    }
}
