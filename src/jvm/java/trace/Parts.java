package patchdeck.trace;

import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import patchdeck.ClassFile;
import patchdeck.Rebuild;

/**
 * The parts of a project: its classes, and the bodies of their methods. A run that uses no changed part goes as it did
 * before. Each is named by a hash, and two with one name only make more tests run.
 */
final class Parts {
    /** Every patch changes this one. A run uses it if it may see the code in a way that no probe shows. */
    static final int ANY = 0;

    /** A larger method may have had no room for its probe. */
    private static final int LARGEST_PROBED = 60_000;

    private static final Pattern OTHER_LOADER_OR_PROCESS = Pattern.compile(
            "java/lang/(ProcessBuilder\\.start|Runtime\\.exec|ClassLoader\\.<init>)"
                    + "|java/net/URLClassLoader\\.(<init>|newInstance)|javax/tools/.*");

    private static final Pattern NAME_OF_CODE = Pattern.compile("\\.(java|class)($|[^\\w.])|src/main");

    private Parts() {}

    static int ofClass(String internalName) {
        return internalName.hashCode();
    }

    static int ofMethod(ClassNode type, MethodNode method) {
        return (type.name + "." + method.name + method.desc).hashCode();
    }

    /** Whether it starts a process, makes a class loader, or names a source or a class file. */
    static boolean looksPastItsLoader(MethodNode method) {
        for (AbstractInsnNode node : method.instructions.toArray()) {
            if (node instanceof MethodInsnNode) {
                MethodInsnNode call = (MethodInsnNode) node;
                if (OTHER_LOADER_OR_PROCESS.matcher(call.owner + "." + call.name).matches()) {
                    return true;
                }
            } else if (NAME_OF_CODE.matcher(constantsOf(node)).find()) {
                return true;
            }
        }
        return false;
    }

    private static String constantsOf(AbstractInsnNode node) {
        if (node instanceof InvokeDynamicInsnNode) {
            return Arrays.toString(((InvokeDynamicInsnNode) node).bsmArgs);
        }
        return node instanceof LdcInsnNode ? ((LdcInsnNode) node).cst.toString() : "";
    }

    /** Null where a class has come or gone, since a test may ask for it by name. */
    static Set<Integer> changedBy(Rebuild rebuild) {
        Set<Integer> parts = new TreeSet<>();
        parts.add(ANY);
        for (Rebuild.Difference difference : rebuild.differences()) {
            ClassFile either = difference.before == null ? difference.after : difference.before;
            if (difference.before != null && difference.after != null) {
                compare(difference.before, difference.after, parts);
            } else if (either.isHidden) {
                parts.add(ofClass(either.name));
            } else {
                return null;
            }
        }
        return parts;
    }

    private static void compare(ClassFile before, ClassFile after, Set<Integer> parts) {
        // Reflection, inheritance and serialisation see all but the bodies.
        if (!Arrays.equals(declarations(before), declarations(after))) {
            parts.add(ofClass(after.name));
            return;
        }
        ClassNode old = read(before, ClassReader.SKIP_DEBUG);
        ClassNode now = read(after, ClassReader.SKIP_DEBUG);
        for (int i = 0; i < old.methods.size(); i++) {
            MethodNode method = old.methods.get(i);
            byte[] body = alone(old, method);
            if (!Arrays.equals(body, alone(now, now.methods.get(i)))) {
                boolean hasProbe = Probes.isWritten(method) && body.length < LARGEST_PROBED;
                parts.add(hasProbe ? ofMethod(old, method) : ofClass(old.name));
            }
        }
    }

    private static byte[] declarations(ClassFile file) {
        ClassNode type = read(file, ClassReader.SKIP_CODE);
        // The table also lists the nested classes of others that a body names.
        type.innerClasses.removeIf(inner -> !inner.name.equals(type.name) && !type.name.equals(inner.outerName));
        ClassWriter writer = new ClassWriter(0);
        type.accept(writer);
        return writer.toByteArray();
    }

    /** The method in a class of its own, so that its bytes do not depend on the constants of others. */
    private static byte[] alone(ClassNode type, MethodNode method) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(type.version, type.access, type.name, null, type.superName, null);
        method.accept(writer);
        return writer.toByteArray();
    }

    private static ClassNode read(ClassFile file, int options) {
        ClassNode type = new ClassNode();
        new ClassReader(file.bytes).accept(type, options);
        return type;
    }
}
