package shapes;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class SquareTest {
    @Test
    public void firstArea() {
        assertEquals(9, new Square(Sizes.SMALL).area());
    }

    @Test
    public void secondArea() {
        assertEquals(16, new Square(4).area());
    }

    @Test
    public void thirdDivides() {
        assertEquals(1, 1 / (new Square(1).area() - 2) + 2);
    }
}
