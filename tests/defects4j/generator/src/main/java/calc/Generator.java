package calc;

import java.nio.file.Files;
import java.nio.file.Paths;

/** The build of Calc-3 runs this, as Time's runs its zone compiler. */
public final class Generator {
    private Generator() {}

    public static void main(String[] arguments) throws Exception {
        Files.write(Paths.get(arguments[0], "value"), (System.getProperty("unit").trim() + value()).getBytes());
    }

    static int value() {
        return 5;
    }
}
