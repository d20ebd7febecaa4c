package patchdeck.refute;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The inputs that are worth mutating, and whose turn it is. */
final class Corpus {
    private static final int MOST_PATHS = 400;
    private static final int CONTENDERS = 4;

    static final class Entry {
        final Input input;
        final long cost;
        /** Its share of the work. */
        final int weight;
        long spent;

        Entry(Input input, long cost, int weight) {
            this.input = input;
            this.cost = cost;
            this.weight = weight;
            spent = cost;
        }
    }

    private final Dice dice;
    private final List<Entry> entries = new ArrayList<>();
    private final BitSet ofFix = new BitSet();
    private final BitSet ofPatch = new BitSet();
    private final Set<Integer> paths = new HashSet<>();

    Corpus(Dice dice) {
        this.dice = dice;
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    Input any() {
        return dice.pick(entries).input;
    }

    /** Of a few, the one that has had least of its share. */
    Entry next() {
        Entry best = dice.pick(entries);
        for (int i = 1; i < CONTENDERS; i++) {
            Entry other = dice.pick(entries);
            if (other.spent / other.weight < best.spent / best.weight) {
                best = other;
            }
        }
        return best;
    }

    /** Whether the duel did something in the changed methods that none has before. It remembers that. */
    boolean isNew(Duel duel) {
        int known = ofFix.cardinality() + ofPatch.cardinality();
        ofFix.or(duel.ofFix.features);
        ofPatch.or(duel.ofPatch.features);
        boolean hasNewFeature = ofFix.cardinality() + ofPatch.cardinality() > known;

        boolean hasRoom = paths.size() < (isInfected(duel) ? 2 * MOST_PATHS : MOST_PATHS);
        boolean isNewPath = duel.hasEntered() && hasRoom && paths.add(pathOf(duel));
        return hasNewFeature || isNewPath;
    }

    void add(Duel duel) {
        entries.add(new Entry(new Input(duel.done), duel.cost, weightOf(duel)));
    }

    /** A hash of the way that it took. */
    private static int pathOf(Duel duel) {
        int features = duel.ofFix.features.hashCode() * 31 + duel.ofPatch.features.hashCode();
        Step last = duel.done.get(duel.done.size() - 1);
        return features * 31 + weightOf(duel) + last.operation.key.hashCode();
    }

    private static int weightOf(Duel duel) {
        return (duel.hasReached() ? 4 : 1) * (isInfected(duel) ? 4 : 1) * (duel.isComplete ? 2 : 1);
    }

    /** The versions have gone different ways inside, though no caller has seen it yet. */
    private static boolean isInfected(Duel duel) {
        return duel.isComplete && (duel.ofFix.returned != duel.ofPatch.returned || duel.ofFix.entries != duel.ofPatch.entries);
    }
}
