package shelf;

import java.util.Locale;

/** How titles are put in order. */
public final class Titles {
    private static final String[] ARTICLES = {"the", "an", "a"};

    private Titles() {}

    /** The title in lower case, without a leading article. */
    public static String sortKey(String title) {
        String key = title.trim().toLowerCase(Locale.ROOT);
        for (String article : ARTICLES) {
            if (key.startsWith(article + " ")) {
                return key.substring(article.length()).trim();
            }
        }
        return key;
    }
}
