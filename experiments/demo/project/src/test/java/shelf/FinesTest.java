package shelf;

import junit.framework.TestCase;

public class FinesTest extends TestCase {
    public void testDaysOfGraceAreFree() {
        assertEquals(0, Fines.cents(0, 1500));
        assertEquals(0, Fines.cents(2, 1500));
    }

    public void testFirstWeekCostsTheEarlyRate() {
        assertEquals(60, Fines.cents(3, 1500));
        assertEquals(140, Fines.cents(7, 1500));
    }

    public void testLateRateStartsAfterAWeek() {
        assertEquals(290, Fines.cents(10, 1500));
    }

    public void testFineNeverExceedsThePrice() {
        assertEquals(199, Fines.cents(12, 199));
    }
}
