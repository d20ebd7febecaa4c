package patchdeck.refute;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Small pieces of bytecode. */
final class Code {
    private Code() {}

    static ClassNode read(byte[] bytes, int options) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, options);
        return type;
    }

    static InsnList of(AbstractInsnNode... nodes) {
        InsnList code = new InsnList();
        for (AbstractInsnNode node : nodes) {
            code.add(node);
        }
        return code;
    }

    static AbstractInsnNode plain(int opcode) {
        return new InsnNode(opcode);
    }

    static AbstractInsnNode call(Class<?> owner, String name, String descriptor) {
        return new MethodInsnNode(Opcodes.INVOKESTATIC, Type.getInternalName(owner), name, descriptor, false);
    }

    static AbstractInsnNode duplicate(Type value) {
        return plain(value.getSize() == 2 ? Opcodes.DUP2 : Opcodes.DUP);
    }

    /** Turns the value on the stack into an object. */
    static AbstractInsnNode box(Type value) {
        Class<?> box = Types.boxOf(value.getClassName());
        if (box == null) {
            return plain(Opcodes.NOP);
        }
        return call(box, "valueOf", Type.getMethodDescriptor(Type.getType(box), value));
    }

    static String nameOf(MethodInsnNode call) {
        return call.owner + "." + call.name + call.desc;
    }
}
