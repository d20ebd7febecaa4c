package patchdeck.refute;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** Makes up arguments. The steps that one needs are added to the given list, which holds those that come before. */
final class Generator {
    private static final int DEEPEST = 3;
    private static final int DONORS_ASKED = 12;
    private static final List<Class<?>> COMMON =
            Arrays.asList(String.class, Integer.class, Double.class, Long.class, Character.class);

    private final Api api;
    private final Dice dice;
    private final Corpus corpus;
    private final Numbers numbers;
    private final Texts texts;

    Generator(Api api, Dice dice, Corpus corpus) {
        this.api = api;
        this.dice = dice;
        this.corpus = corpus;
        numbers = new Numbers(dice);
        texts = new Texts(dice);
    }

    /** Takes a literal of the code or of a test as raw material. */
    void learn(Object literal) {
        if (literal instanceof Number) {
            numbers.learn((Number) literal);
        } else if (literal instanceof String || literal instanceof Character) {
            texts.learn(literal.toString());
        }
    }

    Object near(Object literal) {
        if (literal instanceof Number) {
            return numbers.near((Number) literal);
        } else if (literal instanceof String) {
            return texts.near((String) literal);
        }
        return literal instanceof Boolean ? (Object) !(Boolean) literal : (Object) texts.letter();
    }

    /** Adds a call of the operation, with the given arguments where they fit. */
    Step call(Operation operation, List<Object> given, List<Step> steps) {
        return call(operation, given, steps, 0);
    }

    Object valueOf(Class<?> type, List<Step> steps) {
        return valueOf(type, steps, 0);
    }

    private Step call(Operation operation, List<Object> given, List<Step> steps, int depth) {
        List<Object> unused = new ArrayList<>(given);
        List<Object> arguments = new ArrayList<>();
        for (Class<?> parameter : operation.parameters) {
            Object fitting = unused.stream().filter(it -> fits(it, parameter)).findFirst().orElse(null);
            unused.remove(fitting);
            arguments.add(fitting == null ? valueOf(parameter, steps, depth) : fitting);
        }
        return add(new Step(operation, arguments), steps);
    }

    static boolean fits(Object argument, Class<?> parameter) {
        if (argument instanceof Step) {
            return ((Step) argument).gives(parameter);
        }
        return argument != Step.UNKNOWN && Types.boxed(parameter).isInstance(argument);
    }

    private Object valueOf(Class<?> type, List<Step> steps, int depth) {
        if (Types.hasLiterals(type)) {
            return literalOf(Types.boxed(type), steps);
        }
        List<Class<?>> literalTypes = COMMON.stream().filter(type::isAssignableFrom).collect(Collectors.toList());
        if (!literalTypes.isEmpty() && !dice.oneIn(3)) {
            return literalOf(dice.pickEarly(literalTypes), steps);
        }
        List<Step> atHand = steps.stream().filter(step -> step.gives(type)).collect(Collectors.toList());
        if (!atHand.isEmpty() && !dice.oneIn(3)) {
            return dice.pick(atHand);
        }
        Step made = dice.oneIn(2) ? borrow(type, steps) : null;
        if (made == null) {
            made = make(type, steps, depth);
        }
        return made == null ? borrow(type, steps) : made;
    }

    /** Often one that the input has already, since code likes to ask whether two values are equal. */
    private Object literalOf(Class<?> box, List<Step> steps) {
        if (!steps.isEmpty() && dice.oneIn(3)) {
            List<Object> used = new ArrayList<>(dice.pick(steps).arguments);
            used.removeIf(it -> !box.isInstance(it));
            if (!used.isEmpty()) {
                return dice.pick(used);
            }
        }
        if (box == String.class) {
            return texts.fresh();
        } else if (box == Character.class) {
            return texts.letter();
        }
        return box == Boolean.class ? (Object) dice.oneIn(2) : (Object) numbers.fresh(box);
    }

    /** An object as another input makes it. Null if none was found. */
    private Step borrow(Class<?> type, List<Step> steps) {
        for (int i = 0; i < DONORS_ASKED && !corpus.isEmpty(); i++) {
            Input donor = corpus.any();
            List<Step> fitting = donor.steps.stream().filter(step -> step.gives(type)).collect(Collectors.toList());
            if (!fitting.isEmpty()) {
                Step wanted = dice.pick(fitting);
                List<Step> making = donor.making(wanted);
                List<Step> copies = new Input(making).steps;
                steps.addAll(copies);
                return copies.get(making.indexOf(wanted));
            }
        }
        return null;
    }

    /** Null where there is no way. */
    private Step make(Class<?> type, List<Step> steps, int depth) {
        if (type.isArray() && Types.hasName(type)) {
            List<Object> elements = new ArrayList<>();
            for (int count = depth < DEEPEST ? dice.below(5) : 0; count > 0; count--) {
                elements.add(valueOf(type.getComponentType(), steps, depth + 1));
            }
            return add(new Step(Operation.newArray(type), elements), steps);
        }
        if (type == Class.class) {
            return add(new Step(Operation.classLiteral(dice.pick(COMMON)), Collections.emptyList()), steps);
        }
        List<Operation> makers = api.makersOf(type);
        if (makers.isEmpty() || depth >= DEEPEST) {
            return null;
        }
        Operation one = dice.pick(makers);
        Operation other = dice.pick(makers);
        Operation simpler = one.parameters.size() <= other.parameters.size() ? one : other;
        return call(depth == 0 ? one : simpler, Collections.emptyList(), steps, depth + 1);
    }

    private static Step add(Step step, List<Step> steps) {
        steps.add(step);
        return step;
    }
}
