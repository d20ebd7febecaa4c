package patchdeck.trace;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;
import patchdeck.probe.Site;

/** The probes with which a trigger is traced: calls, lines, and every store into a local. */
final class TraceProbes extends Probes {
    private static final String CALL = "patchdeck/probe/Call";
    private static final Type OBJECT = Type.getType(Object.class);

    @Override
    void instrument(ClassNode type, MethodNode method, String file, boolean isTest) {
        if (Arrays.stream(method.instructions.toArray()).anyMatch(node -> node instanceof LineNumberNode)) {
            new Rewrite(method, new Site(file, method.name, isTest)).run(type);
        }
    }

    private static final class Rewrite {
        private final MethodNode method;
        private final Site site;
        private final InsnList body;
        private final List<AbstractInsnNode> original;
        /** The new local that holds the call. */
        private final int slot;
        private final boolean isConstructor;

        Rewrite(MethodNode method, Site site) {
            this.method = method;
            this.site = site;
            body = method.instructions;
            original = Arrays.asList(body.toArray());
            slot = method.maxLocals++;
            isConstructor = method.name.equals("<init>");
        }

        void run(ClassNode type) {
            InsnList entry = entry();
            // Looking a local up needs the instructions' positions, which the first insertion changes.
            String[] stored = original.stream().map(this::storedVariable).toArray(String[]::new);
            List<Integer> lines = new ArrayList<>();
            for (int i = 0; i < stored.length; i++) {
                probe(original.get(i), stored[i], type);
            }
            probeLines(method, line -> {
                lines.add(line);
                return code(call(), constant(lines.size() - 1), invoke("line", "(L" + CALL + ";I)V"));
            });
            site.lines = lines.stream().mapToInt(Integer::intValue).toArray();
            // The verifier allows no handler around a constructor's call of super.
            if (!isConstructor) {
                entry.add(catchAll((type.version & 0xffff) >= Opcodes.V1_6));
            }
            body.insert(entry);
        }

        private InsnList entry() {
            InsnList entry = code(constant(site.id), invoke("enter", "(I)L" + CALL + ";"), new VarInsnNode(Opcodes.ASTORE, slot));
            site.variables.add(Type.getReturnType(method.desc).getDescriptor().substring(0, 1));
            boolean isStatic = (method.access & Opcodes.ACC_STATIC) != 0;
            int local = isStatic ? 0 : 1;
            for (Type parameter : Type.getArgumentTypes(method.desc)) {
                String named = variableAt(local, instructionAfter(body.getFirst()));
                // Where locals have names, a parameter with none is the compiler's own.
                boolean hasNames = method.localVariables != null && !method.localVariables.isEmpty();
                if (!site.isTest && (named != null || !hasNames)) {
                    site.parameters++;
                    entry.add(new VarInsnNode(parameter.getOpcode(Opcodes.ILOAD), local));
                    entry.add(store(parameter, hasNames ? named : parameter.getDescriptor().charAt(0) + "arg" + site.parameters));
                }
                local += parameter.getSize();
            }
            if (!isStatic && !isConstructor) {
                entry.add(receiver());
            }
            return entry;
        }

        private void probe(AbstractInsnNode node, String stored, ClassNode type) {
            if (node instanceof FrameNode) {
                addCall(((FrameNode) node).local);
            } else if (stored != null) {
                Type kind = "L[".indexOf(stored.charAt(0)) >= 0 ? OBJECT : Type.getType(stored.substring(0, 1));
                InsnList probe = code(new VarInsnNode(kind.getOpcode(Opcodes.ILOAD), storedSlot(node)));
                probe.add(store(kind, stored));
                body.insert(node, probe);
            } else if (isReturn(node)) {
                body.insertBefore(node, exit());
            } else if (node.getOpcode() == Opcodes.GETFIELD || node.getOpcode() == Opcodes.PUTFIELD) {
                if (((FieldInsnNode) node).owner.equals(type.name)) {
                    site.fields.add(((FieldInsnNode) node).name);
                }
            } else if (node instanceof MethodInsnNode) {
                MethodInsnNode callee = (MethodInsnNode) node;
                if ((callee.name.equals("exit") || callee.name.equals("halt")) && callee.owner.startsWith("java/lang/")) {
                    body.insertBefore(node, invoke("exit", "()V"));
                }
            }
        }

        private InsnList exit() {
            Type result = Type.getReturnType(method.desc);
            InsnList exit = isConstructor ? receiver() : new InsnList();
            if (result.getSize() > 0) {
                exit.add(new InsnNode(result.getSize() == 2 ? Opcodes.DUP2 : Opcodes.DUP));
                exit.add(store(result, site.variables.get(0)));
            }
            exit.add(code(call(), invoke("returned", "(L" + CALL + ";)V")));
            return exit;
        }

        /** Appends a handler for whatever the method throws, and returns the label where it takes effect. */
        private LabelNode catchAll(boolean hasFrames) {
            LabelNode start = new LabelNode();
            LabelNode handler = new LabelNode();
            body.add(handler);
            if (hasFrames) {
                FrameNode frame = new FrameNode(Opcodes.F_NEW, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
                frame.local = new ArrayList<>();
                addCall(frame.local);
                body.add(frame);
            }
            body.add(code(new InsnNode(Opcodes.DUP), call(), invoke("threw", "(Ljava/lang/Throwable;L" + CALL + ";)V")));
            body.add(new InsnNode(Opcodes.ATHROW));
            method.tryCatchBlocks.add(new TryCatchBlockNode(start, handler, handler, null));
            return start;
        }

        private void addCall(List<Object> locals) {
            int used = locals.stream().mapToInt(kind -> Opcodes.LONG.equals(kind) || Opcodes.DOUBLE.equals(kind) ? 2 : 1).sum();
            for (; used < slot; used++) {
                locals.add(Opcodes.TOP);
            }
            locals.add(CALL);
        }

        private String storedVariable(AbstractInsnNode node) {
            String variable = site.isTest || storedSlot(node) < 0 ? null : variableAt(storedSlot(node), instructionAfter(node));
            if (variable == null) {
                return null;
            }
            // The slot may pass to a variable of another type right after this store.
            int opcode = node.getOpcode() == Opcodes.IINC ? Opcodes.ISTORE : node.getOpcode();
            return new String[] {"IZBCS", "J", "F", "D", "L["}[opcode - Opcodes.ISTORE].indexOf(variable.charAt(0)) < 0 ? null : variable;
        }

        private static int storedSlot(AbstractInsnNode node) {
            if (node instanceof IincInsnNode) {
                return ((IincInsnNode) node).var;
            }
            return node.getOpcode() >= Opcodes.ISTORE && node.getOpcode() <= Opcodes.ASTORE ? ((VarInsnNode) node).var : -1;
        }

        /** The variable in a slot, as {@link Site#variables} spells it; null if the source has none there. */
        private String variableAt(int local, AbstractInsnNode node) {
            if (node == null || method.localVariables == null) {
                return null;
            }
            int at = body.indexOf(node);
            for (LocalVariableNode variable : method.localVariables) {
                if (variable.index == local && body.indexOf(variable.start) <= at && at < body.indexOf(variable.end)) {
                    return variable.name.contains("$") ? null : variable.desc.charAt(0) + variable.name;
                }
            }
            return null;
        }

        /** Hands over the value on top of the stack. */
        private InsnList store(Type type, String variable) {
            if (!site.variables.contains(variable)) {
                site.variables.add(variable);
            }
            Type passed = type.getSort() >= Type.ARRAY ? OBJECT : type.getSort() <= Type.INT ? Type.INT_TYPE : type;
            String descriptor = "(" + passed.getDescriptor() + "L" + CALL + ";I)V";
            return code(call(), constant(site.variables.indexOf(variable)), invoke("store", descriptor));
        }

        private InsnList receiver() {
            return code(new VarInsnNode(Opcodes.ALOAD, 0), call(), invoke("receiver", "(Ljava/lang/Object;L" + CALL + ";)V"));
        }

        private AbstractInsnNode call() {
            return new VarInsnNode(Opcodes.ALOAD, slot);
        }

        private static AbstractInsnNode invoke(String name, String descriptor) {
            return new MethodInsnNode(Opcodes.INVOKESTATIC, CALL, name, descriptor, false);
        }
    }
}
