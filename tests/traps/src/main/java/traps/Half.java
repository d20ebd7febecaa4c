package traps;

/** The class with the bug. */
public class Half {
    public static int of(int n) throws Exception {
        return n;
    }
}
