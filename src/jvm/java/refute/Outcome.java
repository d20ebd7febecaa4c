package patchdeck.refute;

import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.EmptyStackException;
import java.util.List;
import java.util.NoSuchElementException;

/** What came of one step in one version. */
final class Outcome {
    enum Kind {
        RETURNED,
        /** The project threw it on purpose. */
        REJECTED,
        CRASHED,
        HUNG,
        /** The step cannot be done, or may not be. */
        VOID
    }

    /** The JVM and the JDK throw these at code that has a slip. */
    private static final List<Class<?>> ACCIDENTS = Arrays.asList(
            NullPointerException.class, IndexOutOfBoundsException.class, ClassCastException.class,
            ArithmeticException.class, NegativeArraySizeException.class, ArrayStoreException.class,
            NoSuchElementException.class, EmptyStackException.class, ConcurrentModificationException.class);

    static final Outcome HUNG = new Outcome(Kind.HUNG, null);
    static final Outcome VOID = new Outcome(Kind.VOID, null);

    final Kind kind;
    /** What it returned or threw. */
    final Object value;

    private Outcome(Kind kind, Object value) {
        this.kind = kind;
        this.value = value;
    }

    static Outcome returned(Object value) {
        return new Outcome(Kind.RETURNED, value);
    }

    static Outcome threw(Throwable thrown) {
        if (thrown instanceof OutOfMemoryError || thrown instanceof LinkageError) {
            return VOID;
        }
        return new Outcome(isAccident(thrown) ? Kind.CRASHED : Kind.REJECTED, thrown);
    }

    boolean hasReturned() {
        return kind == Kind.RETURNED;
    }

    boolean hasThrown() {
        return kind == Kind.REJECTED || kind == Kind.CRASHED;
    }

    private static boolean isAccident(Throwable thrown) {
        boolean isASlip = ACCIDENTS.stream().anyMatch(type -> type.isInstance(thrown));
        return thrown instanceof Error || (isASlip && !Guard.wasRaised(thrown));
    }
}
