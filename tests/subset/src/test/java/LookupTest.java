/** Asks for a class that is not there. */
public class LookupTest {
    @org.junit.Test(expected = ClassNotFoundException.class)
    public void holds() throws Exception {
        Class.forName("Plugin");
    }
}
