package patchdeck.refute;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Has the code of tests tell the {@link Recorder} of each call that it makes, and takes its assertions out. */
final class RecordingProbes {
    private static final Type OBJECT = Type.getType(Object.class);

    private final Set<String> testClasses;
    private int sites;

    RecordingProbes(Set<String> testClasses) {
        this.testClasses = testClasses;
    }

    void insert(ClassNode type, MethodNode method) {
        if (!isOfTests(type.name)) {
            return;
        }
        int unfinished = 0;
        for (AbstractInsnNode node : method.instructions.toArray()) {
            if (node.getOpcode() == Opcodes.NEW) {
                unfinished++;
            } else if (node.getOpcode() == Opcodes.GETSTATIC) {
                probeConstant(method, (FieldInsnNode) node);
            } else if (node.getOpcode() == Opcodes.INVOKESPECIAL) {
                // The others call a private method, or the superclass.
                if (((MethodInsnNode) node).name.equals("<init>") && unfinished > 0) {
                    unfinished--;
                    probeCall(method, (MethodInsnNode) node);
                }
            } else if (node instanceof MethodInsnNode) {
                probeCall(method, (MethodInsnNode) node);
            }
        }
        method.tryCatchBlocks.forEach(block -> probeHandler(method, block));
    }

    private boolean isOfTests(String internalName) {
        return testClasses.contains(internalName.replace('/', '.'));
    }

    /** An object of a helper class is used as it is. Any other code of the tests is looked into. */
    private boolean isLookedInto(MethodInsnNode call) {
        boolean isHelper = !call.owner.matches(".*(Tests?|TestCase|/Test\\w*|\\$\\d+)");
        return isOfTests(call.owner) && (call.getOpcode() == Opcodes.INVOKESTATIC || !isHelper);
    }

    private boolean isAssertion(MethodInsnNode call) {
        boolean isOfJUnit = call.owner.matches("(org/)?junit/.*") || isOfTests(call.owner);
        return isOfJUnit && call.getOpcode() == Opcodes.INVOKESTATIC && call.desc.endsWith(")V")
                && call.name.matches("assert(Array|Not)?(Equals|True|False|Null|Same)|fail");
    }

    private void probeCall(MethodNode method, MethodInsnNode call) {
        if (isAssertion(call)) {
            method.instructions.insertBefore(call, store(Arrays.asList(Type.getArgumentTypes(call.desc)), method.maxLocals));
            method.instructions.remove(call);
            return;
        }
        if (isLookedInto(call) || call.owner.matches("(org/)?junit/.*|\\[.*|java/lang/(String|Math)")) {
            return;
        }
        boolean isConstructor = call.name.equals("<init>");
        List<Type> operands = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(call.desc)));
        if (!isConstructor && call.getOpcode() != Opcodes.INVOKESTATIC) {
            operands.add(0, OBJECT);
        }
        method.instructions.insertBefore(call, before(Code.nameOf(call), operands, method.maxLocals));
        method.instructions.insert(call, after(isConstructor ? OBJECT : Type.getReturnType(call.desc)));
    }

    private void probeConstant(MethodNode method, FieldInsnNode field) {
        if (!isOfTests(field.owner) && Type.getType(field.desc).getSort() == Type.OBJECT) {
            InsnList code = before(field.owner + "." + field.name, new ArrayList<>(), method.maxLocals);
            code.add(after(OBJECT));
            method.instructions.insert(field, code);
        }
    }

    private static void probeHandler(MethodNode method, TryCatchBlockNode block) {
        AbstractInsnNode first = block.handler;
        while (first.getOpcode() < 0) {
            first = first.getNext();
        }
        method.instructions.insert(first, Code.call(Recorder.class, "caught", "()V"));
    }

    /** The operands go into spare locals, from there into an array for the recorder, and back onto the stack. */
    private InsnList before(String key, List<Type> operands, int firstLocal) {
        InsnList code = store(operands, firstLocal);
        code.add(Code.of(new LdcInsnNode(key), new LdcInsnNode(sites++), new LdcInsnNode(operands.size())));
        code.add(new TypeInsnNode(Opcodes.ANEWARRAY, OBJECT.getInternalName()));
        for (int i = 0; i < operands.size(); i++) {
            code.add(Code.of(Code.plain(Opcodes.DUP), new LdcInsnNode(i), local(Opcodes.ILOAD, operands, i, firstLocal)));
            code.add(Code.of(Code.box(operands.get(i)), Code.plain(Opcodes.AASTORE)));
        }
        code.add(Code.call(Recorder.class, "before", "(Ljava/lang/String;I[Ljava/lang/Object;)V"));
        for (int i = 0; i < operands.size(); i++) {
            code.add(local(Opcodes.ILOAD, operands, i, firstLocal));
        }
        return code;
    }

    private static InsnList after(Type result) {
        boolean isObject = result.getSort() == Type.OBJECT || result.getSort() == Type.ARRAY;
        return Code.of(Code.plain(isObject ? Opcodes.DUP : Opcodes.ACONST_NULL),
                Code.call(Recorder.class, "after", "(Ljava/lang/Object;)V"));
    }

    private static InsnList store(List<Type> operands, int firstLocal) {
        InsnList code = new InsnList();
        for (int i = operands.size() - 1; i >= 0; i--) {
            code.add(local(Opcodes.ISTORE, operands, i, firstLocal));
        }
        return code;
    }

    private static AbstractInsnNode local(int opcode, List<Type> operands, int index, int firstLocal) {
        return new VarInsnNode(operands.get(index).getOpcode(opcode), firstLocal + 2 * index);
    }
}
