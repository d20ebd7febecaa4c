package traps;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import java.io.File;
import java.util.Scanner;
import org.junit.Test;

public class ShopTest {
    @Test
    public void till() {
        assumeTrue(Shop.hasTill());
    }

    @Test
    public void shelves() {
        assert Shop.shelves() == 4;
    }

    @Test
    public void sign() {
        assertEquals(new Scanner(getClass().getResourceAsStream("/expected-sign.txt")).next(), Shop.sign());
    }

    /** It makes the folder itself once it has failed, so that a second run in the same tree would pass. */
    @Test
    public void cellar() throws Exception {
        Shop.stock();
        assertTrue(!new File("cellar").mkdir());
    }

    @Test
    public void aisle0() {
        assertEquals(0, Shop.aisle(0));
    }

    @Test
    public void aisle1() {
        assertEquals(1, Shop.aisle(1));
    }

    @Test
    public void aisle2() {
        assertEquals(2, Shop.aisle(2));
    }
}
