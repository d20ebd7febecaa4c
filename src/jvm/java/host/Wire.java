package patchdeck;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The line to patchdeck: requests on standard input, events on standard output, one a line, with
 * tabs between fields. Events start with a mark that patchdeck chose, so that nothing a test prints
 * is taken for one.
 */
public final class Wire {
    private static final int FIELD_LIMIT = 200_000;

    private final BufferedReader in =
            new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.UTF_8));
    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private String mark = "";

    void setMark(String mark) {
        this.mark = mark;
    }

    boolean hasRequest() throws IOException {
        return in.ready();
    }

    /** The next request, or null once patchdeck is gone. */
    List<String> read() throws IOException {
        String line = in.readLine();
        if (line == null) {
            return null;
        }
        List<String> fields = new ArrayList<>();
        StringBuilder field = new StringBuilder();
        for (int i = 0; i < line.length(); i++) {
            char c = line.charAt(i);
            if (c == '\t') {
                fields.add(field.toString());
                field.setLength(0);
            } else if (c == '\\') {
                field.append("\t\n\r\\".charAt("tnr\\".indexOf(line.charAt(++i))));
            } else {
                field.append(c);
            }
        }
        fields.add(field.toString());
        return fields;
    }

    /** A field that holds a list has one item a line. */
    public static List<String> items(String field) {
        return field.isEmpty() ? new ArrayList<>() : Arrays.asList(field.split("\n"));
    }

    /** Sends an event. A very long field loses its middle. */
    public synchronized void send(String... fields) {
        StringBuilder line = new StringBuilder(mark);
        for (String whole : fields) {
            String field = whole.length() <= FIELD_LIMIT
                    ? whole
                    : whole.substring(0, FIELD_LIMIT / 2) + "..." + whole.substring(whole.length() - FIELD_LIMIT / 2);
            line.append('\t');
            for (int i = 0; i < field.length(); i++) {
                int special = "\t\n\r\\".indexOf(field.charAt(i));
                if (special < 0) {
                    line.append(field.charAt(i));
                } else {
                    line.append('\\').append("tnr\\".charAt(special));
                }
            }
        }
        try {
            out.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException gone) {
            Runtime.getRuntime().halt(1);
        }
    }
}
