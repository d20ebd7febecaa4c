package patchdeck;

/** Puts probes into the classes that a test loads. */
public interface Instrumenter {
    /** The bytes to load in place of one of the project's main or test classes. */
    byte[] transform(String className, byte[] bytes, boolean isTest);

    /** Hears of each file that is looked for on the classpath. */
    default void askedForResource(String name) {}
}
