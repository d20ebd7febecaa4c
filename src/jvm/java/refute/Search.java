package patchdeck.refute;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import patchdeck.Events;

/** Tries inputs until one is a counterexample, and keeps those that get somewhere new in the changed code. */
final class Search {
    private static final long LEAST_FUEL = 150_000;
    private static final int FUEL_FACTOR = 4;
    private static final int MOST_FIRST_CALLS = 40;
    private static final int INPUTS_PER_REPORT = 500;

    private final Proof proof;
    private final Events events;
    private final Budget budget;
    private final Dice dice;
    private final Corpus corpus;
    private final Generator generator;
    private final Mutator mutator;
    /** The public methods that can get to the change, the nearest first. */
    private final List<Operation> entrances;
    private Arena arena;
    private int firstCallsLeft;
    private int inputs;
    private int reaching;
    private boolean hasFound;

    Search(Arena arena, Change change, List<Operation> entrances, Proof proof, Events events, Budget budget, long seed) {
        this.arena = arena;
        this.entrances = entrances;
        this.proof = proof;
        this.events = events;
        this.budget = budget;
        dice = new Dice(seed);
        corpus = new Corpus(dice);
        generator = new Generator(arena.api, dice, corpus);
        mutator = new Mutator(arena.api, dice, generator, entrances);
        firstCallsLeft = change.usesStaticState ? MOST_FIRST_CALLS : 0;
        change.constants.forEach(this::learnConstant);
    }

    boolean isOver() {
        return hasFound || budget.isOver();
    }

    /** Runs what a test did, and looks closer than it did. */
    void tryRecorded(Input recorded) throws Exception {
        recorded.steps.forEach(step -> step.arguments.forEach(generator::learn));
        Duel duel = run(mutator.completed(recorded), Arena.AMPLE_FUEL);
        if (corpus.isNew(duel) || (duel.isComplete && dice.oneIn(8))) {
            corpus.add(duel);
        }
    }

    /** Goes on until this share of the budget is used. */
    void explore(double share) throws Exception {
        while (!hasFound && !budget.hasUsed(share) && !(corpus.isEmpty() && entrances.isEmpty())) {
            if (corpus.isEmpty() || (!entrances.isEmpty() && dice.oneIn(6))) {
                tryDirectCall();
            } else {
                tryMutant();
            }
        }
    }

    void report() {
        events.tried(inputs, reaching, budget.spent());
    }

    private void learnConstant(Object constant) {
        generator.learn(constant);
        // A character is compiled as its number.
        if (constant instanceof Integer && (Integer) constant >= '\t' && (Integer) constant <= Character.MAX_VALUE) {
            generator.learn((char) (int) (Integer) constant);
        }
    }

    private void tryDirectCall() throws Exception {
        if (firstCallsLeft > 0) {
            firstCallsLeft--;
            arena = arena.anew(0);
        }
        List<Step> steps = new ArrayList<>();
        generator.call(dice.pickEarly(entrances), Collections.emptyList(), steps);
        keepIfNew(run(new Input(steps), LEAST_FUEL));
    }

    private void tryMutant() throws Exception {
        Corpus.Entry parent = corpus.next();
        Duel duel = run(mutator.mutate(parent.input), Math.min(Arena.AMPLE_FUEL, LEAST_FUEL + FUEL_FACTOR * parent.cost));
        parent.spent += duel.cost;
        keepIfNew(duel);
    }

    private void keepIfNew(Duel duel) {
        if (corpus.isNew(duel)) {
            corpus.add(duel);
        }
    }

    private Duel run(Input input, long fuel) throws Exception {
        // Where both versions have run the same lines, their states seldom differ.
        Duel duel = new Duel(arena).run(input, fuel, it -> it.hasReached() || inputs % 4 == 0);
        reaching += duel.hasEntered() ? 1 : 0;
        inputs++;
        if (inputs < INPUTS_PER_REPORT || inputs % INPUTS_PER_REPORT == 0) {
            report();
        }
        if (duel.disagreement != null) {
            hasFound = proof.establishes(duel.disagreement, arena);
            arena.likeness.distrust(duel.disagreement.input.last().operation);
            // It may have come of what earlier inputs left in static fields.
            arena = arena.anew(0);
        }
        return duel;
    }
}
