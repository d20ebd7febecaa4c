package traps;

import java.io.StringWriter;

public class Till extends StringWriter {
    // More members go here.
}
