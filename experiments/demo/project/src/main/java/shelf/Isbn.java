package shelf;

/** Thirteen-digit International Standard Book Numbers. */
public final class Isbn {
    private Isbn() {}

    /** The text without its hyphens and spaces. */
    public static String normalize(String text) {
        return text.replace("-", "").replace(" ", "");
    }

    /** The digit, from 0 to 9, that completes the first twelve. */
    public static int checkDigit(String digits) {
        int sum = 0;
        for (int i = 0; i < 12; i++) {
            int weight = i % 2 == 0 ? 1 : 3;
            sum += weight * (digits.charAt(i) - '0');
        }
        return (10 - sum % 10) % 10;
    }

    /** Whether the text is thirteen digits, of which the last is the check digit. */
    public static boolean isValid(String text) {
        String digits = normalize(text);
        if (!digits.matches("[0-9]{13}")) {
            return false;
        }
        return checkDigit(digits) == digits.charAt(12) - '0';
    }
}
