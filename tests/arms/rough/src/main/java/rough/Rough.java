package rough;

import java.util.ArrayList;
import java.util.List;

/** Code that is hard to trace. */
public class Rough {
    public static int twice(int n) {
        return 2 * n;
    }

    public static void spin(Object lock) {
        while (twice(1) == 2) {
            try {
                synchronized (lock) {
                    twice(2);
                }
            } finally {
                twice(3);
            }
        }
    }

    public static void leave(int code) {
        System.exit(twice(code));
    }

    public static int recurse(int depth) {
        return recurse(depth + 1) + twice(depth);
    }

    public static void hoard() {
        List<long[]> kept = new ArrayList<>();
        while (twice(1) == 2) {
            kept.add(new long[1 << 17]);
        }
    }

    public static void await() throws InterruptedException {
        Thread.sleep(Long.MAX_VALUE);
    }

    public static int divide(long whole, char unit, boolean exact, Object tag) {
        long started = System.nanoTime();
        double half = whole / 2.0;
        int parts = twice(0);
        StringBuilder note =
                new StringBuilder(exact ? "exact" : "rounded");
        return (int) whole / parts;
    }
}
