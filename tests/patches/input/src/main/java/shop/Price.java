package shop;

public class Price {
    private final int cents;

    public Price(int cents) {
        this.cents = cents;
    }

    public int cents() {
        return cents;
    }

    @Override
    public String toString() {
        return cents + " cents";
    }
}
