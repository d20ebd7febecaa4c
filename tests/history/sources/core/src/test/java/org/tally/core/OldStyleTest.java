package org.tally.core;

public class OldStyleTest {
    @org.junit.Test
    public void holdsTheFirstDay() {
        org.junit.Assert.assertTrue(new Span(1, 5).holds(1));
    }
}
