package shelf;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Titles in the order in which they stand on the shelf. */
public final class Catalog {
    private final List<String> titles = new ArrayList<>();

    /** Adds a title behind all that sort before it, or equal to it. */
    public void add(String title) {
        String key = Titles.sortKey(title);
        int place = titles.size();
        while (place > 0 && keyAt(place - 1).compareTo(key) > 0) {
            place--;
        }
        titles.add(place, title);
    }

    /** The title's place on the shelf, or -1 if it is not there. */
    public int indexOf(String title) {
        String key = Titles.sortKey(title);
        int low = 0;
        int high = titles.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order = keyAt(middle).compareTo(key);
            if (order == 0) {
                return middle;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return -1;
    }

    public List<String> titles() {
        return Collections.unmodifiableList(titles);
    }

    private String keyAt(int place) {
        return Titles.sortKey(titles.get(place));
    }
}
