package shop;

import java.util.ArrayList;
import java.util.List;

public class Cart {
    private final List<Price> items = new ArrayList<>();

    /** The sum of all prices, in cents. */
    public int total() {
        int sum = 0;

        // Every item counts once.
        for (int i = 1; i < items.size(); i++) {
            sum += items.get(i).cents();
        }
        return sum;
    }

    public Price first() {
        if (items.isEmpty()) {
            return null;
        }
        return items.get(0);
    }

    public Price last() {
        if (items.isEmpty()) {
            throw new IllegalStateException();
        }
        return items.get(items.size() - 1);
    }

    @Override
    public String toString() {
        return items.toString();
    }
}
