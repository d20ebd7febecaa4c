package patchdeck.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What is known of a traced method before it runs. */
public final class Site {
    private static volatile Site[] all = new Site[1024];
    private static int count;

    public final int id;
    /** The source file, below its source folder. */
    public final String file;
    public final String name;
    public final boolean isTest;
    /** The source line of each of its line probes. */
    public int[] lines = {};
    /** Its result, then its parameters, then its other locals; each a descriptor's first letter and a name. */
    public final List<String> variables = new ArrayList<>();
    public int parameters;
    /** The fields of its own object that it names. */
    public final Set<String> fields = new LinkedHashSet<>();

    public Site(String file, String name, boolean isTest) {
        this.file = file;
        this.name = name;
        this.isTest = isTest;
        synchronized (Site.class) {
            id = count++;
            Site[] grown = id < all.length ? all : Arrays.copyOf(all, 2 * id);
            grown[id] = this;
            all = grown;
        }
    }

    static Site of(int id) {
        return all[id];
    }
}
