package patchdeck.refute;

import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.objectweb.asm.Type;

/** What a caller can do with the fixed version. It loads classes to look at them, and runs none. */
final class Api {
    /** The ways to make the JDK's objects. Left to itself, a search would drown in the others. */
    private static final List<String> JDK_MAKERS = Arrays.asList(
            "java/lang/StringBuffer.<init>()V", "java/lang/StringBuilder.<init>()V",
            "java/io/StringWriter.<init>()V", "java/io/PrintWriter.<init>(Ljava/io/Writer;)V",
            "java/io/StringReader.<init>(Ljava/lang/String;)V", "java/io/ByteArrayInputStream.<init>([B)V",
            "java/io/ByteArrayOutputStream.<init>()V", "java/math/BigInteger.valueOf(J)Ljava/math/BigInteger;",
            "java/math/BigDecimal.valueOf(D)Ljava/math/BigDecimal;", "java/text/ParsePosition.<init>(I)V",
            "java/text/FieldPosition.<init>(I)V", "java/util/ArrayList.<init>()V", "java/util/TreeMap.<init>()V",
            "java/util/Arrays.asList([Ljava/lang/Object;)Ljava/util/List;", "java/util/Date.<init>(J)V",
            "java/util/Collections.singleton(Ljava/lang/Object;)Ljava/util/Set;", "java/util/Random.<init>(J)V",
            "java/util/GregorianCalendar.<init>(IIIIII)V", "java/util/Properties.<init>()V",
            "java/util/TimeZone.getTimeZone(Ljava/lang/String;)Ljava/util/TimeZone;",
            "java/util/Locale.US", "java/util/Locale.GERMANY", "java/util/Locale.FRENCH", "java/util/Locale.JAPAN");

    private static final List<String> OF_NO_MEANING =
            Arrays.asList("hashCode", "getClass", "wait", "notify", "notifyAll", "main");
    private static final int MOST_SUBTYPES = 40;

    private final ClassLoader loader;
    private final CallGraph graph;
    private final Map<String, Optional<Class<?>>> types = new HashMap<>();
    private final Map<String, Optional<Operation>> named = new HashMap<>();
    private final Map<Class<?>, List<Operation>> operations = new HashMap<>();
    private final Map<Class<?>, List<Operation>> makers = new HashMap<>();

    Api(Version fix, CallGraph graph) {
        loader = fix.untouched();
        this.graph = graph;
    }

    /** @param name a binary or an internal one */
    Optional<Class<?>> type(String name) {
        return types.computeIfAbsent(name, absent -> {
            try {
                Class<?> type = Class.forName(name.replace('/', '.'), false, loader);
                type.getCanonicalName();
                return Optional.of(type);
            } catch (ClassNotFoundException | LinkageError missing) {
                return Optional.empty();
            }
        });
    }

    /** The class of an object of any version. */
    Class<?> typeOf(Object value) {
        return type(value.getClass().getName()).orElse(Object.class);
    }

    /** The operation with this key, if a test in the right package can do it. */
    Optional<Operation> operation(String key) {
        return named.computeIfAbsent(key, absent -> {
            String owner = CallGraph.ownerOf(key);
            return type(owner).flatMap(type -> Members.find(type, key.substring(owner.length() + 1))
                    .filter(member -> isUsable(type, member)).map(member -> Operation.of(type, member)));
        });
    }

    /** Its public constructors, methods and fields, and those that it inherits. */
    List<Operation> operationsOf(Class<?> type) {
        return operations.computeIfAbsent(type, absent -> {
            List<Member> members = Types.isPublic(type) ? Members.publicOf(type) : Collections.emptyList();
            return members.stream()
                    .filter(member -> isUsable(type, member) && member.getDeclaringClass() != Object.class)
                    .map(member -> Operation.of(type, member))
                    .sorted(Comparator.comparing(operation -> operation.key))
                    .collect(Collectors.toList());
        });
    }

    /** The constructors, factories and constants that give an object of this type. */
    List<Operation> makersOf(Class<?> type) {
        return makers.computeIfAbsent(type, absent -> {
            List<Operation> found = new ArrayList<>();
            JDK_MAKERS.forEach(key -> operation(key).ifPresent(found::add));
            for (Class<?> subtype : subtypesOf(type)) {
                operationsOf(subtype).stream().filter(it -> it.member.getDeclaringClass() == subtype).forEach(found::add);
            }
            found.removeIf(operation -> operation.hasReceiver() || !type.isAssignableFrom(operation.result));
            return found;
        });
    }

    /** The public types through which an object of this class is used. */
    static Set<Class<?>> facesOf(Class<?> type) {
        Set<Class<?>> faces = new LinkedHashSet<>();
        faces.add(Types.publicFormOf(type));
        for (Class<?> hidden = type; hidden != null && !Types.isPublic(hidden); hidden = hidden.getSuperclass()) {
            Arrays.stream(hidden.getInterfaces()).filter(Types::isPublic).forEach(faces::add);
        }
        return faces;
    }

    private List<Class<?>> subtypesOf(Class<?> type) {
        List<Class<?>> found = new ArrayList<>();
        if (!Types.isOfTheJdk(type) || type.isEnum()) {
            Set<String> names = graph.subtypesOf(Type.getInternalName(type));
            names.stream().limit(MOST_SUBTYPES).forEach(it -> type(it).ifPresent(found::add));
        }
        return found;
    }

    private static boolean isUsable(Class<?> owner, Member member) {
        boolean isInner = owner.isMemberClass() && !Modifier.isStatic(owner.getModifiers());
        if (member instanceof Constructor && (isInner || Modifier.isAbstract(owner.getModifiers()))) {
            return false;
        }
        // A message is worded as each patch likes.
        boolean isMessage = Throwable.class.isAssignableFrom(owner)
                && member.getName().matches("toString|.*(Message|StackTrace).*");
        return Types.hasName(owner) && !Modifier.isPrivate(member.getModifiers()) && !isMessage
                && !OF_NO_MEANING.contains(member.getName())
                && !Guard.forbids(Type.getInternalName(member.getDeclaringClass()) + "." + Operation.signatureOf(member));
    }
}
