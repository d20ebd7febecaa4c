package org.tally.app;

import org.tally.core.Span;

public class Invoice {
    public static String describe(Span stay, int day) {
        String word = stay.holds(day) ? "due" : "free";
        return word;
    }
}
