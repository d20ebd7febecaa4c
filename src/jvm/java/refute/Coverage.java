package patchdeck.refute;

import java.util.BitSet;

/** What one version did inside the changed methods, on one input. {@link CoverageProbes} puts the calls in. */
public final class Coverage {
    private static final int FEATURES = 1 << 14;

    private static Coverage current = new Coverage();

    /** A feature is a comparison with its result, or two of those in a row. */
    final BitSet features = new BitSet();
    int entries;
    /** It ran a line that the other version lacks. */
    boolean hasReached;
    /** A hash of what the changed methods returned. */
    int returned;
    private int previous;

    /** Has the probes report to this one. */
    void activate() {
        current = this;
    }

    public static void enter(int site) {
        current.entries++;
        current.note(site);
    }

    public static void reach(int site) {
        current.hasReached = true;
        current.note(site);
    }

    /** Less, equal and greater count apart, so that an input on the boundary is a new one. */
    public static void compare(int left, int right, int site) {
        current.note(site + Integer.signum(Integer.compare(left, right)));
    }

    public static void compare(Object left, Object right, int site) {
        current.note(left == right ? site : site + 1);
    }

    public static void choose(int key, int site) {
        current.note(site + (key & 31));
    }

    public static void leave(Object value) {
        if (Types.isLiteral(value)) {
            current.returned = current.returned * 31 + (value == null ? 1 : value.hashCode());
        }
    }

    private void note(int site) {
        features.set(site & (FEATURES - 1));
        features.set((site ^ previous * 31) & (FEATURES - 1));
        previous = site;
    }
}
