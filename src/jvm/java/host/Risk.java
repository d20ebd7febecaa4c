package patchdeck;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** What some code may leave behind in the JDK, where no new class loader renews it. */
enum Risk {
    NONE,
    /** It could reach anything, through reflection, but seldom does. */
    SUSPECT,
    /** It changes state that {@link Globals} can neither see nor put back. The JVM is fit for no other run. */
    SPOILED;

    private static final Pattern JDK = Pattern.compile("(javax?|jdk|sun|com/sun)/.*");

    private static final Pattern REFLECTION = Pattern.compile(
            "java/lang/reflect/(Field\\.set(?!Accessible).*|Method\\.invoke)|java/lang/invoke/MethodHandles\\$Lookup\\..*"
                    + "|sun/misc/Unsafe\\..*");

    /** Registries that are changed through an object, or by a method with another kind of name. */
    private static final Pattern REGISTRY = Pattern.compile(
            "java/util/prefs/.*|java/rmi/.*|javax/management/MBeanServer.*\\.(register|unregister|create).*"
                    + "|javax/imageio/spi/.*\\.(register|deregister).*|java/lang/(System|Runtime)\\.load.*"
                    + "|java/security/Provider\\.(put|set|remove|clear).*|java/lang/ThreadGroup\\.set.*"
                    + "|java/net/URLConnection\\.setDefault.*");

    /** A static method of the JDK with such a name changes something for the whole JVM. */
    private static final Pattern SETTER =
            Pattern.compile(".*\\.(set|clear|register|deregister|add|remove|insert|install)[A-Z].*");

    /** Setters that {@link Globals} watches, and methods that only look like setters. */
    private static final Pattern HARMLESS = Pattern.compile(
            "java/lang/System\\.(set(In|Out|Err|Property|SecurityManager)|clearProperty)"
                    + "|java/util/(Locale|TimeZone)\\.setDefault|java/lang/Thread\\.setDefaultUncaughtExceptionHandler"
                    + "|java/(util/(Arrays|Collections)|lang/(Math|StrictMath|reflect/.*)|nio/file/Files)\\..*");

    private static final Map<String, Risk> BY_CALL = new ConcurrentHashMap<>();

    /** @param calls each {@code owner.method} */
    static Risk of(Collection<String> calls) {
        return calls.stream().map(call -> BY_CALL.computeIfAbsent(call, Risk::ofCall)).reduce(NONE, Risk::or);
    }

    Risk or(Risk other) {
        return compareTo(other) >= 0 ? this : other;
    }

    private static Risk ofCall(String call) {
        if (!JDK.matcher(call).matches()) {
            return NONE;
        }
        if (REFLECTION.matcher(call).matches()) {
            return SUSPECT;
        }
        boolean isSetter = SETTER.matcher(call).matches() && !HARMLESS.matcher(call).matches() && isStatic(call);
        return isSetter || REGISTRY.matcher(call).matches() ? SPOILED : NONE;
    }

    private static boolean isStatic(String call) {
        int dot = call.lastIndexOf('.');
        try {
            String owner = call.substring(0, dot).replace('/', '.');
            for (Method method : Class.forName(owner, false, Risk.class.getClassLoader()).getMethods()) {
                if (method.getName().equals(call.substring(dot + 1)) && Modifier.isStatic(method.getModifiers())) {
                    return true;
                }
            }
            return false;
        } catch (ClassNotFoundException ofALibrary) {
            return false;
        }
    }
}
