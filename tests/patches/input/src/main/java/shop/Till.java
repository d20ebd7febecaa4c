package shop;

class Till {
    static class Cash {
        int fee(int cents) {
            return cents / 50;
        }
    }

    static class CashCard {
        int limit;

        int fee(int cents)
        {
            return cents / 50;
        }
    }
}
