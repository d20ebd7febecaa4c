package patchdeck;

import java.util.List;

/** Looks for a counterexample to a patch. It needs a bytecode library, and so is loaded apart. */
public interface Refuter {
    /** The JVM is of no further use afterwards. */
    void refute(List<String> fields) throws Exception;
}
