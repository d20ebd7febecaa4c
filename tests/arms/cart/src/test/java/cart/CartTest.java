package cart;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class CartTest {
    @Test
    public void nothingCostsNothing() {
        assertEquals(0, Cart.total(0));
    }

    @Test
    public void manyItemsTravelFree() {
        assertEquals(60, Cart.total(6));
    }
}
