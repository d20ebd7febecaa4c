import static org.junit.Assert.*;

/** javac copies the value here, so neither Derived nor Limits is ever loaded. */
public class ConstantTest {
    @org.junit.Test
    public void holds() throws Exception {
        assertEquals(6, Derived.TWICE);
    }
}
