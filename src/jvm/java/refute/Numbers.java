package patchdeck.refute;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Makes up numbers: small ones, boundaries, and the neighbours of those that the code and the tests hold. */
final class Numbers {
    private static final int MOST_KNOWN = 300;
    private static final List<Long> INT_EDGES = Arrays.asList(
            (long) Integer.MAX_VALUE, (long) Integer.MIN_VALUE, Integer.MAX_VALUE - 1L, Integer.MIN_VALUE + 1L,
            1L << 30, 1L << 16, 100_000L, -100_000L, 1000L, 255L, 128L);
    private static final List<Long> LONG_EDGES = Arrays.asList(Long.MAX_VALUE, Long.MIN_VALUE, 1L << 31, 1L << 32, 1L << 53);
    /** NaN and the infinities are outside most contracts, so they come only from code or tests that speak of them. */
    private static final List<Double> REAL_EDGES = Arrays.asList(0.0, 1.0, -1.0, 0.5, 0.1, 1e-3, 1e-9, 1e-15, 1e6, 1e12);

    private final Dice dice;
    private final Set<Number> distinct = new LinkedHashSet<>(Arrays.asList(0, 1, 2));
    private final List<Number> known = new ArrayList<>(distinct);

    Numbers(Dice dice) {
        this.dice = dice;
    }

    /** Those that come first are used most. */
    void learn(Number number) {
        if (known.size() < MOST_KNOWN && distinct.add(number)) {
            known.add(number);
        }
    }

    /** @param box the class of the number that is wanted */
    Number fresh(Class<?> box) {
        if (dice.oneIn(2)) {
            return convert(dice.below(13) - 2, box);
        }
        return dice.oneIn(4) ? edge(box) : convert(dice.pickEarly(known), box);
    }

    Number near(Number number) {
        Class<?> box = number.getClass();
        if (dice.oneIn(3)) {
            return fresh(box);
        }
        return convert(isReal(box) ? (Number) nearReal(number.doubleValue()) : (Number) nearWhole(number.longValue()), box);
    }

    static Number convert(Number number, Class<?> box) {
        if (box == Double.class) {
            return number.doubleValue();
        } else if (box == Float.class) {
            return number.floatValue();
        } else if (box == Long.class) {
            return number.longValue();
        } else if (box == Short.class) {
            return number.shortValue();
        }
        return box == Byte.class ? (Number) number.byteValue() : (Number) number.intValue();
    }

    static boolean isReal(Class<?> box) {
        return box == Double.class || box == Float.class;
    }

    private Number edge(Class<?> box) {
        if (isReal(box)) {
            return convert(dice.pick(REAL_EDGES), box);
        }
        return convert(dice.pick(box == Long.class && dice.oneIn(2) ? LONG_EDGES : INT_EDGES), box);
    }

    private long nearWhole(long value) {
        long other = dice.below(20) + 2;
        List<Long> neighbours = Arrays.asList(
                value + 1, value - 1, value + other, value - other, -value, value * 2, value / 2, value * other,
                value / other, value + (dice.random.nextInt() >> dice.below(31)));
        return dice.pick(neighbours);
    }

    private double nearReal(double value) {
        double factor = Math.round(dice.random.nextDouble() * 200) / 100.0;
        double shift = Math.round(dice.random.nextGaussian() * 30) / 10.0;
        double scale = Math.pow(10, dice.below(7) - 3);
        List<Double> neighbours = Arrays.asList(
                value + 1, value - 1, -value, value * factor, value + shift, value * scale, Math.rint(value));
        return dice.pick(neighbours);
    }
}
