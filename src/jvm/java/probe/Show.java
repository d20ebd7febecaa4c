package patchdeck.probe;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.regex.Pattern;

/** Short text for a value. It calls no toString of the project's, which could fail, hang or change state. */
final class Show {
    private static final int TEXT = 100;
    private static final int INNER_TEXT = 40;
    private static final int ITEMS = 8;
    private static final int FIELDS = 6;
    private static final int LENGTH = 180;
    /** A collection with no order of its own is sorted, up to this size. */
    private static final int SORTED_ITEMS = 64;
    private static final Pattern ORDERED = Pattern.compile(".*(List|Linked|Tree|Sorted|Deque|Vector|Stack|Enum).*");

    private Show() {}

    static String value(Object value) {
        try {
            String shown = show(value, 0);
            return shown.length() <= LENGTH ? shown : shown.substring(0, LENGTH) + "...";
        } catch (RuntimeException | LinkageError | StackOverflowError unreadable) {
            return "?";
        }
    }

    static Object field(Object owner, String name, Object otherwise) {
        try {
            for (Field field : fields(owner.getClass())) {
                if (field.getName().equals(name)) {
                    return read(field, owner);
                }
            }
            return otherwise;
        } catch (RuntimeException | LinkageError unreadable) {
            return otherwise;
        }
    }

    private static String show(Object value, int level) {
        if (value == null) {
            return "null";
        }
        Class<?> type = value.getClass();
        if (value instanceof Enum) {
            return ((Enum<?>) value).name();
        } else if (value instanceof char[]) {
            char[] chars = (char[]) value;
            return "char[" + chars.length + "]" + quoted(new String(chars).replaceAll("\0+$", ""), '"', level);
        } else if (type.isArray()) {
            List<Object> start = new ArrayList<>();
            for (int i = 0; i < Math.min(ITEMS, Array.getLength(value)); i++) {
                start.add(Array.get(value, i));
            }
            return items(start.iterator(), Array.getLength(value), true, level);
        }
        return isJdk(type) ? jdkValue(value, level) : object(value, level);
    }

    private static String jdkValue(Object value, int level) {
        String type = value.getClass().getName();
        if (value instanceof CharSequence) {
            return quoted((CharSequence) value, '"', level);
        } else if (value instanceof Character) {
            return quoted(value.toString(), '\'', level);
        } else if (value instanceof Number || value instanceof Boolean || value instanceof Locale
                || value instanceof java.nio.charset.Charset || value instanceof Pattern || type.startsWith("java.time.")) {
            return value.toString();
        } else if (value instanceof Class) {
            return name((Class<?>) value) + ".class";
        } else if (value instanceof Date) {
            long time = ((Date) value).getTime();
            return "Date(" + (Math.abs(time - System.currentTimeMillis()) < 86_400_000 ? "today" : time) + ")";
        } else if (value instanceof TimeZone) {
            return ((TimeZone) value).getID();
        } else if (value instanceof java.io.File) {
            // Its folder may be this machine's.
            return "File(" + quoted(((java.io.File) value).getName(), '"', level) + ")";
        } else if (value instanceof Iterator) {
            return "Iterator";
        } else if (value instanceof Collection || value instanceof Map) {
            Collection<?> all = value instanceof Map ? ((Map<?, ?>) value).entrySet() : (Collection<?>) value;
            return items(all.iterator(), all.size(), ORDERED.matcher(type).matches(), level);
        } else if (value instanceof Map.Entry) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
            return show(entry.getKey(), level) + ": " + show(entry.getValue(), level);
        }
        return name(value.getClass());
    }

    private static String items(Iterator<?> all, int size, boolean ordered, int level) {
        if (size > 0 && (level > 1 || (!ordered && size > SORTED_ITEMS))) {
            return "[" + size + (size == 1 ? " item]" : " items]");
        }
        List<String> shown = new ArrayList<>();
        while (all.hasNext() && shown.size() < (ordered ? ITEMS : SORTED_ITEMS)) {
            shown.add(show(all.next(), level + 1));
        }
        if (!ordered) {
            Collections.sort(shown);
        }
        return "[" + String.join(", ", shown.subList(0, Math.min(ITEMS, shown.size())))
                + (size > ITEMS ? ", ... " + size + " in all]" : "]");
    }

    /** Inside another value, an object shows only its first plain fields. */
    private static String object(Object value, int level) {
        List<String> shown = new ArrayList<>();
        List<Field> fields = fields(value.getClass());
        for (Field field : fields) {
            Object held = read(field, value);
            boolean isPlain = held instanceof String || held instanceof Number || held instanceof Enum;
            if (level == 0 ? shown.size() < FIELDS : level == 1 && isPlain && shown.size() < 2) {
                shown.add(field.getName() + "=" + show(held, level + 1));
            }
        }
        String more = shown.size() < fields.size() ? ", ..." : "";
        return name(value.getClass()) + (shown.isEmpty() ? "" : "{" + String.join(", ", shown) + more + "}");
    }

    /** The instance fields that the project declares, a subclass's first. */
    private static List<Field> fields(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> owner = type; !isJdk(owner); owner = owner.getSuperclass()) {
            fields.addAll(Arrays.asList(owner.getDeclaredFields()));
        }
        fields.removeIf(field -> field.isSynthetic() || Modifier.isStatic(field.getModifiers()));
        // A cached identity hash would make the whole object vary from run to run.
        fields.removeIf(field -> field.getName().equals("hashCode"));
        return fields;
    }

    private static Object read(Field field, Object owner) {
        try {
            field.setAccessible(true);
            return field.get(owner);
        } catch (IllegalAccessException refused) {
            throw new IllegalStateException(refused);
        }
    }

    private static boolean isJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getName().startsWith("java.")
                || java.lang.reflect.Proxy.isProxyClass(type);
    }

    /** Without the package, or the numbers that the JVM gives to generated classes. */
    private static String name(Class<?> type) {
        if (type.isArray()) {
            return name(type.getComponentType()) + "[]";
        }
        String name = type.getName().replaceAll("(\\$\\$Lambda|\\$Proxy|\\$\\$Enhancer|\\$MockitoMock).*", "$1");
        // A named inner class goes without its outer ones, which would take the room of the values.
        return name.substring(name.lastIndexOf('.') + 1).replaceFirst("^.*\\w\\$(?=[A-Z]\\w*$)", "");
    }

    /** A long text keeps both its ends. */
    private static String quoted(CharSequence text, char quote, int level) {
        int limit = level == 0 ? TEXT : INNER_TEXT;
        int length = text.length();
        if (length <= limit) {
            return quote + escaped(text, quote) + quote;
        }
        return quote + escaped(text.subSequence(0, limit / 2), quote) + "..."
                + escaped(text.subSequence(length - limit / 2, length), quote) + quote + "(" + length + " chars)";
    }

    private static String escaped(CharSequence text, char quote) {
        StringBuilder escaped = new StringBuilder();
        text.chars().forEach(c -> {
            int special = ("\n\r\t\\" + quote).indexOf(c);
            if (special >= 0) {
                escaped.append('\\').append(("nrt\\" + quote).charAt(special));
            } else if ((c >= ' ' && c <= '~') || Character.isLetter(c)) {
                escaped.append((char) c);
            } else {
                escaped.append(String.format("\\u%04x", c));
            }
        });
        return escaped.toString();
    }
}
