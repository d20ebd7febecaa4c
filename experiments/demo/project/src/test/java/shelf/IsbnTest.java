package shelf;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class IsbnTest {
    @Test
    public void hyphensAndSpacesAreIgnored() {
        assertEquals("9780000000019", Isbn.normalize("978-0 00-000001-9"));
    }

    @Test
    public void validNumberIsAccepted() {
        assertTrue(Isbn.isValid("978-0-00-000001-9"));
    }

    @Test
    public void wrongCheckDigitIsRefused() {
        assertFalse(Isbn.isValid("978-0-00-000001-8"));
    }

    @Test
    public void shortNumberIsRefused() {
        assertFalse(Isbn.isValid("978-0-00"));
    }

    @Test
    public void checkDigitMayBeZero() {
        assertEquals(0, Isbn.checkDigit("978000000004"));
        assertTrue(Isbn.isValid("978-0-00-000004-0"));
    }
}
