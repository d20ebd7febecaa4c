package cart;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PostageTest {
    @Test
    public void oneItemPays() {
        assertEquals(3, Postage.of(1));
    }
}
