package org.tally.core;

import static org.junit.jupiter.api.Assertions.*;

import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpanTest {
    @Test
    @DisplayName("a day in the middle is inside")
    void holdsTheMiddle() {
        assertTrue(new Span(1, 5).holds(3));
    }

    @TestFactory
    Stream<DynamicTest> leavesOutFarDays() {
        return Stream.of(0, 9).map(day -> DynamicTest.dynamicTest("far", () -> assertFalse(new Span(1, 5).holds(day))));
    }

    @Test
    @Disabled
    void isSwitchedOff() {
        fail();
    }

    @Test
    void needsAnotherMachine() {
        Assumptions.assumeTrue(false);
    }
    // end
}
