package shelf;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.time.LocalDate;
import org.junit.Test;

public class BookingsTest {
    private final Bookings bookings = new Bookings();

    private static LocalDate may(int day) {
        return LocalDate.of(2020, 5, day);
    }

    @Test
    public void separateLoansAreBooked() {
        assertTrue(bookings.book(new Loan(may(1), may(5))));
        assertTrue(bookings.book(new Loan(may(6), may(9))));
    }

    @Test
    public void loanInsideAnotherIsRefused() {
        bookings.book(new Loan(may(1), may(9)));
        assertFalse(bookings.book(new Loan(may(3), may(4))));
    }

    @Test
    public void bookIsFreeBeforeItsLoan() {
        bookings.book(new Loan(may(4), may(9)));
        assertEquals(may(2), bookings.nextFreeDay(may(2)));
    }

    @Test
    public void lastDayOfALoanIsTaken() {
        bookings.book(new Loan(may(1), may(5)));
        assertFalse("booked twice on 5 May", bookings.book(new Loan(may(5), may(8))));
    }

    @Test
    public void bookIsFreeOnTheDayAfterItsLoan() {
        bookings.book(new Loan(may(1), may(5)));
        assertEquals(may(6), bookings.nextFreeDay(may(3)));
    }
}
