import static org.junit.Assert.*;

/** Leaves a file for the next class, and checks nothing of it. */
public class BWritesTest {
    @org.junit.Test
    public void holds() throws Exception {
        Core.save();
        assertTrue(new java.io.File("note").exists());
    }
}
