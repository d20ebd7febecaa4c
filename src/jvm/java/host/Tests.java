package patchdeck;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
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

    private final Project project;
    private final Events events;
    private final ClassLoader junit;
    private final Method driver;
    /** What the current run may have done to the JDK. */
    private volatile Risk risk;

    Tests(Project project, Events events) throws Exception {
        this.project = project;
        this.events = events;
        junit = new URLClassLoader(Project.urls(project.junitPath), jdkAndListener());
        driver = junit.loadClass("patchdeck.junit.Driver")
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
        risk = Risk.NONE;
        Output output = new Output();
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(output, true, "UTF-8"));
        System.setErr(new PrintStream(output, true, "UTF-8"));
        Globals globals = new Globals();

        TestListener listener = new Reporter(tracer, output);
        List<TestLoader> loaders = new ArrayList<>();
        FutureTask<Void> task = new FutureTask<>(() -> {
            for (String target : targets) {
                TestLoader loader = new TestLoader(project, junit, tracer);
                loaders.add(loader);
                runClass(loader, target, skipped, listener);
                // A finished class's threads may still load classes, so its loader stays open a while.
                if (loaders.size() > 8) {
                    loaders.remove(0).close();
                }
            }
            return null;
        });
        // A new thread takes its thread-locals with it. Ant's bears this name.
        Thread thread = new Thread(task, "main");
        thread.start();
        thread.join();
        task.get();

        for (TestLoader loader : loaders) {
            loader.close();
        }
        output.forward();
        if (System.out == null || System.err == null) {
            // Ant flushes both after the tests, and dies of a null.
            System.exit(1);
        }
        events.risk(globals.restore() ? risk : Risk.SPOILED);
    }

    private void runClass(TestLoader loader, String target, List<String> skipped, TestListener listener)
            throws Exception {
        String[] parts = target.split("::", 2);
        List<String> methods = parts.length == 1 ? new ArrayList<>() : Arrays.asList(parts[1].split(","));
        Properties original = System.getProperties();
        WatchedProperties own = new WatchedProperties(original);
        System.setProperties(own);
        Thread.currentThread().setContextClassLoader(loader);
        try {
            driver.invoke(null, loader, parts[0], methods, skipped, listener);
        } finally {
            System.setProperties(original);
            risk = own.hasReachedTheJdk() ? Risk.SPOILED : risk.or(loader.risk());
        }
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
