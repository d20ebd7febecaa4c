import static org.junit.Assert.*;

/** Reads a class as a resource. */
public class ReadsBytesTest {
    @org.junit.Test
    public void holds() throws Exception {
        java.io.InputStream bytes = getClass().getResourceAsStream("/Far.class");
        assertNotNull(new java.util.Scanner(bytes, "ISO-8859-1").findWithinHorizon("open", 0));
    }
}
