package shelf;

import java.time.LocalDate;

/** The days on which a book is away, the first and the last included. */
public final class Loan {
    private final LocalDate first;
    private final LocalDate last;

    public Loan(LocalDate first, LocalDate last) {
        if (last.isBefore(first)) {
            throw new IllegalArgumentException("a loan cannot end before it starts");
        }
        this.first = first;
        this.last = last;
    }

    public LocalDate last() {
        return last;
    }

    /** Whether the book is away on that day. */
    public boolean covers(LocalDate day) {
        return !day.isBefore(first) && !day.isAfter(last);
    }

    /** Whether the two loans have a day in common. */
    public boolean overlaps(Loan other) {
        return covers(other.first) || other.covers(first);
    }
}
