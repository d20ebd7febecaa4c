package patchdeck;

import java.util.List;

/** Watches tests run. Its implementation needs a bytecode library, and so is loaded apart. */
public interface Tracer {
    /** Serves a request that the server itself does not know. */
    void handle(String command, List<String> fields, Project project, Tests tests, Wire wire) throws Exception;

    /** The bytes to load in place of one of the project's main or test classes. */
    byte[] transform(String className, byte[] bytes, boolean isTest);

    /** Hears each event of a test run before it is sent: class, start, fail and end. */
    void observe(String[] event);
}
