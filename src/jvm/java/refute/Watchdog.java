package patchdeck.refute;

import java.util.Timer;
import java.util.TimerTask;

/** Ends a call or a test that spends its time inside the JDK, where the {@link Guard} counts nothing. */
final class Watchdog extends TimerTask {
    private static final int SECONDS_TO_INTERRUPT = 2;
    /** patchdeck then starts another JVM, with another seed. */
    private static final int SECONDS_TO_HALT = 8;

    private static volatile int hungrySeconds;

    private final Thread watched = Thread.currentThread();

    private Watchdog() {}

    /** Watches this thread until the JVM ends. */
    static void start() {
        new Timer(true).schedule(new Watchdog(), 1000, 1000);
    }

    static void feed() {
        hungrySeconds = 0;
    }

    /** Until it is next fed. patchdeck's own time limit still holds. */
    static void rest() {
        hungrySeconds = Integer.MIN_VALUE;
    }

    @Override
    public void run() {
        int seconds = ++hungrySeconds;
        if (seconds >= SECONDS_TO_HALT) {
            Runtime.getRuntime().halt(1);
        } else if (seconds >= SECONDS_TO_INTERRUPT) {
            Guard.drain();
            watched.interrupt();
        }
    }
}
