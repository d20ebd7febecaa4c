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
import java.util.Properties;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/**
 * Runs tests as Ant's unforked junit task does: JUnit in a loader that all share, a new loader and
 * the first system properties for each test class, and one thread.
 */
public final class Tests {
    private static final int OUTPUT_LIMIT = 64 * 1024;

    private final Project project;
    private final Wire wire;
    private final ClassLoader junit;
    private final Method driver;

    Tests(Project project, Wire wire) throws Exception {
        this.project = project;
        this.wire = wire;
        // The parent is the JDK alone, which hides this server from the tests.
        junit = new URLClassLoader(Project.urls(project.junitPath), ClassLoader.getSystemClassLoader().getParent());
        driver = junit.loadClass("patchdeck.junit.Driver")
                .getMethod("run", ClassLoader.class, String.class, List.class, List.class, Consumer.class);
    }

    /**
     * @param targets each {@code Class} or {@code Class::method,method}
     * @param skipped each {@code Class::method}
     * @param tracer null for a run that nothing watches
     */
    public void run(List<String> targets, List<String> skipped, Tracer tracer) throws Exception {
        Globals globals = new Globals();
        Output output = new Output();
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(output, true, "UTF-8"));
        System.setErr(new PrintStream(output, true, "UTF-8"));
        List<TestLoader> loaders = new ArrayList<>();
        FutureTask<Void> task = new FutureTask<>(() -> {
            for (String target : targets) {
                TestLoader loader = new TestLoader(project, junit, tracer);
                loaders.add(loader);
                runClass(loader, target, skipped, event -> report(event, tracer, output));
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
        if (!globals.restore()) {
            wire.send("retire");
        }
    }

    private void runClass(ClassLoader loader, String target, List<String> skipped, Consumer<String[]> events)
            throws Exception {
        String[] parts = target.split("::", 2);
        List<String> methods = parts.length == 1 ? new ArrayList<>() : Arrays.asList(parts[1].split(","));
        Properties properties = System.getProperties();
        System.setProperties((Properties) properties.clone());
        Thread.currentThread().setContextClassLoader(loader);
        events.accept(new String[] {"class", parts[0]});
        try {
            driver.invoke(null, loader, parts[0], methods, skipped, events);
        } finally {
            System.setProperties(properties);
        }
    }

    private void report(String[] event, Tracer tracer, Output output) {
        if (tracer != null) {
            tracer.observe(event);
        }
        output.forward();
        wire.send(event);
        if (event[0].equals("fail")
                && (event[2].contains("java.lang.OutOfMemoryError") || event[2].contains("java.lang.StackOverflowError"))) {
            // Either can strike while a class of the JDK initialises, which breaks that class for good.
            wire.send("retire");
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
                wire.send("log", new String(buf, 0, count, StandardCharsets.UTF_8));
                reset();
            }
        }

        @Override
        public void flush() {
            forward();
        }
    }
}
