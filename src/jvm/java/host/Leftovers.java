package patchdeck;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;

/**
 * What one test class can leave to the next, though each has its own class loader: the JDK's settings, and files in the
 * tree, which holds the home and the temporary folder too.
 */
final class Leftovers {
    private static final String FOLDER = "folder";
    /** A larger file is not read. */
    private static final long SIZE_LIMIT = 16 << 20;

    private final Globals globals = new Globals();
    /** By path, something that changes with any write. */
    private final Map<String, String> stamps = new HashMap<>();

    private final File root;

    Leftovers(File root) {
        this.root = root;
        stampFilesIn(root);
    }

    /** A digest of what differs from the earlier state: empty where nothing does, and null where it cannot be told. */
    String since(Leftovers earlier) throws IOException, InterruptedException {
        String settings = earlier.globals.describeChanges();
        if (settings == null) {
            return null;
        }
        TreeSet<String> paths = new TreeSet<>(stamps.keySet());
        paths.addAll(earlier.stamps.keySet());
        paths.removeIf(path -> Objects.equals(stamps.get(path), earlier.stamps.get(path)));

        StringBuilder changes = new StringBuilder(settings);
        for (String path : paths) {
            File file = new File(path);
            if (file.length() > SIZE_LIMIT) {
                return null;
            }
            boolean isReadable = file.isFile() && file.canRead();
            changes.append(path.substring(root.getPath().length()));
            changes.append(isReadable ? Arrays.hashCode(Files.readAllBytes(file.toPath())) : file.exists());
        }
        return changes.length() == 0 ? "" : Integer.toHexString(changes.toString().hashCode());
    }

    private void stampFilesIn(File folder) {
        String[] names = folder.list();
        for (String name : names == null ? new String[0] : names) {
            // These are most of the tree. A test that names such a file is run for every patch anyway.
            if (!name.endsWith(".class") && !name.endsWith(".java")) {
                stamp(new File(folder, name));
            }
        }
    }

    private void stamp(File file) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file.toPath(), BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            stamps.put(file.getPath(), attributes.isDirectory() ? FOLDER : attributes.size() + " " + attributes.lastModifiedTime().toMillis());
            if (attributes.isDirectory()) {
                stampFilesIn(file);
            }
        } catch (IOException | InvalidPathException unreadable) {
            stamps.put(file.getPath(), "unreadable");
        }
    }
}
