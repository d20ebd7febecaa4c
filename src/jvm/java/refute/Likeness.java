package patchdeck.refute;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SortedSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says whether two outcomes differ in a way that a caller may rely on. Where in doubt, they do not. */
final class Likeness {
    /** Two right ways to compute a number agree this far. */
    private static final double RELATIVE_TOLERANCE = 1e-5;
    private static final double ABSOLUTE_TOLERANCE = 1e-6;
    private static final int STRIKES = 4;

    private static final Pattern IDENTITY_HASH = Pattern.compile("[\\w;]@[0-9a-f]{3,8}\\b");
    private static final Pattern DECIMAL = Pattern.compile("-?\\d+\\.\\d+(E-?\\d+)?");
    private static final List<String> GOING_THROUGH = Arrays.asList("iterator", "toArray", "toString", "keys", "elements");

    private final boolean isOrderOpen;
    private final Map<String, Integer> strikes = new HashMap<>();

    Likeness(Change change) {
        isOrderOpen = change.isOrderOpen;
    }

    static double toleranceAt(double value) {
        return Math.max(ABSOLUTE_TOLERANCE, Math.abs(value) * RELATIVE_TOLERANCE);
    }

    /** A difference in what this returns did not last. After a few of those, its values are not compared. */
    void distrust(Operation operation) {
        strikes.merge(operation.key, 1, Integer::sum);
    }

    boolean differ(Operation operation, Outcome fix, Outcome patch) {
        return patch.kind != Outcome.Kind.VOID && differInWhatShows(operation, fix, patch) && operation.isOpenToCallers();
    }

    private boolean differInWhatShows(Operation operation, Outcome fix, Outcome patch) {
        if (fix.kind == Outcome.Kind.REJECTED) {
            // Which of two errors comes first is seldom specified.
            return patch.kind != Outcome.Kind.REJECTED && !(patch.hasThrown() && isCaughtAs(fix.value, patch.value));
        }
        if (!fix.hasReturned() || !patch.hasReturned()) {
            return fix.hasReturned();
        }
        return !areAlike(fix.value, patch.value) && strikes.getOrDefault(operation.key, 0) < STRIKES;
    }

    /** Whether two lists may be the same elements in another order, for all that is promised. */
    boolean isOrderOpen() {
        return isOrderOpen;
    }

    /** Whether it goes through the elements of a set, a map or a map's values, in an order that is not promised. */
    static boolean showsOpenOrder(Operation operation, Object receiver) {
        boolean hasOrder = receiver instanceof List || receiver instanceof Queue || receiver instanceof SortedSet;
        boolean isContainer = receiver instanceof Collection || receiver instanceof Map;
        return isContainer && !hasOrder && GOING_THROUGH.contains(operation.name());
    }

    private static boolean isCaughtAs(Object expected, Object thrown) {
        String caught = Types.publicFormOf(expected.getClass()).getName();
        for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals(caught)) {
                return true;
            }
        }
        return false;
    }

    /** Two objects are alike until their methods tell them apart. */
    private boolean areAlike(Object fix, Object patch) {
        if (fix == null || patch == null) {
            return fix == patch;
        }
        if (!Types.isLiteral(fix) || fix.equals(patch)) {
            return true;
        }
        if (fix.getClass() != patch.getClass()) {
            return false;
        }
        if (fix instanceof Double || fix instanceof Float) {
            return areClose(((Number) fix).doubleValue(), ((Number) patch).doubleValue());
        }
        return fix instanceof String && readAlike((String) fix, (String) patch);
    }

    private static boolean areClose(double fix, double patch) {
        return fix == patch || (Double.isFinite(fix) && Math.abs(fix - patch) <= 2 * toleranceAt(fix));
    }

    private boolean readAlike(String fix, String patch) {
        if (IDENTITY_HASH.matcher(fix).find() || (isOrderOpen && Arrays.equals(sorted(fix), sorted(patch)))) {
            return true;
        }
        Matcher ofFix = DECIMAL.matcher(fix);
        Matcher ofPatch = DECIMAL.matcher(patch);
        while (ofFix.find() && ofPatch.find()) {
            if (!areClose(Double.parseDouble(ofFix.group()), Double.parseDouble(ofPatch.group()))) {
                return false;
            }
        }
        return ofFix.replaceAll("0.0").equals(ofPatch.replaceAll("0.0"));
    }

    private static char[] sorted(String text) {
        char[] letters = text.toCharArray();
        Arrays.sort(letters);
        return letters;
    }
}
