package calc;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;

import java.io.File;
import java.util.Locale;
import java.util.TimeZone;
import org.junit.Test;

public class CalcTest {
    /** The trigger. It first looks for anything that an earlier patch may have left. */
    @Test
    public void three() {
        assertNull("a property leaked", System.getProperty("poison"));
        assertEquals("the locale leaked", Locale.US, Locale.getDefault());
        assertEquals("the time zone leaked", "America/Los_Angeles", TimeZone.getDefault().getID());
        assertFalse("a file leaked", new File("poison").exists());
        assertFalse("a thread leaked", Thread.getAllStackTraces().keySet().toString().contains("poison"));
        assertNull("a logger's level leaked", java.util.logging.Logger.getGlobal().getLevel());
        assertEquals("scaled", 30, Scale.up(3));
        assertEquals(6, Calc.twice(3));
    }

    @Test
    public void two() {
        assertEquals(4, Calc.twice(2));
        assertEquals(5L, Calc.widen(5));
    }

    @Test(expected = ClassNotFoundException.class)
    public void theRunnersLibrariesAreOutOfSight() throws Exception {
        Class.forName("org.objectweb.asm.ClassReader");
    }
}
