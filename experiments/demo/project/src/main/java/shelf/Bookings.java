package shelf;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The loans of one copy of a book. */
public final class Bookings {
    private final List<Loan> loans = new ArrayList<>();

    /** Books the loan, unless it overlaps another. */
    public boolean book(Loan loan) {
        if (loans.stream().anyMatch(loan::overlaps)) {
            return false;
        }
        loans.add(loan);
        loans.sort(Comparator.comparing(Loan::last));
        return true;
    }

    /** The first day, from the given one on, on which the book is on its shelf. */
    public LocalDate nextFreeDay(LocalDate from) {
        LocalDate day = from;
        for (Loan loan : loans) {
            if (loan.covers(day)) {
                day = loan.last().plusDays(1);
            }
        }
        return day;
    }
}
