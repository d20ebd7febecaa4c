package patchdeck.refute;

import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import patchdeck.TestListener;
import patchdeck.Tests;

/** Runs the project's tests on the fix, and gives what they do as inputs. */
final class Harvest {
    private static final long FUEL_OF_A_TEST = 10_000_000;
    private static final long FUEL_OF_A_CLASS = 60_000_000;

    private final Tests tests;
    private final Api api;
    private final Version recorded;
    private final boolean isChangeUnseen;

    Harvest(Tests tests, Api api, Version fix, Set<String> testClasses, boolean isChangeUnseen) throws IOException {
        this.tests = tests;
        this.api = api;
        this.isChangeUnseen = isChangeUnseen;
        recorded = fix.with(new RecordingProbes(testClasses)::insert);
    }

    /** Those of the suite's classes that can get to the change, the nearest first. */
    static List<String> nearest(List<String> suite, CallGraph graph, Map<String, Integer> distances, Change change) {
        Map<String, Integer> ofClass = new HashMap<>();
        distances.forEach((method, distance) -> {
            String outer = CallGraph.ownerOf(method).split("\\$")[0];
            if (!ofClass.containsKey(outer.replace('/', '.'))) {
                graph.subtypesOf(outer).forEach(heir -> ofClass.putIfAbsent(heir.replace('/', '.'), distance));
            }
        });
        Comparator<String> byName = Comparator.comparing(test -> !isNamedAfter(test, change));
        return suite.stream()
                .filter(ofClass::containsKey)
                .sorted(byName.thenComparing(ofClass::get))
                .collect(Collectors.toList());
    }

    private static boolean isNamedAfter(String test, Change change) {
        String tested = test.replace("Test", "").replace('.', '/');
        return change.methods.stream().anyMatch(method -> method.startsWith(tested + ".") || method.startsWith(tested + "$"));
    }

    /** @param target {@code Class} or {@code Class::method} */
    List<Input> inputsOf(String target, BooleanSupplier isOver) throws Exception {
        Defaults.restore();
        Transcript transcript = new Transcript(isChangeUnseen);
        new Recorder(api, transcript);
        Watchdog.feed();
        Guard.begin(FUEL_OF_A_TEST);
        tests.runIn(recorded.guarded(), target, new Listener(transcript, isOver));
        return transcript.inputs;
    }

    /** Hands each test its fuel. With none, it ends at once. */
    private static final class Listener implements TestListener {
        private final Transcript transcript;
        private final BooleanSupplier isOver;
        private long fuelOfClass = FUEL_OF_A_CLASS;

        Listener(Transcript transcript, BooleanSupplier isOver) {
            this.transcript = transcript;
            this.isOver = isOver;
        }

        @Override
        public void started(String name, String test) {
            Watchdog.feed();
            Guard.begin(fuelOfClass < 0 || isOver.getAsBoolean() ? 0 : FUEL_OF_A_TEST);
        }

        @Override
        public void skipped(String test) {}

        @Override
        public void failed(String test, String trace) {}

        @Override
        public void ended() {
            fuelOfClass -= FUEL_OF_A_TEST - Math.max(0, Guard.fuel());
            // The watchdog may have cut the test short.
            Thread.interrupted();
            Recorder.caught();
            transcript.endTest();
            Guard.begin(FUEL_OF_A_TEST);
        }
    }
}
