package patchdeck.refute;

import java.util.List;
import java.util.Random;

/** Every choice of the search comes from here, so that one seed gives one search. */
final class Dice {
    final Random random;

    Dice(long seed) {
        random = new Random(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean oneIn(int odds) {
        return below(odds) == 0;
    }

    <T> T pick(List<T> items) {
        return items.get(below(items.size()));
    }

    /** The earlier an item, the likelier. */
    <T> T pickEarly(List<T> items) {
        return items.get(below(below(items.size()) + 1));
    }
}
