import static org.junit.Assert.*;

/** Reads a file that lies among the sources. */
public class ResourceTest {
    @org.junit.Test
    public void holds() throws Exception {
        assertEquals("green", new java.util.Scanner(getClass().getResourceAsStream("/colour.txt")).next());
    }
}
