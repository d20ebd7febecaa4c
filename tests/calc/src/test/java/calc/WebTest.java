package calc;

import static org.junit.Assume.assumeTrue;

import org.junit.Test;

public class WebTest {
    @Test
    public void online() {
        Calc.twice(10);
        assumeTrue(System.getProperty("offline") == null);
    }
}
