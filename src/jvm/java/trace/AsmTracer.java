package patchdeck.trace;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.stream.Collectors;
import patchdeck.Events;
import patchdeck.Project;
import patchdeck.Requests;
import patchdeck.Tests;
import patchdeck.Tracer;
import patchdeck.probe.Hits;
import patchdeck.probe.Trace;
import patchdeck.probe.Values;

/**
 * Serves the requests for coverage and runtime values.
 *
 * <ul>
 *   <li>{@code trace TRIGGER LINES} runs a trigger alone, for at most so many lines or until patchdeck
 *       interrupts. It sends a {@code method} for each main method that ran, and then {@code traced}.
 *   <li>{@code values TRIGGER LINES} runs the trigger just traced again, and sends some {@code call}s.
 *   <li>{@code watch LINES CLASSES} names the lines of the spectrum, and sends {@code reaches} for each test
 *       class that can get to one.
 *   <li>{@code cover CLASS SKIPPED} runs a test class, and sends {@code hits} before each test's {@code ended}.
 * </ul>
 */
public final class AsmTracer implements Tracer {
    private final Probes traceProbes = new TraceProbes();
    private SpectrumProbes spectrumProbes;
    private Events events;
    /** Null while the spectrum is taken. */
    private volatile Trace trace;
    private Trace rehearsal;
    /** What a test class ran before its first test, which counts for all of them. */
    private BitSet classSetUp;
    private volatile RuntimeException fault;

    @Override
    public void handle(String command, List<String> fields, Project project, Tests tests, Events events) throws Exception {
        this.events = events;
        switch (command) {
            case "trace":
                rehearsal = run(fields, null, tests);
                break;
            case "values":
                run(fields, rehearsal, tests);
                break;
            case "watch":
                watch(Requests.items(fields.get(0)), Requests.items(fields.get(1)), new Classes(project));
                break;
            case "cover":
                trace = null;
                classSetUp = null;
                Hits.reset();
                tests.run(fields.subList(0, 1), Requests.items(fields.get(1)), this);
                break;
            default:
                throw new IllegalArgumentException("unknown request " + command);
        }
        if (fault != null) {
            throw fault;
        }
    }

    private Trace run(List<String> fields, Trace earlier, Tests tests) throws Exception {
        String trigger = fields.get(0);
        Trace run = new Trace(trigger.substring(trigger.lastIndexOf(':') + 1), Long.parseLong(fields.get(1)), earlier);
        trace = run;
        run.activate();
        // A test that waits runs no lines, and nothing but the end of the JVM stops it.
        Timer watchdog = new Timer(true);
        watchdog.schedule(new TimerTask() {
            @Override
            public void run() {
                if (Requests.isInterrupted()) {
                    report(run, earlier == null, true);
                    events.exit();
                    cancel();
                }
            }
        }, 50, 50);
        tests.run(Collections.singletonList(trigger), Collections.emptyList(), this);
        watchdog.cancel();
        report(run, earlier == null, run.hasFailed());
        return run;
    }

    private synchronized void report(Trace run, boolean withMethods, boolean failed) {
        run.close();
        for (Values values : run.values()) {
            events.call(values.fields());
        }
        for (Trace.Usage usage : withMethods ? run.usages() : Collections.<Trace.Usage>emptyList()) {
            List<List<Integer>> lines = new ArrayList<>();
            for (int probe = 0; probe < usage.ran.length; probe++) {
                if (usage.ran[probe]) {
                    lines.add(Arrays.asList(usage.site.lines[probe], usage.firstStep[probe]));
                }
            }
            events.method(usage.site.file, usage.depth, usage.lastStep, usage.lastTick, lines);
        }
        events.traced(failed, run.steps());
    }

    private void watch(List<String> lines, List<String> testClasses, Classes classes) {
        spectrumProbes = new SpectrumProbes(lines, classes);
        Set<String> reaching =
                classes.reaching(lines.stream().map(line -> line.substring(0, line.lastIndexOf(':'))).collect(Collectors.toSet()));
        for (String name : testClasses) {
            if (reaching.contains(name.replace('.', '/'))) {
                events.reaches(name);
            }
        }
    }

    @Override
    public byte[] transform(String className, byte[] bytes, boolean isTest) {
        try {
            return (trace == null ? spectrumProbes : traceProbes).transform(className, bytes, isTest);
        } catch (RuntimeException unreadable) {
            // Thrown from here, it would pass for a failure of the test.
            fault = new IllegalStateException("cannot instrument " + className, unreadable);
            return bytes;
        }
    }

    @Override
    public void started(String name, String test) {
        if (trace != null) {
            trace.testStarted();
        } else if (classSetUp == null) {
            classSetUp = Hits.take();
        }
    }

    @Override
    public void skipped(String test) {}

    @Override
    public void failed(String test, String stackTrace) {
        if (trace != null) {
            trace.testFailed();
        }
    }

    @Override
    public void ended() {
        if (trace != null) {
            trace.testEnded();
        } else if (classSetUp != null) {
            BitSet hits = Hits.take();
            hits.or(classSetUp);
            events.hits(spectrumProbes.spell(hits));
        }
    }
}
