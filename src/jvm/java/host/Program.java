package patchdeck;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.util.List;

/** A step of the build that runs the project's own code. */
final class Program {
    private final String className;
    private final List<String> arguments;
    /** Each {@code name=value}. */
    private final List<String> properties;

    Program(List<String> fields) {
        className = fields.get(0);
        arguments = Requests.items(fields.get(1));
        properties = Requests.items(fields.get(2));
    }

    void run(ClassLoader loader, Events events) {
        for (String property : properties) {
            String[] parts = property.split("=", 2);
            System.setProperty(parts[0], parts[1]);
        }
        try {
            Object words = arguments.toArray(new String[0]);
            loader.loadClass(className).getMethod("main", String[].class).invoke(null, words);
        } catch (InvocationTargetException thrown) {
            fail(thrown.getCause(), events);
        } catch (ReflectiveOperationException | LinkageError thrown) {
            fail(thrown, events);
        }
    }

    private void fail(Throwable thrown, Events events) {
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        events.failed(className, trace.toString());
    }
}
