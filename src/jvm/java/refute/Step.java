package patchdeck.refute;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** One operation with its arguments. Each is a literal, or an earlier step, which stands for its result. */
final class Step {
    /** In a recorded step, an object that a test of ours cannot make in the same way. */
    static final Object UNKNOWN = new Object();

    Operation operation;
    final List<Object> arguments;
    /** The class of what it gave on the fix, as far as that is known. */
    Class<?> seen;

    Step(Operation operation, List<?> arguments) {
        this.operation = operation;
        this.arguments = new ArrayList<>(arguments);
        seen = operation.result;
    }

    List<Step> inputs() {
        return arguments.stream().filter(Step.class::isInstance).map(Step.class::cast).collect(Collectors.toList());
    }

    /** Whether a later step can take its result for a parameter of this type. */
    boolean gives(Class<?> type) {
        return !seen.isPrimitive() && !Types.hasLiterals(seen) && type.isAssignableFrom(seen);
    }
}
