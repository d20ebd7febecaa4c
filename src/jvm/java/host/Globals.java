package patchdeck;

import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.ResponseCache;
import java.security.Security;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TimeZone;

/** The state that a new class loader does not renew, as it was before a test run. */
final class Globals {
    private final Locale locale = Locale.getDefault();
    private final Locale display = Locale.getDefault(Locale.Category.DISPLAY);
    private final Locale format = Locale.getDefault(Locale.Category.FORMAT);
    private final TimeZone zone = TimeZone.getDefault();
    private final Set<Thread> threads = threads();
    private final List<Object> hooks = hooks();
    private final Loggers loggers = new Loggers();

    /** Puts back what can be put back. False means that something else is left, and the JVM must go. */
    boolean restore() throws InterruptedException {
        Locale.setDefault(locale);
        Locale.setDefault(Locale.Category.DISPLAY, display);
        Locale.setDefault(Locale.Category.FORMAT, format);
        TimeZone.setDefault(zone);
        loggers.restoreLevels();
        return !hasNewThread() && hooks.equals(hooks()) && loggers.hasWiringOf(new Loggers());
    }

    /** What differs by now, in words that another JVM would choose too. Null where words would not tell it all. */
    String describeChanges() throws InterruptedException {
        Globals now = new Globals();
        if (hasNewThread() || !loggers.hasWiringOf(now.loggers) || !hooks.equals(now.hooks)) {
            return null;
        }
        return now.describeDefaults().equals(describeDefaults()) ? "" : now.describeDefaults();
    }

    private String describeDefaults() {
        return locale + " " + display + " " + format + " " + zone.getID() + " " + zone.getRawOffset() + " " + loggers.levels;
    }

    private boolean hasNewThread() throws InterruptedException {
        for (Thread thread : threads()) {
            if (!threads.contains(thread)) {
                // JUnit's own timeout threads take a moment to end.
                thread.join(50);
                if (thread.isAlive()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The threads of the application; the JDK keeps its own in other groups. */
    private static Set<Thread> threads() {
        Thread[] all = new Thread[Thread.activeCount() + 64];
        return new HashSet<>(Arrays.asList(all).subList(0, Thread.enumerate(all)));
    }

    @SuppressWarnings("removal")
    private static List<Object> hooks() {
        return Arrays.asList(
                System.getSecurityManager(),
                Thread.getDefaultUncaughtExceptionHandler(),
                ProxySelector.getDefault(),
                CookieHandler.getDefault(),
                ResponseCache.getDefault(),
                Arrays.asList(Security.getProviders()));
    }
}
