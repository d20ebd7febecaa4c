package shelf;

/** What a reader owes for a late book. */
public final class Fines {
    private static final int GRACE_DAYS = 2;
    private static final int WEEK = 7;
    private static final int EARLY_RATE = 20;
    private static final int LATE_RATE = 50;

    private Fines() {}

    /**
     * The fine in cents. Nothing is due within the days of grace. After them, each day of the first
     * week costs the early rate and each further day the late rate, up to the price of the book.
     */
    public static int cents(int daysLate, int price) {
        if (daysLate <= GRACE_DAYS) {
            return 0;
        }
        int fine = daysLate * EARLY_RATE;
        if (daysLate > WEEK) {
            fine = WEEK * EARLY_RATE + (daysLate - WEEK) * LATE_RATE;
        }
        return Math.min(fine, price);
    }
}
