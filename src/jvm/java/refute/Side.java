package patchdeck.refute;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** One version in a class loader of its own, in which steps are done. */
final class Side {
    private final ClassLoader loader;
    private final Map<String, Member> members = new HashMap<>();
    private final Map<String, Boolean> makesThePresent = new HashMap<>();

    Side(Version version) {
        loader = version.guarded();
    }

    /** Afterwards the {@link Guard} has what is left of the fuel. */
    Outcome perform(Operation operation, Object[] arguments, long fuel) {
        Thread.currentThread().setContextClassLoader(loader);
        Watchdog.feed();
        Guard.begin(fuel);
        Outcome outcome = attempt(operation, arguments);
        // The project may have caught what the guard threw.
        if (Guard.hasRefused() || Thread.interrupted()) {
            return Outcome.VOID;
        }
        return Guard.fuel() < 0 ? Outcome.HUNG : outcome;
    }

    private Outcome attempt(Operation operation, Object[] arguments) {
        try {
            Object result = invoke(operation, arguments);
            if (makesThePresent.computeIfAbsent(operation.key, Guard::makesThePresent)) {
                Guard.setToNow(result);
            }
            return Outcome.returned(result);
        } catch (InvocationTargetException thrown) {
            return Outcome.threw(thrown.getCause());
        } catch (ReflectiveOperationException | RuntimeException | Error unfit) {
            return Outcome.VOID;
        }
    }

    private Object invoke(Operation operation, Object[] arguments) throws ReflectiveOperationException {
        boolean hasReceiver = operation.hasReceiver();
        Object receiver = hasReceiver ? arguments[0] : null;
        switch (operation.kind) {
            case CONSTRUCTOR:
                return ((Constructor<?>) memberOf(operation)).newInstance(arguments);
            case METHOD:
                Object[] rest = Arrays.copyOfRange(arguments, hasReceiver ? 1 : 0, arguments.length);
                return ((Method) memberOf(operation)).invoke(receiver, rest);
            case FIELD:
                return ((Field) memberOf(operation)).get(receiver);
            case CLASS:
                return Types.in(loader, operation.owner);
            case ARRAY:
                return arrayOf(Types.in(loader, operation.parameter(0)), arguments);
            case ELEMENT:
                return Array.get(receiver, (Integer) arguments[1]);
            default:
                return Array.getLength(receiver);
        }
    }

    private static Object arrayOf(Class<?> component, Object[] elements) {
        Object array = Array.newInstance(component, elements.length);
        for (int i = 0; i < elements.length; i++) {
            Array.set(array, i, elements[i]);
        }
        return array;
    }

    private Member memberOf(Operation operation) throws ReflectiveOperationException {
        if (!members.containsKey(operation.key)) {
            Class<?> owner = Types.in(loader, operation.owner);
            Member member = Members.find(owner, operation.signature).orElseThrow(NoSuchMethodException::new);
            if (!Types.isOfTheJdk(member.getDeclaringClass())) {
                ((AccessibleObject) member).setAccessible(true);
            }
            members.put(operation.key, member);
        }
        return members.get(operation.key);
    }
}
