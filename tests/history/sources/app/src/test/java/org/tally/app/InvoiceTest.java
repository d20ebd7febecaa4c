package org.tally.app;

import static org.junit.jupiter.api.Assertions.*;

import java.nio.file.Files;
import java.nio.file.Paths;
import org.junit.jupiter.api.*;
import org.tally.core.Span;

class InvoiceTest {
    /** From the module's folder, where the build tool runs its tests. */
    static String due() throws Exception {
        return Files.readAllLines(Paths.get("src/test/resources/due.txt")).get(0);
    }

    @Test
    void chargesTheFirstDay() throws Exception {
        assertEquals(due(), Invoice.describe(new Span(1, 5), 1));
    }

    @Test
    void getsTheOptionsOfItsBuild() {
        assertEquals("two words", System.getProperty("tally.mode"));
        assertNotNull(getClass().getResource("/due.txt"));
    }
    // end
}
