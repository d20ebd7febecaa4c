package patchdeck.refute;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The questions that show an object's state to a caller, and change nothing. */
final class Observers {
    /** Of the JDK's types, only what the project has put into them matters. Each is asked through its owner. */
    private static final List<String> OF_THE_JDK = Arrays.asList(
            "java/util/Collection.size()I", "java/util/Map.size()I", "java/util/Date.getTime()J",
            "java/util/Calendar.getTimeInMillis()J", "java/util/Calendar.getTimeZone()Ljava/util/TimeZone;",
            "java/util/TimeZone.getID()Ljava/lang/String;", "java/util/Locale.toString()Ljava/lang/String;",
            "java/lang/CharSequence.toString()Ljava/lang/String;", "java/lang/Enum.name()Ljava/lang/String;",
            "java/lang/Class.getName()Ljava/lang/String;", "java/io/StringWriter.toString()Ljava/lang/String;",
            "java/io/ByteArrayOutputStream.toByteArray()[B", "java/math/BigInteger.toString()Ljava/lang/String;",
            "java/math/BigDecimal.doubleValue()D", "java/text/ParsePosition.getIndex()I",
            "java/net/URL.toString()Ljava/lang/String;", "java/net/URI.toString()Ljava/lang/String;",
            "java/io/File.getPath()Ljava/lang/String;");

    private static final int MOST_ELEMENTS = 24;

    private final Api api;
    private final Likeness likeness;
    private final Map<Class<?>, List<Operation>> getters = new HashMap<>();

    Observers(Api api, Likeness likeness) {
        this.api = api;
        this.likeness = likeness;
    }

    /** @param value what the step gave on the fix */
    List<Step> of(Step step, Object value) {
        List<Step> questions = new ArrayList<>();
        if (step.seen.isArray()) {
            Class<?> array = Types.isPublic(step.seen) ? step.seen : Object[].class;
            questions.add(new Step(Operation.lengthOf(array), Collections.singletonList(step)));
            askForElements(step, Operation.elementOf(array), Array.getLength(value), questions);
            return questions;
        }
        for (Operation getter : getters.computeIfAbsent(step.seen, this::gettersOf)) {
            questions.add(new Step(getter, Collections.singletonList(step)));
        }
        if (value instanceof List) {
            askForElements(step, api.operation("java/util/List.get(I)Ljava/lang/Object;").get(), sizeOf(value), questions);
        } else if (value instanceof Map && isPlain(value)) {
            Collection<?> keys = ((Map<?, ?>) value).keySet();
            askForEach(step, "java/util/Map.get(Ljava/lang/Object;)Ljava/lang/Object;", keys, questions);
        } else if (value instanceof Collection && isPlain(value)) {
            askForEach(step, "java/util/Collection.contains(Ljava/lang/Object;)Z", (Collection<?>) value, questions);
        }
        return questions;
    }

    private void askForElements(Step step, Operation get, int size, List<Step> questions) {
        int asked = likeness.isOrderOpen() && size > 1 ? 0 : Math.min(size, MOST_ELEMENTS);
        for (int i = 0; i < asked; i++) {
            questions.add(new Step(get, Arrays.asList(step, i)));
        }
    }

    private void askForEach(Step step, String question, Collection<?> keys, List<Step> questions) {
        Operation operation = api.operation(question).get();
        keys.stream().limit(MOST_ELEMENTS).filter(Types::isLiteral)
                .forEach(key -> questions.add(new Step(operation, Arrays.asList(step, key))));
    }

    /** Whether reading it runs none of the project's code, which may only run under the guard's eye. */
    private static boolean isPlain(Object collection) {
        return collection.getClass().getEnclosingClass() == null && Types.isOfTheJdk(collection.getClass());
    }

    private static int sizeOf(Object list) {
        return isPlain(list) ? ((List<?>) list).size() : 3;
    }

    private List<Operation> gettersOf(Class<?> type) {
        List<Operation> found = new ArrayList<>();
        OF_THE_JDK.forEach(key -> api.operation(key).filter(it -> it.owner.isAssignableFrom(type)).ifPresent(found::add));
        Predicate<Operation> isGetter = it -> it.hasReceiver() && it.parameters.size() == 1 && it.isQuery()
                && !Types.isOfTheJdk(it.member.getDeclaringClass());
        for (Class<?> face : Api.facesOf(type)) {
            found.addAll(api.operationsOf(face).stream().filter(isGetter).collect(Collectors.toList()));
        }
        return found;
    }
}
