import static org.junit.Assert.*;

/** Uses no class of the project. */
public class GLevelTest {
    @org.junit.Test
    public void holds() throws Exception {
        assertEquals(java.util.logging.Level.WARNING, java.util.logging.Logger.getGlobal().getLevel());
    }
}
