public class Derived {
    public static final int TWICE = Limits.MOST * 2;
}
