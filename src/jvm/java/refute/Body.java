package patchdeck.refute;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** A compiled method, to be compared with its counterpart in another version. */
final class Body {
    private final MethodNode method;
    /** The instructions of each line, spelt without the targets of jumps. */
    private final Map<Integer, String> lines = new TreeMap<>();

    /** It takes the debugging information out of the method. */
    Body(MethodNode method) {
        this.method = method;
        int line = 0;
        for (AbstractInsnNode node : instructions()) {
            if (node instanceof LineNumberNode) {
                line = ((LineNumberNode) node).line;
                method.instructions.remove(node);
            } else if (node.getOpcode() >= 0) {
                lines.merge(line, node.getOpcode() + " " + operandOf(node) + ";", String::concat);
            }
        }
        method.localVariables = null;
    }

    List<AbstractInsnNode> instructions() {
        return Arrays.asList(method.instructions.toArray());
    }

    boolean isSameAs(Body other) {
        return Arrays.equals(bytes(), other.bytes());
    }

    Set<Integer> linesMissingFrom(Body other) {
        List<String> unmatched = new ArrayList<>(other.lines.values());
        Set<Integer> missing = new TreeSet<>();
        lines.forEach((line, code) -> {
            if (!unmatched.remove(code)) {
                missing.add(line);
            }
        });
        return missing;
    }

    /** In a class of its own, so that the bytes do not depend on the constants of others. */
    private byte[] bytes() {
        if (method.name == null) {
            return new byte[0];
        }
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V1_8, 0, "Alone", null, "java/lang/Object", null);
        method.instructions.resetLabels();
        method.accept(writer);
        return writer.toByteArray();
    }

    private static Object operandOf(AbstractInsnNode node) {
        switch (node.getType()) {
            case AbstractInsnNode.METHOD_INSN:
                return Code.nameOf((MethodInsnNode) node);
            case AbstractInsnNode.FIELD_INSN:
                return ((FieldInsnNode) node).name;
            case AbstractInsnNode.LDC_INSN:
                return ((LdcInsnNode) node).cst;
            case AbstractInsnNode.INT_INSN:
                return ((IntInsnNode) node).operand;
            case AbstractInsnNode.VAR_INSN:
                return ((VarInsnNode) node).var;
            default:
                return "";
        }
    }
}
