package patchdeck.refute;

import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import javax.lang.model.SourceVersion;

/** An input as Java source: some statements, and the expression of its last step. It uses nothing after Java 5. */
final class Listing {
    /** A value that is used once gets no variable, if its expression is no longer than this. */
    private static final int LONGEST_INLINED = 48;

    final String home;
    final Set<String> imports = new TreeSet<>();
    final List<String> statements = new ArrayList<>();
    final String lastExpression;

    private final Input input;
    private final Map<Step, String> expressions = new HashMap<>();
    private final Map<String, Class<?>> simpleNames = new HashMap<>();
    private final Set<String> variables = new HashSet<>();

    /** @param usualHome the package for a test that needs only what is public */
    Listing(Input input, String usualHome) {
        this.input = input;
        home = input.steps.stream().map(step -> step.operation.home()).filter(Objects::nonNull).findFirst().orElse(usualHome);
        // JUnit's names are taken.
        simpleNames.put("Test", Void.class);
        for (Step step : input.steps.subList(0, input.steps.size() - 1)) {
            write(step);
        }
        lastExpression = expressionOf(input.last());
    }

    String nameOf(Class<?> type) {
        if (type.isArray()) {
            return nameOf(type.getComponentType()) + "[]";
        } else if (type.getEnclosingClass() != null) {
            return nameOf(type.getEnclosingClass()) + "." + type.getSimpleName();
        } else if (type.isPrimitive() || simpleNames.computeIfAbsent(type.getSimpleName(), free -> type) != type) {
            return type.getName();
        }
        if (!Types.packageOf(type).equals(home) && !Types.packageOf(type).equals("java.lang")) {
            imports.add(type.getName());
        }
        return type.getSimpleName();
    }

    private void write(Step step) {
        String expression = expressionOf(step);
        int uses = input.usesOf(step);
        boolean isCall = step.operation.member instanceof Executable;
        boolean isConstant = step.arguments.isEmpty() && !isCall;
        if (uses == 0 && isCall) {
            statements.add(expression + ";");
        } else if (uses == 1 && expression.length() <= LONGEST_INLINED && (isConstant || isUsedAtOnce(step))) {
            expressions.put(step, expression);
        } else {
            String variable = variableFor(typeOf(step));
            statements.add(nameOf(typeOf(step)) + " " + variable + " = " + expression + ";");
            expressions.put(step, variable);
        }
    }

    /** Whether no step that might change anything comes between this one and its use. */
    private boolean isUsedAtOnce(Step step) {
        for (Step later : input.steps.subList(input.steps.indexOf(step) + 1, input.steps.size())) {
            if (later.arguments.contains(step)) {
                return true;
            }
            if (!later.operation.isQuery() && later.operation.hasReceiver()) {
                return false;
            }
        }
        return false;
    }

    private String variableFor(Class<?> type) {
        String words = type.getSimpleName().replaceFirst("(?<=.)Impl$", "").replaceFirst("(\\[\\])+", "s");
        String name = words.replaceFirst("^.*([A-Z][a-z]+)\\d*$", "$1").toLowerCase();
        String variable = name;
        for (int number = 2; SourceVersion.isKeyword(variable) || !variables.add(variable); number++) {
            variable = name + number;
        }
        return variable;
    }

    private Class<?> typeOf(Step step) {
        Class<?> type = step.operation.result;
        return Types.hasName(type) && Types.packageOf(type).equals(home) ? type : Types.publicFormOf(type);
    }

    private String expressionOf(Step step) {
        Operation operation = step.operation;
        switch (operation.kind) {
            case CONSTRUCTOR:
                return "new " + nameOf(operation.owner) + "(" + argumentsOf(step) + ")";
            case METHOD:
                return targetOf(step) + "." + operation.name() + "(" + argumentsOf(step) + ")";
            case FIELD:
                return targetOf(step) + "." + operation.name();
            case CLASS:
                return nameOf(operation.owner) + ".class";
            case ARRAY:
                return "new " + nameOf(operation.owner) + " {" + argumentsOf(step) + "}";
            case ELEMENT:
                return targetOf(step) + "[" + step.arguments.get(1) + "]";
            default:
                return targetOf(step) + ".length";
        }
    }

    private String targetOf(Step step) {
        Operation operation = step.operation;
        if (!operation.hasReceiver()) {
            return nameOf(operation.owner);
        }
        Object receiver = step.arguments.get(0);
        if (!(receiver instanceof Step)) {
            return Literals.boxed(receiver);
        }
        Class<?> type = typeOf((Step) receiver);
        String expression = expressions.get(receiver);
        boolean hasMember = operation.owner.isAssignableFrom(type) || declaresAlike(type, operation);
        return hasMember ? expression : "((" + nameOf(operation.owner) + ") " + expression + ")";
    }

    private static boolean declaresAlike(Class<?> type, Operation operation) {
        return operation.kind == Operation.Kind.METHOD && operation.home() == null
                && Members.publicOf(type).stream().anyMatch(it -> Operation.signatureOf(it).equals(operation.signature));
    }

    private String argumentsOf(Step step) {
        List<String> arguments = new ArrayList<>();
        for (int i = step.operation.hasReceiver() ? 1 : 0; i < step.arguments.size(); i++) {
            arguments.add(argumentOf(step, i));
        }
        return String.join(", ", arguments);
    }

    private String argumentOf(Step step, int index) {
        Class<?> parameter = step.operation.parameter(index);
        Object argument = step.arguments.get(index);
        if (parameter.isPrimitive()) {
            boolean needsNoCast = step.operation.kind == Operation.Kind.ARRAY && argument instanceof Byte;
            return needsNoCast ? argument.toString() : Literals.of(argument);
        }
        String expression = argument instanceof Step ? expressions.get(argument) : Literals.boxed(argument);
        Class<?> type = argument instanceof Step ? typeOf((Step) argument) : argument == null ? null : argument.getClass();
        boolean fits = type == null || parameter.isAssignableFrom(type);
        boolean isPlain = type == parameter || (fits && !couldMeanAnother(step.operation, index, type));
        return isPlain ? expression : "(" + nameOf(parameter) + ") " + expression;
    }

    /** Whether javac might choose another overload for an argument of this type, which is null for {@code null}. */
    private static boolean couldMeanAnother(Operation operation, int index, Class<?> type) {
        if (!(operation.member instanceof Executable)) {
            return false;
        }
        Executable called = (Executable) operation.member;
        int position = index - (operation.hasReceiver() ? 1 : 0);
        return called.isVarArgs() || operation.home() != null || Members.publicOf(operation.owner).stream()
                .filter(it -> it instanceof Executable && it.getName().equals(called.getName()))
                .map(it -> ((Executable) it).getParameterTypes())
                .filter(others -> others.length == called.getParameterCount() && others[position] != operation.parameter(index))
                .anyMatch(others -> type == null ? !others[position].isPrimitive() : others[position].isAssignableFrom(type));
    }
}
