package traps;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** The case `caviar` fails whatever the patch. */
@RunWith(Parameterized.class)
public class PriceTest {
    @Parameterized.Parameter
    public String good;

    @Parameterized.Parameters(name = "{0}")
    public static Iterable<String> goods() {
        return Shop.goods();
    }

    @Test
    public void three() {
        assertEquals(3, Shop.price(good));
    }
}
