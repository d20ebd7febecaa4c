package shop;
import java.util.Objects;

public class Price {
    private final int cents;
    private static final int LEAST = 0;

    public Price(int cents) {
        this.cents = clamp(cents);
    }

    public int cents() {
        return cents;
    }

    @Override
    public String toString() {
        return cents + " cents";
    }

    private static int clamp(int cents) {
        return Objects.requireNonNull(Math.max(LEAST, cents));
    }
}
