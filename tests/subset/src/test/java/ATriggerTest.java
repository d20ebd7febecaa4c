import static org.junit.Assert.*;

/** The trigger. The classes run in the order of their names. */
public class ATriggerTest {
    @org.junit.Test
    public void holds() throws Exception {
        assertEquals(4, Core.half(8));
    }
}
