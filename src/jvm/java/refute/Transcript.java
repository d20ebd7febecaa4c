package patchdeck.refute;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The steps of a test class, from which it cuts a short input for each one that meets the change. */
final class Transcript {
    private static final int MOST_STEPS_OF_A_TEST = 3000;
    private static final int MOST_CHANGERS = 30;
    /** One call in a loop says little that is new each time. */
    private static final int MOST_INPUTS_OF_A_SITE = 3;

    final List<Input> inputs = new ArrayList<>();

    private final boolean isChangeUnseen;
    private final Map<Step, Integer> positions = new HashMap<>();
    /** For an object that another has handed out, that one. A change to either may be a change to both. */
    private final Map<Step, Step> roots = new HashMap<>();
    /** The roots of the objects that the changed code has had its hands on. */
    private final Set<Step> affected = new HashSet<>();
    /** The steps of the present test that may have changed an object, or the state of all. */
    private final List<Step> changers = new ArrayList<>();
    private final Map<Integer, Integer> inputsBySite = new HashMap<>();
    private final BitSet features = new BitSet();
    private int stepsOfTest;

    Transcript(boolean isChangeUnseen) {
        this.isChangeUnseen = isChangeUnseen;
    }

    void endTest() {
        stepsOfTest = 0;
        changers.clear();
        affected.clear();
    }

    boolean isFull() {
        return stepsOfTest >= MOST_STEPS_OF_A_TEST;
    }

    /** A step that only makes an argument. */
    void addValue(Step step) {
        positions.put(step, positions.size());
        stepsOfTest++;
    }

    void add(Step step, int site, Coverage coverage) {
        if (step.operation.hasReceiver() && step.arguments.get(0) instanceof Step) {
            roots.put(step, rootOf((Step) step.arguments.get(0)));
        }
        addThrowing(step, site, coverage);
        if (!step.operation.isQuery()) {
            changers.add(step);
        }
    }

    /** No other input can go on from it. */
    void addThrowing(Step step, int site, Coverage coverage) {
        addValue(step);
        boolean hasEntered = coverage.entries > 0 || isChangeUnseen;
        if (!hasEntered && step.inputs().stream().noneMatch(input -> affected.contains(rootOf(input)))) {
            return;
        }
        affected.add(rootOf(step));
        if (hasEntered) {
            step.inputs().forEach(input -> affected.add(rootOf(input)));
        }

        int known = features.cardinality();
        features.or(coverage.features);
        boolean isOfTheProject = !Types.isOfTheJdk(step.operation.owner) || hasEntered;
        boolean isWanted = inputsBySite.merge(site, 1, Integer::sum) <= (hasEntered ? MOST_INPUTS_OF_A_SITE : 1);
        if ((isOfTheProject && isWanted) || features.cardinality() > known) {
            inputs.add(leadingTo(step));
        }
    }

    private Input leadingTo(Step last) {
        Set<Step> needed = new HashSet<>();
        Set<Step> neededRoots = new HashSet<>();
        need(last, needed, neededRoots);
        int room = MOST_CHANGERS;
        for (int i = changers.size() - 1; i >= 0 && room > 0; i--) {
            Step changer = changers.get(i);
            if (!needed.contains(changer) && mayChange(changer, neededRoots)) {
                need(changer, needed, neededRoots);
                room--;
            }
        }
        return new Input(needed.stream().sorted(Comparator.comparing(positions::get)).collect(Collectors.toList()));
    }

    private void need(Step step, Set<Step> needed, Set<Step> neededRoots) {
        if (needed.add(step)) {
            neededRoots.add(rootOf(step));
            step.inputs().forEach(input -> need(input, needed, neededRoots));
        }
    }

    private boolean mayChange(Step changer, Set<Step> neededRoots) {
        Operation operation = changer.operation;
        if (operation.hasReceiver() && neededRoots.contains(rootOf(changer))) {
            return true;
        }
        boolean setsAGlobal = !operation.hasReceiver() && operation.name().startsWith("set");
        boolean fillsAnArgument = changer.inputs().stream().anyMatch(input -> neededRoots.contains(rootOf(input)));
        return operation.result == void.class && (setsAGlobal || fillsAnArgument);
    }

    private Step rootOf(Step step) {
        return roots.getOrDefault(step, step);
    }
}
