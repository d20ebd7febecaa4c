package cart;

public class Cart {
    /** What so many items cost, with their postage. */
    public static int total(int items) {
        int postage = Postage.of(items);
        return items * 10 + postage;
    }
}
