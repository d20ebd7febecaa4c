package patchdeck.refute;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** One input, run on the fix and on the patch, a step at a time. */
final class Duel {
    /** A patch hangs if it needs this many times the fix's fuel, and the least on top. */
    private static final int HANG_FACTOR = 100;
    private static final long LEAST_FUEL_OF_A_HANG = 3_000_000;
    private static final long FUEL_OF_A_QUESTION = 200_000;
    private static final int MOST_QUESTIONS = 250;
    /** How many questions may follow one another. */
    private static final int LONGEST_PATH = 2;
    private static final int LONGEST_PATH_TO_AN_ELEMENT = 4;
    /** What a step costs besides the project's own work, in the guard's ticks. */
    private static final int OVERHEAD = 200;

    final Coverage ofFix = new Coverage();
    final Coverage ofPatch = new Coverage();
    /** The steps that were done. */
    final List<Step> done = new ArrayList<>();
    /** Null unless the versions parted. */
    Disagreement disagreement;
    /** The fix took every step without throwing. */
    boolean isComplete;
    long cost;

    private final Arena arena;
    private final Map<Step, Object> fixValues = new HashMap<>();
    private final Map<Step, Object> patchValues = new HashMap<>();
    /** The steps whose objects the changed code may have touched, the latest last. */
    private final Set<Step> touched = new LinkedHashSet<>();
    /** The steps whose results follow from the order of a set or a map. */
    private final Set<Object> inOpenOrder = new HashSet<>();

    Duel(Arena arena) {
        this.arena = arena;
    }

    boolean hasEntered() {
        return ofFix.entries + ofPatch.entries > 0;
    }

    /** Whether a line has run that one of the versions lacks. */
    boolean hasReached() {
        return ofFix.hasReached || ofPatch.hasReached;
    }

    /** @param isWorthObserving whether, after the input's own steps, its objects are asked for their state */
    Duel run(Input input, long fuel, Predicate<Duel> isWorthObserving) {
        Defaults.restore();
        isComplete = input.steps.stream().allMatch(step -> take(step, fuel - cost));
        if (isComplete && isWorthObserving.test(this)) {
            observe();
        }
        return this;
    }

    /** Returns whether the next step can follow. */
    private boolean take(Step step, long fuel) {
        done.add(step);
        boolean haveReturned = compare(step, fuel, Collections.emptyList());
        if (hasEntered() || arena.isChangeUnseen) {
            touched.addAll(step.inputs());
            touched.add(step);
        }
        return haveReturned && disagreement == null;
    }

    /** Asks the touched objects for their state, and then the objects that they answer with. */
    private void observe() {
        Set<Object> asked = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Step> objects = new ArrayDeque<>();
        touched.forEach(objects::addFirst);
        int questions = 0;
        while (!objects.isEmpty() && questions < MOST_QUESTIONS) {
            Step object = objects.remove();
            Object value = fixValues.get(object);
            if (Types.isLiteral(value) || !asked.add(value)) {
                continue;
            }
            for (Step question : arena.observers.of(object, value)) {
                questions++;
                List<Step> path = pathTo(question);
                boolean haveReturned = compare(question, FUEL_OF_A_QUESTION, path);
                if (disagreement != null) {
                    return;
                }
                if (haveReturned && path.size() < (question.seen.isArray() ? LONGEST_PATH_TO_AN_ELEMENT : LONGEST_PATH)) {
                    objects.add(question);
                }
            }
        }
    }

    /** The questions that lead from the input's own steps to this one. */
    private List<Step> pathTo(Step question) {
        List<Step> path = new ArrayList<>();
        for (Step step = question; !touched.contains(step); step = (Step) step.arguments.get(0)) {
            path.add(0, step);
        }
        return path;
    }

    /** Returns whether both versions returned. */
    private boolean compare(Step step, long fuel, List<Step> questions) {
        Outcome fix = perform(arena.fix, ofFix, step, fixValues, fuel);
        long used = fuel - Math.max(0, Guard.fuel());
        cost += used + OVERHEAD;
        if (!fix.hasReturned() && fix.kind != Outcome.Kind.REJECTED) {
            return false;
        }

        long patchFuel = used * HANG_FACTOR + LEAST_FUEL_OF_A_HANG;
        Outcome patch = perform(arena.patch, ofPatch, step, patchValues, patchFuel);
        cost += patchFuel - Math.max(0, Guard.fuel());
        if (fix.hasReturned() && fix.value != null) {
            step.seen = arena.api.typeOf(fix.value);
        }
        if (dependsOnOpenOrder(step)) {
            inOpenOrder.add(step);
        } else if (arena.likeness.differ(step.operation, fix, patch)) {
            List<Step> steps = new ArrayList<>(done);
            steps.addAll(questions);
            disagreement = new Disagreement(new Input(steps), fix, patch);
        }
        return fix.hasReturned() && patch.hasReturned();
    }

    private boolean dependsOnOpenOrder(Step step) {
        Object receiver = step.operation.hasReceiver() ? fixValues.get(step.arguments.get(0)) : null;
        return Likeness.showsOpenOrder(step.operation, receiver) || step.arguments.stream().anyMatch(inOpenOrder::contains);
    }

    private Outcome perform(Side side, Coverage coverage, Step step, Map<Step, Object> values, long fuel) {
        Object[] arguments = step.arguments.toArray();
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof Step) {
                arguments[i] = values.get(arguments[i]);
            }
        }
        coverage.activate();
        arena.setClock(done.size());
        Outcome outcome = side.perform(step.operation, arguments, fuel);
        values.put(step, outcome.value);
        return outcome;
    }
}
