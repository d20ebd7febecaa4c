package patchdeck.trace;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** One way to put probes into a class. No member is added, so reflection and serialisation see no change. */
abstract class Probes {
    private final Map<String, byte[]> done = new HashMap<>();

    /** @param file the class's source file, below its source folder */
    abstract void instrument(ClassNode type, MethodNode method, String file, boolean isTest);

    final synchronized byte[] transform(String name, byte[] bytes, boolean isTest) {
        return done.computeIfAbsent(name, absent -> rewrite(bytes, isTest, ""));
    }

    /** @param spared the methods that probes would make too large for the JVM */
    private byte[] rewrite(byte[] bytes, boolean isTest, String spared) {
        ClassReader reader = new ClassReader(bytes);
        ClassNode type = new ClassNode();
        reader.accept(type, ClassReader.EXPAND_FRAMES);
        for (MethodNode method : type.methods) {
            if (isWritten(method) && method.instructions.size() > 0 && !spared.contains(" " + method.name + method.desc)) {
                instrument(type, method, file(type.name, type.sourceFile), isTest);
            }
        }
        try {
            ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
            type.accept(writer);
            return writer.toByteArray();
        } catch (MethodTooLargeException large) {
            String method = " " + large.getMethodName() + large.getDescriptor();
            return spared.contains(method) ? bytes : rewrite(bytes, isTest, spared + method);
        }
    }

    /** Whether it stands in the source. Only those get probes. */
    static boolean isWritten(MethodNode method) {
        return (method.access & Opcodes.ACC_SYNTHETIC) == 0 || method.name.startsWith("lambda$");
    }

    static String file(String type, String sourceFile) {
        return type.substring(0, type.lastIndexOf('/') + 1) + sourceFile;
    }

    /** Puts a probe at the start of each line, so that a line counts even if it throws. */
    static void probeLines(MethodNode method, IntFunction<InsnList> probe) {
        for (AbstractInsnNode node : method.instructions.toArray()) {
            if (node instanceof LineNumberNode) {
                AbstractInsnNode first = instructionAfter(node);
                if (first != null && first.getOpcode() == Opcodes.NEW) {
                    // Frames name an object under construction by the label of its NEW.
                    method.instructions.insert(first, probe.apply(((LineNumberNode) node).line));
                } else if (first != null) {
                    method.instructions.insertBefore(first, probe.apply(((LineNumberNode) node).line));
                }
            }
        }
    }

    static AbstractInsnNode instructionAfter(AbstractInsnNode node) {
        AbstractInsnNode next = node.getNext();
        while (next != null && next.getOpcode() < 0) {
            next = next.getNext();
        }
        return next;
    }

    static boolean isReturn(AbstractInsnNode node) {
        return node.getOpcode() >= Opcodes.IRETURN && node.getOpcode() <= Opcodes.RETURN;
    }

    static AbstractInsnNode constant(int value) {
        return value <= Short.MAX_VALUE ? new IntInsnNode(Opcodes.SIPUSH, value) : new LdcInsnNode(value);
    }

    static InsnList code(AbstractInsnNode... nodes) {
        InsnList code = new InsnList();
        for (AbstractInsnNode node : nodes) {
            code.add(node);
        }
        return code;
    }
}
