import static org.junit.Assert.*;

/** Calls nothing, and reads a field. */
public class InitialiserTest {
    @org.junit.Test
    public void holds() throws Exception {
        assertEquals(8, Table.size);
    }
}
