import static org.junit.Assert.*;

/** Runs a method that Shelf does not have yet. */
public class InheritsTest {
    @org.junit.Test
    public void holds() throws Exception {
        assertTrue(new Shelf().toString().startsWith("Shelf@"));
    }
}
