package traps;

import java.io.IOException;

/** It depends on members of Till that it never spells. */
public class Clerk {
    interface Counted {
        default int total() {
            return 0;
        }
    }

    static int work() {
        try (Till till = new Till()) {
            return till.hashCode();
        } catch (IOException unclosed) {
            return 0;
        }
    }
}
