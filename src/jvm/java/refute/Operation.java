package patchdeck.refute;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.objectweb.asm.Type;

/** One thing that a test can do. Its classes are those of the {@link Api}, and stand for each version's own. */
final class Operation {
    enum Kind { CONSTRUCTOR, METHOD, FIELD, CLASS, ARRAY, ELEMENT, LENGTH }

    private static final Pattern NAME_OF_A_QUERY =
            Pattern.compile("(get|is|has|to|as)([A-Z].*)?|size|length|equals|compareTo|contains.*|[a-z]+(?<!set)Value");

    final Kind kind;
    /** The type through which the source names it. */
    final Class<?> owner;
    /** Null for classes and arrays. */
    final Member member;
    /** The receiver comes first. An array has one, for all its elements. */
    final List<Class<?>> parameters;
    final Class<?> result;
    /** As {@code a/B.name(I)V}. */
    final String key;
    /** The key without the owner. */
    final String signature;
    private final boolean isQuery;

    private Operation(Kind kind, Class<?> owner, Member member, List<Class<?>> parameters, Class<?> result, String name) {
        this.kind = kind;
        this.owner = owner;
        this.member = member;
        this.parameters = parameters;
        this.result = result;
        signature = name;
        key = Type.getInternalName(owner) + "." + name;
        isQuery = kind != Kind.METHOD || (result != void.class && NAME_OF_A_QUERY.matcher(member.getName()).matches());
    }

    static Operation of(Class<?> owner, Member member) {
        List<Class<?>> parameters = new ArrayList<>();
        if (!Modifier.isStatic(member.getModifiers()) && !(member instanceof Constructor)) {
            parameters.add(owner);
        }
        if (member instanceof Field) {
            return new Operation(Kind.FIELD, owner, member, parameters, ((Field) member).getType(), signatureOf(member));
        }
        parameters.addAll(Arrays.asList(((Executable) member).getParameterTypes()));
        if (member instanceof Constructor) {
            return new Operation(Kind.CONSTRUCTOR, owner, member, parameters, owner, signatureOf(member));
        }
        return new Operation(Kind.METHOD, owner, member, parameters, ((Method) member).getReturnType(), signatureOf(member));
    }

    static Operation classLiteral(Class<?> type) {
        return new Operation(Kind.CLASS, type, null, Collections.emptyList(), Class.class, "class");
    }

    static Operation newArray(Class<?> array) {
        return new Operation(Kind.ARRAY, array, null, Collections.singletonList(array.getComponentType()), array, "new");
    }

    static Operation elementOf(Class<?> array) {
        return new Operation(Kind.ELEMENT, array, null, Arrays.asList(array, int.class), array.getComponentType(), "[]");
    }

    static Operation lengthOf(Class<?> array) {
        return new Operation(Kind.LENGTH, array, null, Collections.singletonList(array), int.class, "length");
    }

    /** A field's name, or a method's with its descriptor. */
    static String signatureOf(Member member) {
        if (member instanceof Constructor) {
            return "<init>" + Type.getConstructorDescriptor((Constructor<?>) member);
        }
        return member.getName() + (member instanceof Method ? Type.getMethodDescriptor((Method) member) : "");
    }

    String name() {
        return member == null ? "" : member.getName();
    }

    Class<?> parameter(int index) {
        return parameters.get(kind == Kind.ARRAY ? 0 : index);
    }

    boolean hasReceiver() {
        boolean isOfAMember = kind == Kind.METHOD || kind == Kind.FIELD;
        return kind == Kind.ELEMENT || kind == Kind.LENGTH || (isOfAMember && !Modifier.isStatic(member.getModifiers()));
    }

    /** Whether, by Java's conventions, it changes nothing. */
    boolean isQuery() {
        return isQuery;
    }

    /** Whether code outside the project can do it, if only in a subclass. */
    boolean isOpenToCallers() {
        int modifiers = member == null ? Modifier.PUBLIC : member.getModifiers();
        return Types.isPublic(owner) && (Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers));
    }

    /** The package that a test must be in to do it; null where any will do. */
    String home() {
        if (member != null && !Modifier.isPublic(member.getModifiers())) {
            return Types.packageOf(member.getDeclaringClass());
        }
        return Types.isPublic(owner) ? null : Types.packageOf(owner);
    }
}
