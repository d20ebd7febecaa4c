package patchdeck.refute;

import java.util.ArrayDeque;
import java.util.Calendar;
import java.util.Date;
import java.util.Deque;
import java.util.regex.Pattern;

/**
 * What the project's code calls while it runs on made-up inputs; {@link GuardProbes} puts the calls in. It bounds the
 * work of a call, keeps it from the machine, and tells it the time.
 */
public final class Guard {
    /** Calls that reach outside the JVM, or end it. A made-up string may be the name of anyone's file. */
    private static final Pattern FORBIDDEN = Pattern.compile(String.join("|",
            "java/io/(FileOutputStream|FileWriter|RandomAccessFile)\\.<init>.*",
            "java/(io/PrintWriter|io/PrintStream|util/Formatter)\\.<init>\\(Ljava/(lang/String|io/File);.*",
            "java/io/File\\.(delete|mkdir|create|rename|set).*",
            "java/nio/file/Files\\.(write|delete|move|copy|create|set|newOutput|newBufferedWriter|newByteChannel).*",
            "java/nio/(channels/\\w+\\.open|file/FileSystems\\.new|file/spi/).*",
            "java/(util/logging/(File|Socket)Handler|util/prefs/|sql/DriverManager|awt/Desktop|rmi/).*",
            "java/net/(\\w*Socket\\w*\\.|InetAddress\\.|URL\\.(open|getContent|equals|hashCode)|http/).*",
            "javax/(net/|naming/|imageio/ImageIO\\.write).*",
            "javax/xml/transform/stream/StreamResult\\.<init>\\(Ljava/(lang/String|io/File);.*",
            "java/lang/(Runtime\\.(exec|exit|halt|load|addShutdownHook)|ProcessBuilder\\.start|Thread\\.(<init>|start)).*",
            "java/lang/System\\.(exit|load|setOut|setErr|setIn|setSecurityManager|setProperties).*",
            "java/util/(Timer\\.<init>|concurrent/(Executors\\.new|\\w*(PoolExecutor|JoinPool)\\.)).*",
            "java/time/\\w+\\.now\\(\\).*"));

    private static final Pattern MAKES_THE_PRESENT = Pattern.compile(
            "java/util/(Date\\.<init>\\(\\)|GregorianCalendar\\.<init>\\([^I]*\\)|Calendar\\.getInstance\\(.*\\)).*");

    private static final int LARGEST_ARRAY = 4_000_000;
    private static final long FUEL_OF_AN_INITIALISER = 500_000_000;

    private static final class Stop extends Error {
        private static final long serialVersionUID = 1;

        Stop() {
            super(null, null, false, false);
        }
    }

    private static final Stop STOP = new Stop();
    private static final Deque<Long> FUEL_SET_ASIDE = new ArrayDeque<>();

    private static long fuel;
    private static boolean hasRefused;
    private static Throwable lastRaised;
    private static long now = System.currentTimeMillis();
    private static long pace;

    private Guard() {}

    /** @param call as {@code java/io/File.delete()Z} */
    static boolean forbids(String call) {
        return FORBIDDEN.matcher(call).matches();
    }

    /** Whether the call gives a date or a calendar that it has set by the machine's clock. */
    static boolean makesThePresent(String call) {
        return MAKES_THE_PRESENT.matcher(call).matches();
    }

    /** @param ticks how many calls and turns of loops may follow */
    static void begin(long ticks) {
        fuel = ticks;
        hasRefused = false;
        lastRaised = null;
        FUEL_SET_ASIDE.clear();
    }

    /** Below zero once it has run out. */
    static long fuel() {
        return fuel;
    }

    /** The project's code stops at its next tick. */
    static void drain() {
        fuel = -1;
    }

    static boolean hasRefused() {
        return hasRefused;
    }

    /** Whether the project made this exception in order to throw it. */
    static boolean wasRaised(Throwable thrown) {
        return thrown == lastRaised;
    }

    /** @param millisPerReading how far the clock moves each time that it is read */
    static void setClock(long millis, long millisPerReading) {
        now = millis;
        pace = millisPerReading;
    }

    public static void tick() {
        if (--fuel < 0) {
            throw STOP;
        }
    }

    public static void allocate(int length) {
        if (length > LARGEST_ARRAY) {
            refuse();
        }
        fuel -= Math.max(0, length) / 16;
    }

    public static void refuse() {
        hasRefused = true;
        throw STOP;
    }

    /** A static initialiser that is cut short would break its class for good. */
    public static void enterInitialiser() {
        FUEL_SET_ASIDE.push(fuel);
        fuel = FUEL_OF_AN_INITIALISER;
    }

    public static void leaveInitialiser() {
        if (!FUEL_SET_ASIDE.isEmpty()) {
            fuel = FUEL_SET_ASIDE.pop();
        }
    }

    public static void raise(Throwable thrown) {
        lastRaised = thrown;
    }

    public static long currentTimeMillis() {
        now += pace;
        return now;
    }

    public static long nanoTime() {
        return currentTimeMillis() * 1_000_000;
    }

    public static void sleep(long millis) {
        now += millis;
    }

    public static void setToNow(Object dateOrCalendar) {
        if (dateOrCalendar instanceof Date) {
            ((Date) dateOrCalendar).setTime(currentTimeMillis());
        } else {
            ((Calendar) dateOrCalendar).setTimeInMillis(currentTimeMillis());
        }
    }
}
