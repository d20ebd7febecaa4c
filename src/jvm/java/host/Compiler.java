package patchdeck;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.ForwardingJavaFileObject;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** One of the project's javac calls, repeatable on any of its files. Its jars stay open between calls. */
final class Compiler {
    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    final Project.Javac call;
    private final List<String> options;
    private final List<File> classpath;
    private StandardJavaFileManager files;
    final boolean hasProcessors;

    Compiler(Project.Javac call) throws IOException {
        this.call = call;
        classpath = call.classpath.stream().map(File::new).collect(Collectors.toList());
        options = new ArrayList<>(call.options);
        hasProcessors = !options.contains("-proc:none") && (namesProcessors(options) || holdsProcessors(call.classpath));
        if (!hasProcessors) {
            options.add("-proc:none");
        }
    }

    private static boolean namesProcessors(List<String> options) {
        return options.stream().anyMatch(option -> option.matches("--?processor.*"));
    }

    private static boolean holdsProcessors(List<String> classpath) throws IOException {
        try (URLClassLoader path = new URLClassLoader(Project.urls(classpath), null)) {
            return path.findResource("META-INF/services/javax.annotation.processing.Processor") != null;
        }
    }

    /**
     * Compiles into the project's own output folder.
     *
     * @param written gets each class file
     */
    boolean compile(Collection<String> sources, Writer log, List<File> written) throws IOException {
        // With it, javac would take the sources for a named module, and all here is on the classpath.
        Files.deleteIfExists(new File(call.output, "module-info.class").toPath());
        return run(sources, log, file -> {
            written.add(new File(file.toUri()));
            return file;
        });
    }

    /** Compiles, and throws the classes away. */
    void rehearse(String source, Writer log) throws IOException {
        run(Arrays.asList(source), log, file -> new ForwardingJavaFileObject<JavaFileObject>(file) {
            @Override
            public OutputStream openOutputStream() {
                return new ByteArrayOutputStream();
            }
        });
    }

    private boolean run(Collection<String> sources, Writer log, UnaryOperator<JavaFileObject> sink)
            throws IOException {
        if (sources.isEmpty()) {
            return true;
        }
        if (files == null) {
            files = javac.getStandardFileManager(null, null, null);
            files.setLocation(StandardLocation.CLASS_PATH, classpath);
            files.setLocation(StandardLocation.SOURCE_PATH, new ArrayList<>());
            files.setLocation(StandardLocation.CLASS_OUTPUT, Arrays.asList(call.output));
        }
        JavaFileManager manager = new ForwardingJavaFileManager<JavaFileManager>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String name, JavaFileObject.Kind kind, FileObject sibling) throws IOException {
                JavaFileObject file = super.getJavaFileForOutput(location, name, kind, sibling);
                return kind == JavaFileObject.Kind.CLASS ? sink.apply(file) : file;
            }
        };
        try {
            return javac.getTask(log, manager, null, options, null, files.getJavaFileObjectsFromStrings(sources)).call();
        } finally {
            // Drops the cached text of the sources.
            files.flush();
        }
    }
}
