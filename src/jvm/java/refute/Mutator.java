package patchdeck.refute;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Makes a new input from one that was worth keeping. */
final class Mutator {
    private static final int MOST_STEPS = 80;

    private final Api api;
    private final Dice dice;
    private final Generator generator;
    /** The methods that can get to the change, as {@code name(I)V}. */
    private final Set<String> leadingToChange;
    private final List<Consumer<Input>> edits = new ArrayList<>();

    Mutator(Api api, Dice dice, Generator generator, List<Operation> entrances) {
        this.api = api;
        this.dice = dice;
        this.generator = generator;
        leadingToChange = entrances.stream().map(it -> it.signature).collect(Collectors.toSet());
        edits.addAll(Collections.nCopies(9, this::changeLiteral));
        edits.addAll(Collections.nCopies(4, this::insertCall));
        edits.addAll(Collections.nCopies(2, this::replaceArgument));
        edits.addAll(Collections.nCopies(2, this::replaceOperation));
        edits.add(this::resizeArray);
        edits.add(this::changeAlike);
        edits.add(this::repeatStep);
    }

    Input mutate(Input parent) {
        boolean isCut = parent.steps.size() > MOST_STEPS || dice.oneIn(12);
        Input input = isCut ? parent.without(dice.below(parent.steps.size())) : parent.copy();
        if (input.steps.isEmpty()) {
            input = parent.copy();
        }
        do {
            dice.pick(edits).accept(input);
        } while (dice.oneIn(2));
        return input;
    }

    /** Makes up what the recorder could not write down. */
    Input completed(Input recorded) {
        Input input = recorded.copy();
        for (Step step : new ArrayList<>(input.steps)) {
            for (int i = 0; i < step.arguments.size(); i++) {
                if (step.arguments.get(i) == Step.UNKNOWN) {
                    step.arguments.set(i, generator.valueOf(step.operation.parameter(i), before(step, input)));
                }
            }
        }
        return input;
    }

    private void changeLiteral(Input input) {
        List<Step> holders = input.steps.stream()
                .filter(step -> step.arguments.stream().anyMatch(Mutator::isValue))
                .collect(Collectors.toList());
        if (holders.isEmpty()) {
            insertCall(input);
            return;
        }
        Collections.reverse(holders);
        List<Object> arguments = dice.pickEarly(holders).arguments;
        int index = dice.below(arguments.size());
        while (!isValue(arguments.get(index))) {
            index = dice.below(arguments.size());
        }
        arguments.set(index, generator.near(arguments.get(index)));
    }

    /** Changes a literal wherever it stands, so that values which must match still do. */
    private void changeAlike(Input input) {
        List<Object> literals = input.steps.stream()
                .flatMap(step -> step.arguments.stream())
                .filter(Mutator::isValue)
                .collect(Collectors.toList());
        if (!literals.isEmpty()) {
            Object old = dice.pick(literals);
            Object changed = generator.near(old);
            input.steps.forEach(step -> Collections.replaceAll(step.arguments, old, changed));
        }
    }

    private static boolean isValue(Object argument) {
        return argument != null && Types.isLiteral(argument);
    }

    private void replaceArgument(Input input) {
        Step step = dice.pick(input.steps);
        if (step.arguments.isEmpty()) {
            return;
        }
        int index = dice.below(step.arguments.size());
        Class<?> type = step.operation.parameter(index);
        boolean mayBeNull = !type.isPrimitive() && (index > 0 || !step.operation.hasReceiver());
        step.arguments.set(index, mayBeNull && dice.oneIn(8) ? null : generator.valueOf(type, before(step, input)));
    }

    private void resizeArray(Input input) {
        Step step = dice.pick(input.steps);
        if (step.operation.kind != Operation.Kind.ARRAY) {
            replaceArgument(input);
        } else if (!step.arguments.isEmpty() && dice.oneIn(2)) {
            step.arguments.remove(dice.below(step.arguments.size()));
        } else {
            Object element = generator.valueOf(step.operation.parameter(0), before(step, input));
            step.arguments.add(dice.below(step.arguments.size() + 1), element);
        }
    }

    private void repeatStep(Input input) {
        int index = dice.below(input.steps.size());
        Step step = input.steps.get(index);
        input.steps.add(index + 1 + dice.below(input.steps.size() - index), new Step(step.operation, step.arguments));
    }

    /** Calls a method of one of the input's objects, at the end or anywhere after the object is made. */
    private void insertCall(Input input) {
        List<Step> objects = input.steps.stream().filter(Mutator::isOfInterest).collect(Collectors.toList());
        if (objects.isEmpty()) {
            replaceOperation(input);
            return;
        }
        Collections.reverse(objects);
        Step object = dice.pickEarly(objects);
        List<Operation> methods = new ArrayList<>();
        Api.facesOf(object.seen).forEach(face -> methods.addAll(api.operationsOf(face)));
        methods.removeIf(method -> !method.hasReceiver());
        if (!methods.isEmpty()) {
            int made = input.steps.indexOf(object);
            int at = dice.oneIn(2) ? input.steps.size() : made + 1 + dice.below(input.steps.size() - made);
            generator.call(likeliest(methods), Collections.singletonList(object), input.steps.subList(0, at));
        }
    }

    /** Of the JDK's objects, only those through which the project may hand out its state. */
    private static boolean isOfInterest(Step step) {
        boolean isIterator = step.gives(Iterator.class);
        return step.gives(Object.class) && !step.seen.isArray() && (isIterator || !Types.isOfTheJdk(step.seen));
    }

    /** Puts an overload, a sibling or another way to make the same in a step's place, with what arguments still fit. */
    private void replaceOperation(Input input) {
        Step step = dice.oneIn(2) ? input.last() : dice.pick(input.steps);
        Operation old = step.operation;
        boolean isUsed = input.usesOf(step) > 0;
        if (old.member == null || (Types.isOfTheJdk(old.owner) && !isUsed)) {
            return;
        }
        boolean isMadeAnew = isUsed && dice.oneIn(2);
        List<Operation> others = new ArrayList<>(isMadeAnew ? api.makersOf(neededOf(step, input)) : api.operationsOf(old.owner));
        others.removeIf(it -> isUsed && !neededOf(step, input).isAssignableFrom(it.result));
        if (dice.oneIn(2)) {
            others.removeIf(it -> !it.name().equals(old.name()));
        }
        if (!others.isEmpty()) {
            Step replacement = generator.call(likeliest(others), step.arguments, before(step, input));
            input.steps.remove(step);
            input.steps.forEach(later -> Collections.replaceAll(later.arguments, step, replacement));
        }
    }

    /** The type as which the first later step takes this one's result. */
    private static Class<?> neededOf(Step step, Input input) {
        Step user = input.steps.stream().filter(it -> it.arguments.contains(step)).findFirst().get();
        return user.operation.parameter(user.arguments.indexOf(step));
    }

    /** One of a few draws. It prefers a way to the change, and then what the observers would not ask anyway. */
    private Operation likeliest(List<Operation> operations) {
        Operation drawn = dice.pick(operations);
        for (int draws = dice.below(8); draws > 0 && !leadingToChange.contains(drawn.signature); draws--) {
            drawn = dice.pick(operations);
        }
        return drawn.isQuery() && drawn.parameters.size() == 1 && dice.oneIn(2) ? dice.pick(operations) : drawn;
    }

    /** A view, so that what is added to it comes right before the step. */
    private static List<Step> before(Step step, Input input) {
        return input.steps.subList(0, input.steps.indexOf(step));
    }
}
