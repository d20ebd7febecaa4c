package rough;

import org.junit.Test;

public class RoughTest {
    @Test
    public void spins() {
        Rough.spin(this);
    }

    @Test
    public void exits() {
        Rough.leave(0);
    }

    @Test
    public void overflows() {
        Rough.recurse(0);
    }

    @Test
    public void fillsTheHeap() {
        Rough.hoard();
    }

    @Test
    public void waits() throws InterruptedException {
        Rough.await();
    }

    @Test
    public void divides() {
        Rough.divide(7, '\n', true, new Object() {
            final int[] sizes = {1, 2};

            @Override
            public String toString() {
                throw new IllegalStateException("the tracer called toString");
            }
        });
    }

    @Test
    public void passes() {
        Rough.twice(4);
    }
}
