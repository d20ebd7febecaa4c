package patchdeck.refute;

/** Spells values as Java source, in ASCII, so that any encoding reads them. */
final class Literals {
    private Literals() {}

    static String of(Object value) {
        if (value instanceof String) {
            return '"' + escaped((String) value, '"') + '"';
        } else if (value instanceof Character) {
            return "'" + escaped(value.toString(), '\'') + "'";
        } else if (value instanceof Byte || value instanceof Short) {
            return (value instanceof Byte ? "(byte) " : "(short) ") + value;
        }
        return value instanceof Number ? ofNumber((Number) value) : String.valueOf(value);
    }

    /** For where an object is wanted. */
    static String boxed(Object value) {
        boolean isObject = value == null || value instanceof String;
        return isObject ? of(value) : value.getClass().getSimpleName() + ".valueOf(" + of(value) + ")";
    }

    private static String ofNumber(Number number) {
        String box = number.getClass().getSimpleName();
        double real = number.doubleValue();
        if (Double.isNaN(real)) {
            return box + ".NaN";
        } else if (Double.isInfinite(real)) {
            return box + (real > 0 ? ".POSITIVE_INFINITY" : ".NEGATIVE_INFINITY");
        } else if (number.equals(Integer.MAX_VALUE) || number.equals(Long.MAX_VALUE) || number.equals(Double.MAX_VALUE)) {
            return box + ".MAX_VALUE";
        } else if (number.equals(Integer.MIN_VALUE) || number.equals(Long.MIN_VALUE)) {
            return box + ".MIN_VALUE";
        }
        return number + (number instanceof Long ? "L" : number instanceof Float ? "f" : "");
    }

    private static String escaped(String text, char quote) {
        StringBuilder escaped = new StringBuilder();
        for (char c : text.toCharArray()) {
            int named = "\n\r\t\\".indexOf(c);
            if (named >= 0 || c == quote) {
                escaped.append('\\').append(named >= 0 ? "nrt\\".charAt(named) : c);
            } else {
                escaped.append(c < ' ' || c > '~' ? String.format("\\u%04x", (int) c) : String.valueOf(c));
            }
        }
        return escaped.toString();
    }
}
