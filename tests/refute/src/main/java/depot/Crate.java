package depot;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

public class Crate {
    private final List<Integer> weights = new ArrayList<Integer>();
    private final Set<String> labels = new HashSet<String>();
    private int total;
    private long lastUse;

    public void add(String label, int weight) {
        if (weight < 0 || weight > 1000) {
            throw new IllegalArgumentException("no such weight");
        }
        weights.add(weight);
        labels.add(label);
        total += weight;
        // More of add goes here.
    }

    /** The price of sending it: 5, and 1 for each 10 units that are begun. */
    public int postage() {
        return 5 + total / 10;
    }

    public int getCount() {
        return weights.size();
    }

    public double getMeanWeight() {
        return weights.isEmpty() ? 0 : (double) total / weights.size();
    }

    public String getLabels() {
        return labels.toString();
    }

    public Set<String> allLabels() {
        return labels;
    }

    public long getLastUse() {
        return lastUse;
    }

    public Object getSeal() {
        return new Object().toString();
    }

    public char initial(String name) {
        return name.charAt(0);
    }

    int slack() {
        return 0;
    }
}
