package patchdeck.trace;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import patchdeck.Events;
import patchdeck.Rebuild;
import patchdeck.Recorder;
import patchdeck.probe.Hits;

/** Records footprints, with a probe at the start of each method. */
public final class AsmRecorder implements Recorder {
    private final Events events;
    private final Probes probes = new EntryProbes();
    /** The parts that each probe stands for. */
    private final Map<Integer, List<Integer>> byProbe = new HashMap<>();
    /** The parts that were used with no probe to tell. */
    private final Set<Integer> used = new TreeSet<>();

    public AsmRecorder(Events events) {
        this.events = events;
    }

    @Override
    public synchronized byte[] transform(String className, byte[] bytes, boolean isTest) {
        used.add(Parts.ofClass(className.replace('.', '/')));
        try {
            return probes.transform(className, bytes, isTest);
        } catch (RuntimeException unreadable) {
            used.add(Parts.ANY);
            return bytes;
        }
    }

    @Override
    public synchronized void askedForResource(String name) {
        if (name.endsWith(".class") || name.endsWith(".java")) {
            used.add(Parts.ANY);
        }
    }

    @Override
    public synchronized void reportFootprint() {
        Hits.take().stream().forEach(probe -> used.addAll(byProbe.get(probe)));
        events.footprint(used);
        used.clear();
    }

    @Override
    public void reportChanges(Rebuild rebuild) {
        events.changed(Parts.changedBy(rebuild));
    }

    private final class EntryProbes extends Probes {
        @Override
        void instrument(ClassNode type, MethodNode method, String file, boolean isTest) {
            List<Integer> parts = new ArrayList<>();
            parts.add(Parts.ofMethod(type, method));
            if (Parts.looksPastItsLoader(method)) {
                parts.add(Parts.ANY);
            }
            int probe = Hits.newId();
            byProbe.put(probe, parts);
            MethodInsnNode hit = new MethodInsnNode(Opcodes.INVOKESTATIC, "patchdeck/probe/Hits", "hit", "(I)V", false);
            method.instructions.insert(code(constant(probe), hit));
        }
    }
}
