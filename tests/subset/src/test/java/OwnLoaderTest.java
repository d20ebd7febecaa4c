import static org.junit.Assert.*;

/** Runs Far in a loader that has no probes. */
public class OwnLoaderTest {
    @org.junit.Test
    public void holds() throws Exception {
        java.net.URL[] classes = {Core.class.getProtectionDomain().getCodeSource().getLocation()};
        assertEquals(7, new java.net.URLClassLoader(classes, null).loadClass("Far").getMethod("away").invoke(null));
    }
}
