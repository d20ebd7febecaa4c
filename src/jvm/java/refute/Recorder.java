package patchdeck.refute;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes down the calls that a test class makes, as steps. {@link RecordingProbes} puts the calls to it in. */
public final class Recorder {
    private static final int LONGEST_ARRAY = 400;
    private static final int LONGEST_TEXT = 4000;

    private static Recorder current;

    private final Api api;
    private final Transcript transcript;
    private final Map<Object, Step> makers = new IdentityHashMap<>();
    private boolean isCalling;
    /** The calls that tests' code makes while the project calls it back are part of the outer one. */
    private int nested;
    /** Null where the call under way is none that we can repeat. */
    private Step pending;
    private int site;
    private Coverage coverage;

    /** It hears all calls from now on. */
    Recorder(Api api, Transcript transcript) {
        this.api = api;
        this.transcript = transcript;
        current = this;
    }

    public static void before(String key, int site, Object[] operands) {
        current.begin(key, site, operands);
    }

    public static void after(Object result) {
        current.end(result);
    }

    /** The call under way, if there is one, has thrown. */
    public static void caught() {
        if (current.isCalling && current.pending != null) {
            current.transcript.addThrowing(current.pending, current.site, current.coverage);
        }
        current.isCalling = false;
        current.nested = 0;
    }

    private void begin(String key, int site, Object[] operands) {
        if (isCalling) {
            nested++;
            return;
        }
        isCalling = true;
        this.site = site;
        pending = transcript.isFull() ? null : api.operation(key).map(it -> stepOf(it, operands)).orElse(null);
        coverage = new Coverage();
        coverage.activate();
    }

    private void end(Object result) {
        if (nested > 0) {
            nested--;
            return;
        }
        if (isCalling && pending != null) {
            if (!Types.isLiteral(result)) {
                pending.seen = api.typeOf(result);
                makers.putIfAbsent(result, pending);
            }
            transcript.add(pending, site, coverage);
        }
        isCalling = false;
    }

    private Step stepOf(Operation operation, Object[] operands) {
        List<Object> arguments = new ArrayList<>();
        for (Object operand : operands) {
            arguments.add(argumentFor(operand, 0));
        }
        return new Step(operation, arguments);
    }

    private Object argumentFor(Object value, int depth) {
        if (Types.isLiteral(value)) {
            boolean isTooLong = value instanceof String && ((String) value).length() > LONGEST_TEXT;
            return isTooLong ? ((String) value).substring(0, LONGEST_TEXT) : value;
        }
        Optional<Step> made = value.getClass().isArray() ? arrayAsItIsNow(value, depth) : constantFor(value);
        made.ifPresent(transcript::addValue);
        if (made.isPresent()) {
            return made.get();
        }
        return makers.containsKey(value) ? makers.get(value) : Step.UNKNOWN;
    }

    private Optional<Step> arrayAsItIsNow(Object array, int depth) {
        Class<?> type = api.typeOf(array);
        if (Array.getLength(array) > LONGEST_ARRAY || depth > 2 || !type.isArray() || !Types.hasName(type)) {
            return Optional.empty();
        }
        List<Object> elements = new ArrayList<>();
        for (int i = 0; i < Array.getLength(array); i++) {
            elements.add(argumentFor(Array.get(array, i), depth + 1));
        }
        return Optional.of(new Step(Operation.newArray(type), elements));
    }

    private Optional<Step> constantFor(Object value) {
        Optional<Operation> constant = Optional.empty();
        if (value instanceof Class) {
            Class<?> type = (Class<?>) value;
            Optional<Class<?>> known = type.isPrimitive() ? Optional.of(type) : api.type(type.getName());
            constant = known.filter(Types::hasName).map(Operation::classLiteral);
        } else if (value instanceof Enum) {
            Enum<?> member = (Enum<?>) value;
            constant = api.operation(member.getDeclaringClass().getName().replace('.', '/') + "." + member.name());
        }
        return constant.map(operation -> new Step(operation, Collections.emptyList()));
    }
}
