package patchdeck.refute;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntConsumer;

/** Makes a disagreement as short and plain as it can, one small cut at a time. */
final class Shrinker {
    private final Function<Input, Disagreement> replay;
    private final BooleanSupplier isOver;
    private Disagreement best;

    private Shrinker(Disagreement found, Function<Input, Disagreement> replay, BooleanSupplier isOver) {
        best = found;
        this.replay = replay;
        this.isOver = isOver;
    }

    static Disagreement shrink(Disagreement found, Function<Input, Disagreement> replay, BooleanSupplier isOver) {
        Shrinker shrinker = new Shrinker(found, replay, isOver);
        Disagreement before;
        do {
            before = shrinker.best;
            shrinker.fromTheEnd(index -> shrinker.accepts(shrinker.best.input.without(index)));
            shrinker.fromTheEnd(shrinker::bypass);
            shrinker.fromTheEnd(shrinker::dropElements);
            shrinker.fromTheEnd(shrinker::simplifyLiterals);
        } while (shrinker.best != before);
        return shrinker.best;
    }

    private void fromTheEnd(IntConsumer cut) {
        for (int index = size() - 1; index >= 0 && !isOver.getAsBoolean(); index = Math.min(index, size()) - 1) {
            cut.accept(index);
        }
    }

    private int size() {
        return best.input.steps.size();
    }

    private boolean accepts(Input input) {
        Disagreement found = input.steps.isEmpty() || isOver.getAsBoolean() ? null : replay.apply(input);
        if (best.isOfTheKindOf(found)) {
            best = found;
        }
        return best == found;
    }

    /** Has later steps take an earlier object in place of this step's result. */
    private void bypass(int index) {
        for (int earlier = 0; earlier < index; earlier++) {
            Input input = best.input.copy();
            Step step = input.steps.remove(index);
            Step standIn = input.steps.get(earlier);
            if (standIn.gives(step.operation.result) && input.usesOf(step) > 0) {
                input.steps.forEach(later -> Collections.replaceAll(later.arguments, step, standIn));
                if (accepts(input)) {
                    return;
                }
            }
        }
    }

    private void dropElements(int index) {
        if (best.input.steps.get(index).operation.kind != Operation.Kind.ARRAY) {
            return;
        }
        for (int span = argumentsOf(index).size(); span > 0; span /= 2) {
            for (int from = argumentsOf(index).size() - span; from >= 0; from -= span) {
                Input input = best.input.copy();
                input.steps.get(index).arguments.subList(from, from + span).clear();
                accepts(input);
            }
        }
    }

    private void simplifyLiterals(int index) {
        for (int at = 0; index < size() && at < argumentsOf(index).size(); at++) {
            boolean hasShrunk = true;
            while (hasShrunk && index < size()) {
                int position = at;
                hasShrunk = simplerThan(argumentsOf(index).get(at)).stream().anyMatch(it -> acceptsAt(index, position, it));
            }
        }
    }

    private boolean acceptsAt(int index, int position, Object literal) {
        Input input = best.input.copy();
        input.steps.get(index).arguments.set(position, literal);
        return accepts(input);
    }

    private List<Object> argumentsOf(int index) {
        return best.input.steps.get(index).arguments;
    }

    private static List<Object> simplerThan(Object argument) {
        List<Object> simpler = new ArrayList<>();
        if (argument instanceof String) {
            addShorter((String) argument, simpler);
        } else if (argument instanceof Number) {
            addRounder((Number) argument, simpler);
        }
        return simpler;
    }

    /** It stops at one character, since an empty string is a case of its own. */
    private static void addShorter(String text, List<Object> shorter) {
        for (int span = text.length() / 2; span > 0; span = span > 8 ? span / 2 : span - 1) {
            for (int from = 0; from + span <= text.length(); from += span > 8 ? span : 1) {
                shorter.add(text.substring(0, from) + text.substring(from + span));
            }
        }
        String plain = text.replaceAll("[^\\p{ASCII}]", "a");
        if (!plain.equals(text)) {
            shorter.add(plain);
        }
    }

    /** Each is shorter to write. */
    private static void addRounder(Number number, List<Object> rounder) {
        List<Number> candidates = new ArrayList<>(Arrays.asList(1, 2, 0, 10, -1, 100));
        double value = number.doubleValue();
        if (Double.isFinite(value)) {
            for (int digits : new int[] {1, 2, 3, 5, 8}) {
                candidates.add(BigDecimal.valueOf(value).round(new MathContext(digits)));
            }
            candidates.add(Math.abs(value) < 10 ? value : value / 10);
        }
        for (Number candidate : candidates) {
            Number converted = Numbers.convert(candidate, number.getClass());
            if (effortOf(converted) < effortOf(number)) {
                rounder.add(converted);
            }
        }
    }

    /** How hard a number is to read. */
    private static int effortOf(Number number) {
        String text = number.toString();
        return text.length() + text.replaceAll("[^1-9]", "").length() + (Double.isFinite(number.doubleValue()) ? 0 : 20)
                + (text.matches("0(\\.0)?") ? 1 : 0);
    }
}
