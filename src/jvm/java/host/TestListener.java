package patchdeck;

/**
 * Hears a test class run. It is the one class of the server that JUnit's class loader sees. A test is named
 * {@code Class::method[parameters]}, or {@code Class} where the whole class is meant.
 */
public interface TestListener {
    /** @param name as JUnit prints it */
    void started(String name, String test);

    /** An assumption did not hold. */
    void skipped(String test);

    void failed(String test, String trace);

    void ended();
}
