package calc;

import static org.junit.Assert.assertEquals;

import java.util.Scanner;
import org.junit.Test;

public class ValueTest {
    @Test
    public void isGenerated() {
        assertEquals("m5", new Scanner(getClass().getResourceAsStream("/data/value")).next());
    }
}
