package patchdeck.probe;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * The probes of the spectrum. An id stands for a line or for the use of a class.
 *
 * <p>A static initialiser runs only in the first test that uses its class. What it hits is kept
 * apart and credited to every test that uses the class, as if each test had run alone.
 */
public final class Hits {
    private static final boolean[] HIT = new boolean[1 << 21];
    private static final Deque<BitSet> SUSPENDED = new ArrayDeque<>();
    private static final Map<Integer, BitSet> INITIALISERS = new HashMap<>();
    private static int ids;

    private Hits() {}

    public static void hit(int id) {
        HIT[id] = true;
    }

    public static synchronized void initialising() {
        SUSPENDED.push(drain());
    }

    public static synchronized void initialised(int type) {
        INITIALISERS.put(type, drain());
        if (!SUSPENDED.isEmpty()) {
            SUSPENDED.pop().stream().forEach(Hits::hit);
        }
        hit(type);
    }

    public static synchronized int newId() {
        return ids++;
    }

    /** Forgets what the last class loader's code did. */
    public static synchronized void reset() {
        take();
        INITIALISERS.clear();
    }

    /** All that was hit since the last call. */
    public static synchronized BitSet take() {
        BitSet hits = drain();
        // These are left by initialisers that threw.
        while (!SUSPENDED.isEmpty()) {
            hits.or(SUSPENDED.pop());
        }
        for (int known = -1; known != hits.cardinality(); ) {
            known = hits.cardinality();
            INITIALISERS.forEach((type, its) -> {
                if (hits.get(type)) {
                    hits.or(its);
                }
            });
        }
        return hits;
    }

    private static BitSet drain() {
        BitSet hits = new BitSet(ids);
        for (int id = 0; id < ids; id++) {
            if (HIT[id]) {
                hits.set(id);
                HIT[id] = false;
            }
        }
        return hits;
    }
}
