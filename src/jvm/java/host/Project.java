package patchdeck;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** How the project is built and tested: the {@code setup} request. Its paths are absolute. */
public final class Project {
    /** One call of javac in the project's own build. */
    public static final class Javac {
        public final boolean isTest;
        /** Its classes are on the classpath of the tests that this JVM runs. */
        public final boolean isLoaded;
        public final File output;
        public final List<String> options;
        public final List<String> classpath;
        final List<String> roots;
        final List<String> files;

        Javac(Iterator<String> fields) {
            isTest = fields.next().equals("test");
            isLoaded = Boolean.parseBoolean(fields.next());
            output = new File(fields.next());
            options = Requests.items(fields.next());
            classpath = Requests.items(fields.next());
            roots = Requests.items(fields.next());
            files = Requests.items(fields.next());
        }
    }

    final File root;
    public final List<String> testPath;
    final List<String> junitPath;
    final List<String> tracerPath;
    /** In the build's order, but those for the main sources first. */
    public final List<Javac> calls = new ArrayList<>();

    Project(List<String> setup) {
        Iterator<String> fields = setup.iterator();
        root = new File(fields.next());
        testPath = Requests.items(fields.next());
        junitPath = Requests.items(fields.next());
        tracerPath = Requests.items(fields.next());
        while (fields.hasNext()) {
            calls.add(new Javac(fields));
        }
    }

    /** The call that compiles a source, which may be new. */
    Javac callFor(String source) {
        Javac found = calls.get(0);
        int longestRoot = 0;
        for (Javac call : calls) {
            if (call.files.contains(source)) {
                return call;
            }
            for (String folder : call.roots) {
                if (folder.length() > longestRoot && new File(source).toPath().startsWith(folder)) {
                    found = call;
                    longestRoot = folder.length();
                }
            }
        }
        return found;
    }

    public static URL[] urls(List<String> paths) throws MalformedURLException {
        URL[] urls = new URL[paths.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(paths.get(i)).toURI().toURL();
        }
        return urls;
    }
}
