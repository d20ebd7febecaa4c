package patchdeck;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Loads the project afresh for one test class. */
final class TestLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    /** What each class may do to the JDK. It is read once, and again after the class was compiled. */
    private static final Map<String, Risk> RISKS = new ConcurrentHashMap<>();

    private final Project project;
    private final Instrumenter instrumenter;
    private volatile Risk risk = Risk.NONE;

    TestLoader(Project project, ClassLoader junit, Instrumenter instrumenter) throws IOException {
        super(Project.urls(project.testPath), junit);
        this.project = project;
        this.instrumenter = instrumenter;
    }

    /** @param internalName such as {@code a/B$C} */
    static void forget(String internalName) {
        RISKS.remove(internalName.replace('/', '.'));
    }

    /** What the classes loaded so far may have done to the JDK. */
    Risk risk() {
        return risk;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> found = instrumenter == null ? super.findClass(name) : findTraced(name);
        Risk own = RISKS.computeIfAbsent(name, this::riskOf);
        if (own != Risk.NONE) {
            synchronized (this) {
                risk = risk.or(own);
            }
        }
        return found;
    }

    @Override
    public URL getResource(String name) {
        if (instrumenter != null) {
            instrumenter.askedForResource(name);
        }
        return super.getResource(name);
    }

    private Risk riskOf(String name) {
        URL resource = findResource(name.replace('.', '/') + ".class");
        if (resource == null) {
            return Risk.NONE;
        }
        try (InputStream in = resource.openStream()) {
            byte[] bytes = new byte[in.available()];
            new DataInputStream(in).readFully(bytes);
            return Risk.of(new ClassFile(null, bytes).calls);
        } catch (IOException unreadable) {
            return Risk.SPOILED;
        }
    }

    private Class<?> findTraced(String name) throws ClassNotFoundException {
        if (name.startsWith("patchdeck.probe.")) {
            return TestLoader.class.getClassLoader().loadClass(name);
        }
        for (Project.Javac call : project.calls) {
            File file = new File(call.output, name.replace('.', '/') + ".class");
            if (call.isLoaded && file.isFile()) {
                try {
                    byte[] bytes = Files.readAllBytes(file.toPath());
                    bytes = instrumenter.transform(name, bytes, call.isTest);
                    definePackageOf(name);
                    CodeSource source = new CodeSource(call.output.toURI().toURL(), (CodeSigner[]) null);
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
