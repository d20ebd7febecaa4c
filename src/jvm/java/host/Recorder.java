package patchdeck;

/**
 * Tells which parts of the project a run has used, and which a patch has changed. A part is a class or the body of a
 * method. It needs a bytecode library, and so is loaded apart.
 */
public interface Recorder extends Instrumenter {
    /** Sends the parts that were used since the last call. */
    void reportFootprint();

    void reportChanges(Rebuild rebuild);
}
