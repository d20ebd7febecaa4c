package patchdeck.refute;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Puts the calls of {@link Guard} into a method. */
final class GuardProbes {
    private GuardProbes() {}

    static void insert(ClassNode type, MethodNode method) {
        InsnList code = method.instructions;
        boolean isInitialiser = method.name.equals("<clinit>");
        Set<LabelNode> passed = new HashSet<>();
        for (AbstractInsnNode node : code.toArray()) {
            int opcode = node.getOpcode();
            if (node instanceof LabelNode) {
                passed.add((LabelNode) node);
            } else if (node instanceof JumpInsnNode && passed.contains(((JumpInsnNode) node).label)) {
                code.insertBefore(node, guard("tick", "()V"));
            } else if (node instanceof MethodInsnNode) {
                guardCall(type, code, (MethodInsnNode) node);
            } else if (node instanceof InvokeDynamicInsnNode && refersToForbidden((InvokeDynamicInsnNode) node)) {
                code.insertBefore(node, guard("refuse", "()V"));
            } else if (opcode == Opcodes.NEWARRAY || opcode == Opcodes.ANEWARRAY) {
                code.insertBefore(node, onCopy("allocate", "(I)V"));
            } else if (opcode == Opcodes.ATHROW && node.getPrevious() instanceof MethodInsnNode) {
                code.insertBefore(node, onCopy("raise", "(Ljava/lang/Throwable;)V"));
            } else if (opcode == Opcodes.RETURN && isInitialiser) {
                code.insertBefore(node, guard("leaveInitialiser", "()V"));
            }
        }
        code.insert(guard(isInitialiser ? "enterInitialiser" : "tick", "()V"));
    }

    private static void guardCall(ClassNode type, InsnList code, MethodInsnNode call) {
        if (!call.owner.startsWith("java")) {
            return;
        }
        String name = Code.nameOf(call);
        if (Guard.forbids(name)) {
            code.insertBefore(call, guard("refuse", "()V"));
        } else if (usesTheClock(name)) {
            call.owner = Type.getInternalName(Guard.class);
        } else if (Guard.makesThePresent(name) && !call.owner.equals(type.superName)) {
            code.insert(call, onCopy("setToNow", "(Ljava/lang/Object;)V"));
        } else if (name.endsWith(".<init>(I)V") && name.matches("java/(lang/StringB|io/|util/\\w*(List|Map|Set)).*")) {
            code.insertBefore(call, onCopy("allocate", "(I)V"));
        }
    }

    /** As {@code File::delete} does. */
    private static boolean refersToForbidden(InvokeDynamicInsnNode reference) {
        return Arrays.stream(reference.bsmArgs)
                .filter(Handle.class::isInstance)
                .map(Handle.class::cast)
                .anyMatch(target -> Guard.forbids(target.getOwner() + "." + target.getName() + target.getDesc()));
    }

    private static boolean usesTheClock(String call) {
        return call.equals("java/lang/System.currentTimeMillis()J")
                || call.equals("java/lang/System.nanoTime()J")
                || call.equals("java/lang/Thread.sleep(J)V");
    }

    private static InsnList onCopy(String name, String descriptor) {
        return Code.of(Code.plain(Opcodes.DUP), guard(name, descriptor));
    }

    private static AbstractInsnNode guard(String name, String descriptor) {
        return Code.call(Guard.class, name, descriptor);
    }
}
