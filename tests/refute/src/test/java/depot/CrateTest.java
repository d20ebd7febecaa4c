package depot;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class CrateTest {
    @Test
    public void begunUnitsCount() {
        Crate crate = new Crate();
        crate.add("books", 12);
        crate.add("tools", 3);
        assertEquals(7, crate.postage());
        crate.slack();
        crate.allLabels().iterator().next();
    }
}
