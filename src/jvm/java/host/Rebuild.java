package patchdeck;

import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The class files that one patch's build has removed and written. */
public final class Rebuild {
    /** A class that differs from the original by more than its line numbers. Either side is null where it is missing. */
    public static final class Difference {
        public final ClassFile before;
        public final ClassFile after;

        Difference(ClassFile before, ClassFile after) {
            this.before = before;
            this.after = after;
        }
    }

    private final Originals originals;
    /** What each touched file holds now; null where it is gone. */
    private final Map<File, ClassFile> touched = new TreeMap<>();

    Rebuild(Originals originals) {
        this.originals = originals;
    }

    void removeClassesOf(Collection<String> sources) throws IOException {
        for (String source : sources) {
            remove(originals.of(source));
            for (File copy : originals.copiesOf(source)) {
                Files.deleteIfExists(copy.toPath());
            }
        }
    }

    void remove(List<ClassFile> classes) throws IOException {
        for (ClassFile type : classes) {
            Files.deleteIfExists(type.file.toPath());
            touched.put(type.file, null);
        }
    }

    void noteWritten(List<File> files) throws IOException {
        for (File file : files) {
            touched.put(file, new ClassFile(file));
        }
    }

    public List<Difference> differences() {
        List<Difference> differences = new ArrayList<>();
        touched.forEach((file, after) -> {
            ClassFile before = originals.at(file);
            if (before == null || after == null || !Arrays.equals(before.withoutLines(), after.withoutLines())) {
                differences.add(new Difference(before, after));
            }
        });
        return differences;
    }

    /** Two patches with the same hash give the same classes, line numbers aside. */
    String hash() throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        for (Difference difference : differences()) {
            boolean isGone = difference.after == null;
            digest.update(isGone ? difference.before.name.getBytes(StandardCharsets.UTF_8) : difference.after.withoutLines());
        }
        return String.format("%064x", new BigInteger(1, digest.digest()));
    }

    /** Has the test loaders read these classes anew. */
    void forgetRisks() {
        for (Difference difference : differences()) {
            TestLoader.forget(difference.after == null ? difference.before.name : difference.after.name);
        }
    }
}
