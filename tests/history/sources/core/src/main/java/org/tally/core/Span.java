package org.tally.core;

/** The days from one to another, both included. */
public class Span {
    private final int firstDay;
    private final int lastDay;

    public Span(int firstDay, int lastDay) {
        this.firstDay = firstDay;
        this.lastDay = lastDay;
    }

    public int countDays() {
        return lastDay - firstDay;
    }

    public boolean holds(int day) {
        return firstDay <= day && day < lastDay;
    }
    // end
}
