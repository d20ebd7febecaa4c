package patchdeck.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What one trigger does, run alone. A <em>step</em> is a line of the test that calls main code.
 *
 * <p>Probes take no locks. Where a test has several threads, depths and steps are approximate.
 */
public final class Trace {
    /** Ends a test that has run too long, or that would end the JVM. */
    static final class Stop extends Error {
        private static final long serialVersionUID = 1;
    }

    /** What the trigger did with one method. The arrays go by line probe; steps count from 1. */
    public static final class Usage {
        public final Site site;
        public final int[] firstStep;
        public final boolean[] ran;
        public int depth = Integer.MAX_VALUE;
        public int lastStep;
        /** How many lines had run when it last ran one. */
        public long lastTick;
        int callsInStep;

        Usage(Site site) {
            this.site = site;
            firstStep = new int[site.lines.length];
            ran = new boolean[site.lines.length];
        }
    }

    private static final Call UNTRACED = new Call(null, null, null, 0);
    /** Static initialisers run where chance has it, so what they call counts as this much deeper. */
    private static final int INITIALISER_DEPTH = 20;
    /** Of a method's calls in its last step, the first and this many of the last have their values kept. */
    private static final int LAST_CALLS = 2;

    static volatile Trace active = new Trace("", 0, null);

    private final String test;
    private final Trace rehearsal;
    private final List<Values> values = new ArrayList<>();
    private Usage[] usages = new Usage[0];
    private long tickLimit;
    private long ticks;
    private int step;
    private Call current;
    /** The test's call whose current line has yet to call main code. */
    private Call stepper;
    private String stepPlace = "";
    private boolean testIsOver;
    private boolean failed;
    private boolean closed;
    private boolean showing;

    /**
     * @param test the name of the trigger's method
     * @param tickLimit after how many lines to stop it
     * @param rehearsal an earlier trace of the same trigger, by which to choose the calls whose values
     *     are kept; null for none
     */
    public Trace(String test, long tickLimit, Trace rehearsal) {
        this.test = test;
        this.tickLimit = tickLimit;
        this.rehearsal = rehearsal;
    }

    public void activate() {
        active = this;
    }

    /** Hears JUnit's events. Of a parameterised test, the cases after the first failing one do not count. */
    public void testStarted() {
        current = null;
        // An earlier case of a parameterized test has passed, or a factory has made this one.
        testIsOver = failed;
    }

    public void testFailed() {
        failed = true;
        testIsOver = true;
        current = null;
    }

    public void testEnded() {
        if (failed) {
            close();
        }
        current = null;
    }

    /** Records nothing more, and stops any thread that is still in traced code. */
    public void close() {
        closed = true;
        tickLimit = 0;
    }

    public boolean hasFailed() {
        return failed;
    }

    public int steps() {
        return step;
    }

    public List<Usage> usages() {
        List<Usage> used = new ArrayList<>(Arrays.asList(usages));
        used.removeIf(usage -> usage == null || usage.site.isTest);
        return used;
    }

    /** In the order in which the calls began. */
    public List<Values> values() {
        synchronized (values) {
            return new ArrayList<>(values);
        }
    }

    Call enter(Site site) {
        Call caller = current;
        // Once the test is over, only the runner calls main code directly, to print the exception.
        if (closed || showing || (testIsOver && caller == null && !site.isTest)) {
            return UNTRACED;
        }
        Usage usage = usage(site);
        int depth = (caller == null ? 0 : caller.depth)
                + (site.isTest ? 0 : site.name.equals("<clinit>") ? INITIALISER_DEPTH : 1);
        Call call = new Call(this, usage, caller, depth);
        current = call;
        if (site.isTest || testIsOver) {
            return call;
        }
        Call from = stepper;
        if (from != null) {
            stepper = null;
            step++;
            stepPlace = rehearsal == null ? "" : from.usage.site.file + ":" + from.line();
        }
        usage.depth = Math.min(usage.depth, depth);
        usage.callsInStep = usage.lastStep == step ? usage.callsInStep + 1 : 1;
        usage.lastStep = step;
        if (rehearsal != null) {
            watch(call);
        }
        return call;
    }

    private void watch(Call call) {
        Usage usage = call.usage;
        Usage rehearsed = usage.site.id < rehearsal.usages.length ? rehearsal.usages[usage.site.id] : null;
        if (rehearsed == null || rehearsed.lastStep != step) {
            return;
        }
        int later = rehearsed.callsInStep - usage.callsInStep;
        if (usage.callsInStep == 1 || (later >= 0 && later < LAST_CALLS)) {
            call.values = new Values(call, stepPlace, usage.callsInStep, rehearsed.callsInStep);
            synchronized (values) {
                values.add(call.values);
            }
        }
    }

    private Usage usage(Site site) {
        Usage[] known = usages;
        if (site.id < known.length && known[site.id] != null) {
            return known[site.id];
        }
        synchronized (this) {
            if (site.id >= usages.length) {
                usages = Arrays.copyOf(usages, 2 * site.id + 64);
            }
            if (usages[site.id] == null) {
                usages[site.id] = new Usage(site);
            }
            return usages[site.id];
        }
    }

    void line(Call call, int probe) {
        // Not at every line: javac's handlers for finally and synchronized catch what they themselves throw.
        if (++ticks > tickLimit && ticks % 1024 == 0) {
            throw new Stop();
        }
        if (closed) {
            return;
        }
        current = call;
        call.probe = probe;
        Usage usage = call.usage;
        if (!usage.ran[probe]) {
            usage.ran[probe] = true;
            usage.firstStep[probe] = testIsOver ? 0 : step;
        }
        if (call.depth == 0) {
            stepper = call;
        } else if (!testIsOver) {
            usage.lastTick = ticks;
        }
    }

    void leave(Call call, Throwable thrown) {
        current = call.caller;
        if (call.depth == 0) {
            stepper = call.caller;
        }
        if (call.values != null) {
            call.values.finish(thrown);
        }
        testIsOver |= call.depth == 0 && call.caller == null && call.usage.site.name.equals(test);
    }

    /** Showing a collection may run the project's code, which must leave no trace. */
    String show(Object value) {
        showing = true;
        try {
            return Show.value(value);
        } finally {
            showing = false;
        }
    }
}
