package patchdeck.refute;

import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What Java's types are to a test that is written as source. */
final class Types {
    private static final Map<String, Class<?>> BOXES = new HashMap<>();
    private static final Set<Class<?>> WITH_LITERALS = new HashSet<>();

    static {
        BOXES.put("boolean", Boolean.class);
        BOXES.put("byte", Byte.class);
        BOXES.put("char", Character.class);
        BOXES.put("short", Short.class);
        BOXES.put("int", Integer.class);
        BOXES.put("long", Long.class);
        BOXES.put("float", Float.class);
        BOXES.put("double", Double.class);
        WITH_LITERALS.addAll(BOXES.values());
        WITH_LITERALS.add(String.class);
    }

    private Types() {}

    /** Null for the name of any but a primitive type. */
    static Class<?> boxOf(String name) {
        return BOXES.get(name);
    }

    static Class<?> boxed(Class<?> type) {
        return type.isPrimitive() && type != void.class ? BOXES.get(type.getName()) : type;
    }

    static boolean isLiteral(Object value) {
        return value == null || hasLiterals(value.getClass());
    }

    static boolean hasLiterals(Class<?> type) {
        return WITH_LITERALS.contains(type) || (type.isPrimitive() && type != void.class);
    }

    static boolean isOfTheJdk(Class<?> type) {
        return type.getName().startsWith("java.") || type.getName().startsWith("javax.");
    }

    /** Whether source in any package can name it. */
    static boolean isPublic(Class<?> type) {
        if (type.isArray()) {
            return isPublic(type.getComponentType());
        }
        boolean isInternal = type.getName().startsWith("sun.") || type.getName().startsWith("jdk.");
        Class<?> outer = type.getEnclosingClass();
        return Modifier.isPublic(type.getModifiers()) && !isInternal && (outer == null || isPublic(outer));
    }

    /** Whether source in its own package can. */
    static boolean hasName(Class<?> type) {
        if (type.isArray()) {
            return hasName(type.getComponentType());
        }
        if (Modifier.isPrivate(type.getModifiers()) || type.getCanonicalName() == null || type.isSynthetic()) {
            return false;
        }
        return type.getEnclosingClass() == null || hasName(type.getEnclosingClass());
    }

    /** The type itself, or its nearest public superclass. */
    static Class<?> publicFormOf(Class<?> type) {
        if (isPublic(type)) {
            return type;
        }
        return type.getSuperclass() == null ? Object.class : publicFormOf(type.getSuperclass());
    }

    static String packageOf(Class<?> type) {
        return type.isArray() ? packageOf(type.getComponentType()) : packageOf(type.getName());
    }

    static String packageOf(String className) {
        return className.substring(0, Math.max(0, className.lastIndexOf('.')));
    }

    /** The class of that name in another version of the project. */
    static Class<?> in(ClassLoader loader, Class<?> type) throws ClassNotFoundException {
        return type.getClassLoader() == null ? type : Class.forName(type.getName(), false, loader);
    }
}
