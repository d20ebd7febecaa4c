import static org.junit.Assert.*;

/** Uses no class of the project. */
public class CReadsTest {
    @org.junit.Test
    public void holds() throws Exception {
        assertEquals("old", new java.util.Scanner(new java.io.File("note")).next());
    }
}
