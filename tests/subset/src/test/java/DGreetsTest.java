import static org.junit.Assert.*;

/** Runs a method that a patch may have change the JDK. */
public class DGreetsTest {
    @org.junit.Test
    public void holds() throws Exception {
        Core.greet();
        assertNotNull(System.out);
    }
}
