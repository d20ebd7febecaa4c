package patchdeck;

import java.util.List;

/** Watches tests run, and hears each event before it is sent. It needs a bytecode library, and so is loaded apart. */
public interface Tracer extends Instrumenter, TestListener {
    /** Serves a request that the server itself does not know. */
    void handle(String command, List<String> fields, Project project, Tests tests, Events events) throws Exception;
}
