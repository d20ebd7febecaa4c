package patchdeck;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.Iterator;
import java.util.List;

/** How the project in the working directory is built and tested: the {@code setup} request. */
public final class Project {
    /** One call of javac in the project's own build. */
    public static final class Javac {
        public final File output;
        final List<String> options;
        final List<String> classpath;
        final List<String> files;

        Javac(Iterator<String> fields) {
            output = new File(fields.next()).getAbsoluteFile();
            options = Requests.items(fields.next());
            classpath = Requests.items(fields.next());
            files = Requests.items(fields.next());
        }
    }

    public final Javac main;
    public final Javac test;
    final List<String> testPath;
    final List<String> junitPath;
    final List<String> tracerPath;

    Project(List<String> setup) {
        Iterator<String> fields = setup.iterator();
        main = new Javac(fields);
        test = new Javac(fields);
        testPath = Requests.items(fields.next());
        junitPath = Requests.items(fields.next());
        tracerPath = Requests.items(fields.next());
    }

    static URL[] urls(List<String> paths) throws MalformedURLException {
        URL[] urls = new URL[paths.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(paths.get(i)).toURI().toURL();
        }
        return urls;
    }
}
