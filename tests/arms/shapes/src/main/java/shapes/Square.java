package shapes;

import java.util.Locale;

public class Square extends Shape {
    private final int side;

    public Square(int side) {
        this.side = Checks.positive(side);
    }

    @Override
    public int area() {
        // The side, squared.
        return side + side;
    }

    public String describe(Locale locale) {
        return String.format(locale, "a square of %d", side);
    }
}
