package patchdeck.trace;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import patchdeck.probe.Hits;

/** The probes for the other tests. Only lines that a trigger ran get one, since all others score zero. */
final class SpectrumProbes extends Probes {
    private final Map<String, Integer> lines = new HashMap<>();
    private final Map<String, Integer> types = new HashMap<>();
    private final Classes classes;
    private final int firstId;

    /** @param watched each {@code file:line} */
    SpectrumProbes(List<String> watched, Classes classes) {
        this.classes = classes;
        firstId = Hits.newId() + 1;
        watched.forEach(line -> lines.put(line, Hits.newId()));
    }

    /** The watched lines among {@code hits}, in their order, as a 1 or a 0 each. */
    String spell(BitSet hits) {
        char[] spelled = new char[lines.size()];
        for (int i = 0; i < spelled.length; i++) {
            spelled[i] = hits.get(firstId + i) ? '1' : '0';
        }
        return new String(spelled);
    }

    @Override
    void instrument(ClassNode type, MethodNode method, String file, boolean isTest) {
        InsnList body = method.instructions;
        boolean isInitialiser = method.name.equals("<clinit>");
        for (AbstractInsnNode node : body.toArray()) {
            if (node.getOpcode() == Opcodes.GETSTATIC && !((FieldInsnNode) node).owner.equals(type.name)) {
                body.insert(node, use(((FieldInsnNode) node).owner));
            } else if (isInitialiser && isReturn(node)) {
                body.insertBefore(node, code(constant(id(type.name)), invoke("initialised", "(I)V")));
            }
        }
        if (!isTest) {
            probeLines(method, line -> lines.containsKey(file + ":" + line) ? hit(lines.get(file + ":" + line)) : code());
        }
        if (isInitialiser) {
            body.insert(invoke("initialising", "()V"));
        } else if ((method.access & Opcodes.ACC_STATIC) != 0 || method.name.equals("<init>") || isTest) {
            body.insert(use(type.name));
        }
    }

    /** Using a class initialises it and its superclasses. */
    private InsnList use(String type) {
        InsnList probes = new InsnList();
        for (String initialised : classes.initialisedWith(type)) {
            probes.add(hit(id(initialised)));
        }
        return probes;
    }

    private int id(String type) {
        return types.computeIfAbsent(type, absent -> Hits.newId());
    }

    private static InsnList hit(int id) {
        return code(constant(id), invoke("hit", "(I)V"));
    }

    private static AbstractInsnNode invoke(String name, String descriptor) {
        return new MethodInsnNode(Opcodes.INVOKESTATIC, "patchdeck/probe/Hits", name, descriptor, false);
    }
}
