package shapes;

public final class Sizes {
    public static final int SMALL = 3;
    public static final int HUGE = 300;
}
