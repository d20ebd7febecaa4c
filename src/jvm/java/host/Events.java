package patchdeck;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * All that the JVM tells patchdeck: one JSON object a line, on standard output. {@code jvm/event.rs} is the other
 * end. Each line starts with a mark that patchdeck chose, so that nothing a test prints is taken for an event.
 */
public final class Events {
    /** A longer text loses its middle. */
    private static final int TEXT_LIMIT = 160_000;

    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private String mark = "";

    void setMark(String mark) {
        this.mark = mark;
    }

    void done() {
        new Line("done").send();
    }

    void error(String trace) {
        new Line("error").with("trace", trace).send();
    }

    public void exit() {
        new Line("exit").send();
    }

    void risk(Risk risk) {
        if (risk != Risk.NONE) {
            new Line(risk == Risk.SPOILED ? "spoiled" : "suspect").send();
        }
    }

    void log(String text) {
        new Line("log").with("text", text).send();
    }

    void compiled(boolean passed, boolean risky, String bytecodeHash) {
        new Line("compiled").with("passed", passed).with("risky", risky).with("bytecode_hash", bytecodeHash).send();
    }

    void started(String name, String test) {
        new Line("started").with("name", name).with("test", test).send();
    }

    void skipped(String test) {
        new Line("skipped").with("test", test).send();
    }

    void failed(String test, String trace) {
        new Line("failed").with("test", test).with("trace", trace).send();
    }

    void ended() {
        new Line("ended").send();
    }

    /** @param leftovers as {@link Leftovers#since} gives them; null where they cannot be seen */
    void classEnded(String name, String leftovers) {
        new Line("class_ended").with("class", name).with("leftovers", leftovers).send();
    }

    public void footprint(Collection<Integer> parts) {
        new Line("footprint").with("parts", parts).send();
    }

    /** @param parts null where anything may have changed */
    public void changed(Collection<Integer> parts) {
        new Line("changed").with("parts", parts).send();
    }

    /** @param lines each a line that ran, and the step in which it first did */
    public void method(String file, int depth, int lastStep, long lastTick, List<List<Integer>> lines) {
        new Line("method").with("file", file).with("depth", depth).with("last_step", lastStep)
                .with("last_tick", lastTick).with("lines", lines).send();
    }

    /** @param fields as {@code CallValues} in {@code jvm/event.rs} names them */
    public void call(Map<String, Object> fields) {
        Line line = new Line("call");
        fields.forEach(line::with);
        line.send();
    }

    public void traced(boolean failed, int steps) {
        new Line("traced").with("failed", failed).with("steps", steps).send();
    }

    void names(Collection<String> names) {
        new Line("names").with("names", names).send();
    }

    public void reaches(String testClass) {
        new Line("reaches").with("class", testClass).send();
    }

    public void hits(String lines) {
        new Line("hits").with("lines", lines).send();
    }

    /** @param reaching how many of the inputs ran a method in which the patch and the fix differ */
    public void tried(int inputs, int reaching, double seconds) {
        new Line("tried").with("inputs", inputs).with("reaching", reaching).with("seconds", seconds).send();
    }

    public void counterexample(String test, String source, List<String> call, String fix, String patch, boolean buggyPasses) {
        new Line("counterexample").with("test", test).with("source", source).with("call", call)
                .with("fix", fix).with("patch", patch).with("buggy_passes", buggyPasses).send();
    }

    private synchronized void write(String line) {
        try {
            out.write((mark + line + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException gone) {
            Runtime.getRuntime().halt(1);
        }
    }

    private static String json(Object value) {
        if (value instanceof String) {
            return quoted(shortened((String) value));
        }
        if (value instanceof Collection) {
            return ((Collection<?>) value).stream().map(Events::json).collect(Collectors.joining(",", "[", "]"));
        }
        return String.valueOf(value);
    }

    private static String shortened(String text) {
        if (text.length() <= TEXT_LIMIT) {
            return text;
        }
        return text.substring(0, TEXT_LIMIT / 2) + "..." + text.substring(text.length() - TEXT_LIMIT / 2);
    }

    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c == '"' || c == '\\') {
                quoted.append('\\').append(c);
            } else if (c < ' ') {
                quoted.append(c < 16 ? "\\u000" : "\\u001").append(Character.forDigit(c % 16, 16));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }

    private final class Line {
        private final StringBuilder text = new StringBuilder();

        Line(String event) {
            text.append("{\"event\":").append(quoted(event));
        }

        Line with(String name, Object value) {
            text.append(',').append(quoted(name)).append(':').append(json(value));
            return this;
        }

        void send() {
            write(text.append('}').toString());
        }
    }
}
