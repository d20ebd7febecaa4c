package patchdeck.refute;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import patchdeck.Project;

/** The buggy, the fixed or the patched project: a classpath, and the probes that its classes get. */
final class Version {
    private static final Pattern COUNTEREXAMPLE = Pattern.compile("(.*/)?Counterexample[0-9a-f]{12}Test(\\$1)?");

    private final List<String> path;
    private final ClassLoader junit;
    private final URLClassLoader files;
    private final BiConsumer<ClassNode, MethodNode> probes;
    private final Map<String, byte[]> probed = new ConcurrentHashMap<>();

    Version(List<String> path, ClassLoader junit) throws IOException {
        this(path, junit, (type, method) -> {});
    }

    private Version(List<String> path, ClassLoader junit, BiConsumer<ClassNode, MethodNode> probes) throws IOException {
        this.path = path;
        this.junit = junit;
        this.probes = probes;
        files = new URLClassLoader(Project.urls(path), null);
    }

    /** With a folder of classes that go before its own. */
    Version under(File folder) throws IOException {
        List<String> longer = new ArrayList<>(path);
        longer.add(0, folder.getPath());
        return new Version(longer, junit, probes);
    }

    /** The one that it was last put under. */
    String ownFolder() {
        return path.get(0);
    }

    Version with(BiConsumer<ClassNode, MethodNode> moreProbes) throws IOException {
        return new Version(path, junit, probes.andThen(moreProbes));
    }

    /** A new loader of the classes as they were compiled. */
    URLClassLoader untouched() {
        return new URLClassLoader(files.getURLs(), junit);
    }

    /** A new loader of the classes with their probes, under the {@link Guard}. */
    URLClassLoader guarded() {
        return new GuardedLoader();
    }

    /** Null where it has no such class. */
    byte[] bytesOf(String className) {
        URL file = files.findResource(className.replace('.', '/') + ".class");
        if (file == null) {
            return null;
        }
        try (InputStream in = file.openStream()) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] buffer = new byte[1 << 14];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                bytes.write(buffer, 0, count);
            }
            return bytes.toByteArray();
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    private byte[] probe(String className) {
        byte[] bytes = bytesOf(className);
        List<String> tooLarge = new ArrayList<>();
        while (bytes != null) {
            try {
                return probe(bytes, tooLarge);
            } catch (MethodTooLargeException large) {
                tooLarge.add(large.getMethodName() + large.getDescriptor());
            }
        }
        return null;
    }

    private byte[] probe(byte[] bytes, List<String> spared) {
        ClassNode type = Code.read(bytes, 0);
        boolean isOurs = COUNTEREXAMPLE.matcher(type.name).matches();
        for (MethodNode method : type.methods) {
            if (method.instructions.size() > 0 && !spared.contains(method.name + method.desc)) {
                probes.accept(type, method);
                // A counterexample may start a thread, for its time limit.
                if (!isOurs) {
                    GuardProbes.insert(type, method);
                }
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
    }

    private final class GuardedLoader extends URLClassLoader {
        GuardedLoader() {
            super(files.getURLs(), junit);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.startsWith("patchdeck.refute.")) {
                return Class.forName(name);
            }
            byte[] bytes = probed.computeIfAbsent(name, Version.this::probe);
            if (bytes == null) {
                throw new ClassNotFoundException(name);
            }
            return defineClass(name, bytes, 0, bytes.length);
        }
    }
}
