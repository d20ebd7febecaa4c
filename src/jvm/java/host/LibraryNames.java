package patchdeck;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The names that the JDK and the project's jars offer in some packages. A disguise leaves those as they are. */
final class LibraryNames {
    private LibraryNames() {}

    static void report(List<String> packages, Project project, Events events) throws IOException {
        List<String> jars = new ArrayList<>(project.testPath);
        jars.addAll(project.junitPath);
        String ofJava8 = System.getProperty("sun.boot.class.path");
        if (ofJava8 != null) {
            jars.addAll(Arrays.asList(ofJava8.split(File.pathSeparator)));
        } else {
            try (DirectoryStream<Path> modules = Files.newDirectoryStream(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules"))) {
                for (Path module : modules) {
                    reportBelow(module, packages, events);
                }
            }
        }
        for (String jar : jars) {
            if (jar.endsWith(".jar") && new File(jar).isFile()) {
                try (FileSystem zip = FileSystems.newFileSystem(new File(jar).toPath(), (ClassLoader) null)) {
                    reportBelow(zip.getPath("/"), packages, events);
                }
            }
        }
    }

    private static void reportBelow(Path root, List<String> packages, Events events) throws IOException {
        for (String name : packages) {
            Path folder = root.resolve(name.replace('.', '/'));
            if (Files.isDirectory(folder)) {
                Set<String> names = new TreeSet<>(Arrays.asList(name.split("\\.")));
                addNamesIn(folder, names);
                events.names(names);
            }
        }
    }

    private static void addNamesIn(Path folder, Set<String> names) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.class")) {
            for (Path file : files) {
                ClassFile type = new ClassFile(null, Files.readAllBytes(file));
                if (type.isPublic) {
                    names.add(type.name.substring(type.name.lastIndexOf('/') + 1));
                    type.members.values().stream().filter(LibraryNames::isOffered).forEach(member -> names.add(member.name));
                }
            }
        }
    }

    private static boolean isOffered(ClassFile.Member member) {
        return Modifier.isPublic(member.access) || Modifier.isProtected(member.access);
    }
}
