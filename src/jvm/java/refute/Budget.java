package patchdeck.refute;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** An amount of this thread's CPU time, so that a busy machine searches as far as an idle one. */
final class Budget {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final long start = THREADS.getCurrentThreadCpuTime();
    private final double seconds;

    Budget(double seconds) {
        this.seconds = seconds;
    }

    double spent() {
        return (THREADS.getCurrentThreadCpuTime() - start) / 1e9;
    }

    boolean isOver() {
        return hasUsed(1);
    }

    boolean hasUsed(double share) {
        return spent() >= seconds * share;
    }
}
