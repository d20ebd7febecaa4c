import static org.junit.Assert.*;

/** Uses no class of the project. */
public class ELocaleTest {
    @org.junit.Test
    public void holds() throws Exception {
        assertEquals(java.util.Locale.US, java.util.Locale.getDefault());
    }
}
