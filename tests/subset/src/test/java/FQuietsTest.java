import static org.junit.Assert.*;

/** Leaves a logger's level to the next class. */
public class FQuietsTest {
    @org.junit.Test
    public void holds() throws Exception {
        Core.quiet();
        assertNotNull(java.util.logging.Logger.getGlobal().getLevel());
    }
}
