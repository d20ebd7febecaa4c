package patchdeck.refute;

import java.io.File;
import java.util.function.Function;
import patchdeck.Events;

/** Takes a disagreement through all that a counterexample must stand, and reports one that has. */
final class Proof {
    private static final int ERAS = 3;
    private static final int RUNS_IN_AN_ERA = 4;
    private static final int RUNS_UNDER_JUNIT = 3;
    private static final double SECONDS_TO_SHRINK = 2;

    private final Versions versions;
    private final TestBench bench;
    private final Function<Disagreement, Counterexample> writer;
    private final Events events;

    Proof(Versions versions, TestBench bench, Function<Disagreement, Counterexample> writer, Events events) {
        this.versions = versions;
        this.bench = bench;
        this.writer = writer;
        this.events = events;
    }

    /** Returns whether it has reported a counterexample. */
    boolean establishes(Disagreement found, Arena arena) throws Exception {
        Arena fresh = arena.anew(0);
        if (!found.isRepeatedBy(fresh.replay(found.input))) {
            return false;
        }
        boolean needsFirstCall = !found.isRepeatedBy(fresh.replay(found.input));
        Function<Input, Disagreement> replay = input -> (needsFirstCall ? arena.anew(0) : fresh).replay(input);
        Disagreement shrunk = Shrinker.shrink(found, replay, new Budget(SECONDS_TO_SHRINK)::isOver);
        return isSteady(shrunk, arena, needsFirstCall) && holdsUnderJUnit(writer.apply(shrunk));
    }

    /** Whether it rests on no clock, no chance and no identity hash. */
    private static boolean isSteady(Disagreement found, Arena arena, boolean needsFirstCall) {
        for (int era = 1; era <= ERAS; era++) {
            Arena fresh = arena.anew(era);
            for (int run = 0; run < RUNS_IN_AN_ERA; run++) {
                if (!found.isRepeatedBy((needsFirstCall ? arena.anew(era) : fresh).replay(found.input))) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean holdsUnderJUnit(Counterexample test) throws Exception {
        File compiled = bench.compile(test, versions.fix);
        if (compiled == null || bench.compile(test, versions.patch) == null) {
            return false;
        }
        for (int run = 0; run < RUNS_UNDER_JUNIT; run++) {
            if (!bench.passes(versions.fix.under(compiled).untouched(), test.className)) {
                return false;
            }
        }
        // Nothing is known of the buggy version, which may hang or exit.
        Guard.begin(10 * Arena.AMPLE_FUEL);
        Guard.setClock(System.currentTimeMillis(), 0);
        boolean passesOnBuggy = bench.passes(versions.buggy.under(compiled).guarded(), test.className);

        // A hang leaves its thread behind, so it goes last, and once.
        for (int run = test.isOfAHang ? 1 : RUNS_UNDER_JUNIT; run > 0; run--) {
            if (bench.passes(versions.patch.under(compiled).untouched(), test.className)) {
                return false;
            }
        }
        String name = test.className + "::" + Counterexample.METHOD;
        events.counterexample(name, test.source, test.call, test.onFix, test.onPatch, passesOnBuggy);
        return true;
    }
}
