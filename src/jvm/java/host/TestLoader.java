package patchdeck;

import java.io.File;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.security.CodeSigner;
import java.security.CodeSource;

/** Loads the project afresh for one test class. */
final class TestLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final Project project;
    private final Tracer tracer;

    TestLoader(Project project, ClassLoader junit, Tracer tracer) throws IOException {
        super(Project.urls(project.testPath), junit);
        this.project = project;
        this.tracer = tracer;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (tracer == null) {
            return super.findClass(name);
        }
        if (name.startsWith("patchdeck.probe.")) {
            return TestLoader.class.getClassLoader().loadClass(name);
        }
        for (File folder : new File[] {project.main.output, project.test.output}) {
            File file = new File(folder, name.replace('.', '/') + ".class");
            if (file.isFile()) {
                try {
                    byte[] bytes = Files.readAllBytes(file.toPath());
                    bytes = tracer.transform(name, bytes, folder != project.main.output);
                    definePackageOf(name);
                    CodeSource source = new CodeSource(folder.toURI().toURL(), (CodeSigner[]) null);
                    return defineClass(name, bytes, 0, bytes.length, source);
                } catch (IOException unreadable) {
                    throw new ClassNotFoundException(name, unreadable);
                }
            }
        }
        return super.findClass(name);
    }

    private void definePackageOf(String name) {
        try {
            definePackage(name.substring(0, Math.max(0, name.lastIndexOf('.'))), null, null, null, null, null, null, null);
        } catch (IllegalArgumentException alreadyDefined) {
            // Java 8 and Java 9 share no way to ask first that is not deprecated.
        }
    }
}
