package patchdeck.refute;

import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import patchdeck.Events;
import patchdeck.Project;
import patchdeck.Refuter;
import patchdeck.Requests;
import patchdeck.Tests;

/**
 * Serves {@code refute}: it looks for a test that the fix passes and a patch fails. It sends {@code tried} now and then,
 * and at most one {@code counterexample}. Its inputs come, in this order, from the counterexamples to the bug's other
 * patches, from the project's tests, from mutants of those, and from direct calls.
 */
public final class AsmRefuter implements Refuter {
    private static final int MOST_ENTRANCES = 60;
    private static final int MOST_TEST_CLASSES = 12;
    /** The shares of the budget: for the nearest tests, for a first search from them, and for further tests. */
    private static final double FIRST_HARVEST = 0.3;
    private static final double FIRST_SEARCH = 0.4;
    private static final double SECOND_HARVEST = 0.6;

    private final Tests tests;
    private final Events events;
    private final Project project;

    private Budget budget;
    private Search search;

    public AsmRefuter(Project project, Tests tests, Events events) {
        this.project = project;
        this.tests = tests;
        this.events = events;
    }

    /** The request, as {@code Request::Refute} has it. */
    private static final class Order {
        final File scratch;
        final File ofFix;
        final File ofPatch;
        final String className;
        final String pattern;
        final long seed;
        final double seconds;
        final List<String> earlierSources;
        final List<String> triggers;
        final List<String> suite;

        Order(List<String> fields) {
            scratch = new File(fields.get(0));
            ofFix = new File(scratch, "fix");
            ofPatch = new File(scratch, "patch");
            className = fields.get(1);
            pattern = fields.get(2);
            seed = Long.parseUnsignedLong(fields.get(3));
            seconds = Double.parseDouble(fields.get(4));
            earlierSources = Requests.items(fields.get(5));
            triggers = Requests.items(fields.get(6));
            suite = Requests.items(fields.get(7));
        }

        List<String> triggerClasses() {
            return triggers.stream().map(trigger -> trigger.split("::")[0]).collect(Collectors.toList());
        }
    }

    @Override
    public void refute(List<String> fields) throws Exception {
        Order order = new Order(fields);
        budget = new Budget(order.seconds);
        Versions versions = new Versions(project, tests.junitLoader(), order.ofFix, order.ofPatch);
        Set<String> classes = new TreeSet<>(versions.mainClasses);
        classes.addAll(versions.testClasses);
        CallGraph graph = new CallGraph(versions.fix, classes);
        Map<String, Integer> distances = graph.distancesTo(versions.change.methods);
        Api api = new Api(versions.fix, graph);
        TestBench bench = new TestBench(project, tests, order.scratch);

        Arena arena = new Arena(versions, api);
        Proof proof = proofFor(order, versions, api, bench);
        search = new Search(arena, versions.change, entrancesOf(distances, versions, api), proof, events, budget, order.seed);
        Watchdog.start();

        File earlier = order.earlierSources.isEmpty() ? null : bench.compile(order.earlierSources, versions.fix);
        if (earlier != null) {
            Set<String> names = Versions.classesIn(earlier);
            tryTests(new Harvest(tests, api, versions.fix.under(earlier), names, true), new ArrayList<>(names), 1);
        }
        Set<String> targets = new LinkedHashSet<>(order.triggers);
        targets.addAll(order.triggerClasses());
        Harvest.nearest(order.suite, graph, distances, versions.change).stream().limit(MOST_TEST_CLASSES).forEach(targets::add);
        searchFrom(new Harvest(tests, api, versions.fix, versions.testClasses, arena.isChangeUnseen), new ArrayList<>(targets));
        Watchdog.rest();
        search.report();
    }

    private Proof proofFor(Order order, Versions versions, Api api, TestBench bench) throws Exception {
        Counterexample.Style style = bench.styleOf(versions.fix.bytesOf(order.pattern));
        String home = Types.packageOf(order.pattern);
        Function<Disagreement, Counterexample> writer =
                found -> new Counterexample(found, api, versions.patch, style, home, order.className);
        return new Proof(versions, bench, writer, events);
    }

    private static List<Operation> entrancesOf(Map<String, Integer> distances, Versions versions, Api api) {
        return distances.keySet().stream()
                .filter(method -> versions.mainClasses.contains(CallGraph.ownerOf(method).replace('/', '.')))
                .map(method -> api.operation(method).orElse(null))
                .filter(operation -> operation != null && operation.home() == null && !operation.member.isSynthetic())
                .limit(MOST_ENTRANCES)
                .collect(Collectors.toList());
    }

    private void searchFrom(Harvest harvest, List<String> targets) throws Exception {
        tryTests(harvest, targets, FIRST_HARVEST);
        search.explore(FIRST_SEARCH);
        tryTests(harvest, targets, SECOND_HARVEST);
        search.explore(1);
    }

    /** Takes tests from the front of the list, until this share of the budget is used. */
    private void tryTests(Harvest harvest, List<String> targets, double share) throws Exception {
        while (!targets.isEmpty() && !search.isOver() && !budget.hasUsed(share)) {
            for (Input input : harvest.inputsOf(targets.remove(0), () -> budget.hasUsed(SECOND_HARVEST))) {
                if (!search.isOver() && !budget.hasUsed(Math.max(share, SECOND_HARVEST))) {
                    search.tryRecorded(input);
                }
            }
        }
    }
}
