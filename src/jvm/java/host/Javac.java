package patchdeck;

import javax.tools.ToolProvider;

/** Runs the javac command on each argument file in turn, which spares a JVM's start for each. */
public final class Javac {
    private Javac() {}

    public static void main(String[] argumentFiles) {
        for (String file : argumentFiles) {
            int code = ToolProvider.getSystemJavaCompiler().run(null, null, null, "@" + file);
            if (code != 0) {
                System.exit(code);
            }
        }
    }
}
