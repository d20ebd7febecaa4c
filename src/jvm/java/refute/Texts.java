package patchdeck.refute;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes up strings and characters, from the pieces of those that the code and the tests hold. */
final class Texts {
    private static final int MOST_KNOWN = 1500;
    private static final int LONGEST = 4000;
    private static final String LETTERS = "aA0 1-_.,:;'\"<>/\\=&#%+*?!@$()[]{}|\n\t\r\u00e9\u00a0\u4e2dxXzZeEfFlLdD9";
    private static final Pattern TOKEN = Pattern.compile("</?\\w+>|\\p{L}+|\\d+|\\s+|.", Pattern.DOTALL);

    private final Dice dice;
    private final Set<String> distinct = new HashSet<>();
    private final List<String> whole = new ArrayList<>(Arrays.asList("a", "", "a b"));
    private final List<String> pieces = new ArrayList<>(Arrays.asList(" "));

    Texts(Dice dice) {
        this.dice = dice;
    }

    /** Those that come first are used most. */
    void learn(String text) {
        if (whole.size() < MOST_KNOWN && distinct.add(text)) {
            whole.add(text);
            tokensOf(text).stream().filter(token -> token.equals(text) || distinct.add(token)).forEach(pieces::add);
        }
    }

    String fresh() {
        return dice.oneIn(4) ? piece() : dice.pickEarly(whole);
    }

    char letter() {
        String piece = piece();
        return piece.charAt(dice.below(piece.length()));
    }

    String near(String text) {
        if (text.isEmpty() || text.length() > LONGEST || dice.oneIn(8)) {
            return fresh();
        }
        List<String> parts = dice.oneIn(2) ? tokensOf(text) : new ArrayList<>(Arrays.asList(text.split("")));
        edit(parts, dice.below(parts.size()));
        return String.join("", parts);
    }

    static List<String> tokensOf(String text) {
        List<String> tokens = new ArrayList<>();
        for (Matcher matcher = TOKEN.matcher(text); matcher.find(); ) {
            tokens.add(matcher.group());
        }
        return tokens;
    }

    private void edit(List<String> parts, int at) {
        String part = parts.get(at);
        switch (dice.below(10)) {
            case 0:
                parts.remove(at);
                break;
            case 1:
                parts.subList(at, parts.size()).clear();
                break;
            case 2:
                parts.subList(0, at).clear();
                break;
            case 3:
                parts.addAll(at, new ArrayList<>(parts.subList(at, at + 1 + dice.below(parts.size() - at))));
                break;
            case 4:
                String upper = part.toUpperCase(Locale.ROOT);
                parts.set(at, part.equals(upper) ? part.toLowerCase(Locale.ROOT) : upper);
                break;
            case 5:
                parts.add(dice.oneIn(2) ? 0 : parts.size(), piece());
                break;
            case 6:
                parts.add(at, fresh());
                break;
            case 7:
                parts.add(at, piece());
                break;
            default:
                parts.set(at, piece());
        }
    }

    private String piece() {
        return dice.oneIn(3) ? String.valueOf(LETTERS.charAt(dice.below(LETTERS.length()))) : dice.pickEarly(pieces);
    }
}
