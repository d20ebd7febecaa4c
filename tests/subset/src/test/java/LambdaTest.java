import static org.junit.Assert.*;

/** Runs a method that has no name in the source. */
public class LambdaTest {
    @org.junit.Test
    public void holds() throws Exception {
        assertEquals(5, Table.later().getAsInt());
    }
}
