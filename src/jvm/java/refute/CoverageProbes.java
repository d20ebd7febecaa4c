package patchdeck.refute;

import java.util.Random;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** Puts the calls of {@link Coverage} into a changed method. */
final class CoverageProbes {
    private static final String OF_INTS = "(III)V";
    private static final String OF_OBJECTS = "(Ljava/lang/Object;Ljava/lang/Object;I)V";

    private final MethodNode method;
    private final Random sites;

    private CoverageProbes(MethodNode method) {
        this.method = method;
        sites = new Random((method.name + method.desc).hashCode());
    }

    /** @param ownLines those that the other version lacks */
    static void insert(MethodNode method, Set<Integer> ownLines) {
        new CoverageProbes(method).insert(ownLines);
    }

    private void insert(Set<Integer> ownLines) {
        InsnList code = method.instructions;
        boolean startsOwnLine = false;
        for (AbstractInsnNode node : code.toArray()) {
            if (node instanceof LineNumberNode) {
                startsOwnLine = ownLines.contains(((LineNumberNode) node).line);
            } else if (node.getOpcode() >= 0 && node.getOpcode() != Opcodes.NEW) {
                // Frames name an object under construction by the label of its NEW, so nothing goes before that.
                if (startsOwnLine) {
                    code.insertBefore(node, report("reach", "(I)V"));
                }
                startsOwnLine = false;
                code.insertBefore(node, probeOf(node.getOpcode()));
            }
        }
        code.insert(report("enter", "(I)V"));
    }

    private InsnList probeOf(int opcode) {
        if (opcode >= Opcodes.IFEQ && opcode <= Opcodes.IFLE) {
            return report("compare", OF_INTS, Opcodes.DUP, Opcodes.ICONST_0);
        } else if (opcode >= Opcodes.IF_ICMPEQ && opcode <= Opcodes.IF_ICMPLE) {
            return report("compare", OF_INTS, Opcodes.DUP2);
        } else if (opcode == Opcodes.IF_ACMPEQ || opcode == Opcodes.IF_ACMPNE) {
            return report("compare", OF_OBJECTS, Opcodes.DUP2);
        } else if (opcode == Opcodes.IFNULL || opcode == Opcodes.IFNONNULL) {
            return report("compare", OF_OBJECTS, Opcodes.DUP, Opcodes.ACONST_NULL);
        } else if (opcode == Opcodes.TABLESWITCH || opcode == Opcodes.LOOKUPSWITCH) {
            return report("choose", "(II)V", Opcodes.DUP);
        } else if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.ARETURN) {
            Type result = Type.getReturnType(method.desc);
            AbstractInsnNode leave = Code.call(Coverage.class, "leave", "(Ljava/lang/Object;)V");
            return Code.of(Code.duplicate(result), Code.box(result), leave);
        }
        return Code.of();
    }

    /** @param operands the instructions that push what goes before the site's number */
    private InsnList report(String name, String descriptor, int... operands) {
        InsnList code = new InsnList();
        for (int opcode : operands) {
            code.add(Code.plain(opcode));
        }
        code.add(new LdcInsnNode(sites.nextInt()));
        code.add(Code.call(Coverage.class, name, descriptor));
        return code;
    }
}
