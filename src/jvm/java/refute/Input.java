package patchdeck.refute;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What both versions are given: a program with no branches. */
final class Input {
    final List<Step> steps = new ArrayList<>();

    /** It takes copies of the steps. */
    Input(Collection<Step> originals) {
        Map<Object, Object> copies = new IdentityHashMap<>();
        for (Step original : originals) {
            Step copy = new Step(original.operation, original.arguments);
            copy.arguments.replaceAll(it -> it instanceof Step ? copies.getOrDefault(it, Step.UNKNOWN) : it);
            copy.seen = original.seen;
            copies.put(original, copy);
            steps.add(copy);
        }
    }

    Input copy() {
        return new Input(steps);
    }

    Step last() {
        return steps.get(steps.size() - 1);
    }

    /** A copy without this step, and without those that need its result. */
    Input without(int index) {
        Set<Step> gone = new HashSet<>();
        List<Step> kept = new ArrayList<>();
        for (Step step : steps) {
            if (step == steps.get(index) || step.inputs().stream().anyMatch(gone::contains)) {
                gone.add(step);
            } else {
                kept.add(step);
            }
        }
        return new Input(kept);
    }

    /** What it takes to make a step's result, and what is later done to that. */
    List<Step> making(Step wanted) {
        Set<Step> needed = new HashSet<>();
        needed.add(wanted);
        List<Step> kept = new ArrayList<>();
        for (int i = steps.size() - 1; i >= 0; i--) {
            Step step = steps.get(i);
            boolean changesIt = step != last() && !step.operation.isQuery() && step.operation.hasReceiver()
                    && needed.contains(step.arguments.get(0));
            if (changesIt || needed.contains(step)) {
                needed.addAll(step.inputs());
                kept.add(0, step);
            }
        }
        return kept;
    }

    int usesOf(Step used) {
        return (int) steps.stream().flatMap(step -> step.arguments.stream()).filter(it -> it == used).count();
    }
}
