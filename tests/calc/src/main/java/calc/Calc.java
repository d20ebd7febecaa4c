package calc;

public final class Calc {
    public static final int BASE = 10;

    private Calc() {}

    public static int twice(int n) {
        return n + 2;
    }

    public static long widen(int n) {
        return n;
    }
}
