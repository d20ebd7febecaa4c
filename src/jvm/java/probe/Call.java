package patchdeck.probe;

/** One call of a traced method. Instrumented code keeps it in a local, and hands it to each probe. */
public final class Call {
    final Trace trace;
    final Trace.Usage usage;
    final Call caller;
    /** How many calls of main code are under way, this one included. */
    final int depth;
    int probe;
    /** Null unless this call's values are wanted. */
    Values values;

    Call(Trace trace, Trace.Usage usage, Call caller, int depth) {
        this.trace = trace;
        this.usage = usage;
        this.caller = caller;
        this.depth = depth;
    }

    int line() {
        return usage.site.lines[probe];
    }

    public static Call enter(int site) {
        return Trace.active.enter(Site.of(site));
    }

    public static void line(Call call, int probe) {
        if (call.trace != null) {
            call.trace.line(call, probe);
        }
    }

    public static void store(int value, Call call, int variable) {
        if (call.values != null) {
            call.values.store(variable, value);
        }
    }

    public static void store(long value, Call call, int variable) {
        if (call.values != null) {
            call.values.store(variable, value);
        }
    }

    public static void store(float value, Call call, int variable) {
        if (call.values != null) {
            call.values.store(variable, value);
        }
    }

    public static void store(double value, Call call, int variable) {
        if (call.values != null) {
            call.values.store(variable, value);
        }
    }

    public static void store(Object value, Call call, int variable) {
        if (call.values != null) {
            call.values.store(variable, value);
        }
    }

    public static void receiver(Object self, Call call) {
        if (call.values != null) {
            call.values.self = self;
        }
    }

    public static void returned(Call call) {
        threw(null, call);
    }

    public static void threw(Throwable thrown, Call call) {
        if (call.trace != null) {
            call.trace.leave(call, thrown);
        }
    }

    /** Comes before each call that would end the JVM, and ends the test instead. */
    public static void exit() {
        throw new Trace.Stop();
    }
}
