package patchdeck;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What patchdeck asks: one request a line on standard input, with tabs between fields. See {@code jvm/request.rs}. */
public final class Requests {
    private static final FileInputStream STANDARD_INPUT = new FileInputStream(FileDescriptor.in);

    private final BufferedReader in = new BufferedReader(new InputStreamReader(STANDARD_INPUT, StandardCharsets.UTF_8));

    boolean isWaiting() throws IOException {
        return in.ready();
    }

    /** Whether patchdeck has written anything while a request is being served. */
    public static boolean isInterrupted() {
        try {
            return STANDARD_INPUT.available() > 0;
        } catch (IOException gone) {
            return true;
        }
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
}
