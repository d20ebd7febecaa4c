package patchdeck.refute;

import java.io.File;
import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import patchdeck.ClassFile;
import patchdeck.Project;

/** The project as it was, as the developer fixed it, and as the patch has it. */
final class Versions {
    final Version buggy;
    final Version fix;
    final Version patch;
    final Change change;
    /** The names of the classes that the build has compiled. */
    final Set<String> mainClasses = new TreeSet<>();
    final Set<String> testClasses = new TreeSet<>();

    /** Each folder holds what that version's build has made otherwise than the buggy version's. */
    Versions(Project project, ClassLoader junit, File ofFix, File ofPatch) throws IOException {
        buggy = new Version(project.testPath, junit);
        Set<String> changed = classesIn(ofFix);
        changed.addAll(classesIn(ofPatch));
        change = new Change(buggy.under(ofFix), buggy.under(ofPatch), changed);
        fix = buggy.under(ofFix).with(change::probeFix);
        patch = buggy.under(ofPatch).with(change::probePatch);

        for (Project.Javac call : project.calls) {
            if (call.isLoaded) {
                (call.isTest ? testClasses : mainClasses).addAll(classesIn(call.output));
            }
        }
        mainClasses.addAll(classesIn(ofFix));
        mainClasses.removeAll(testClasses);
    }

    static Set<String> classesIn(File folder) throws IOException {
        Set<String> names = new TreeSet<>();
        for (File file : ClassFile.under(folder)) {
            String path = folder.toPath().relativize(file.toPath()).toString();
            if (!path.contains("-")) {
                names.add(path.substring(0, path.lastIndexOf('.')).replace('/', '.'));
            }
        }
        return names;
    }
}
