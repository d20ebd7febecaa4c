package cart;

public class Postage {
    public static int of(int items) {
        return items > 5 ? 0 : 3;
    }
}
