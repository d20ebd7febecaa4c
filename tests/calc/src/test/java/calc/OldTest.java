package calc;

import junit.framework.TestCase;

/** JUnit 3, and not relevant. */
public class OldTest extends TestCase {
    public void testTen() {
        assertTrue(Calc.twice(10) > 10);
    }

    public void testThatFailsWhateverThePatch() {
        fail("no network");
    }
}
