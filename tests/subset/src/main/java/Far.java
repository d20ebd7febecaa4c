public class Far {
    public static int away() {
        return 7;
    }

    public static String word() {
        return "open";
    }
}
