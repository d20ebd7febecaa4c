package patchdeck.junit;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import patchdeck.TestListener;

/**
 * Runs one class on the JUnit Platform, and leaves its tests of JUnit 3 and 4 to {@link Driver}. A test is named by its
 * method, never by its display name: {@code Outer$Nested::method[2]} is the second case of a parameterized or dynamic one.
 */
public final class PlatformDriver implements TestExecutionListener {
    private final String className;
    private final TestListener events;
    private TestPlan plan;

    private PlatformDriver(String className, TestListener events) {
        this.className = className;
        this.events = events;
    }

    /** As {@link Driver#run}. */
    public static void run(
            ClassLoader loader, String className, List<String> methods, List<String> skipped, TestListener events) {
        BiPredicate<String, String> wanted = (owner, method) -> !skipped.contains(owner + "::" + method)
                && (methods.isEmpty() || owner.equals(className) && methods.contains(method));
        try {
            Class<?> type = Class.forName(className, false, loader);
            Launcher launcher = LauncherFactory.create();
            launcher.execute(request(type, wanted), new PlatformDriver(className, events));
            if (Driver.hasTests(type)) {
                Driver.run(loader, className, methods, skipped, events);
            }
        } catch (Throwable thrown) {
            events.failed(className, traceOf(thrown));
        }
    }

    private static LauncherDiscoveryRequest request(Class<?> type, BiPredicate<String, String> wanted) {
        PostDiscoveryFilter filter = (TestDescriptor test) -> FilterResult.includedIf(
                method(test.getSource()).map(it -> wanted.test(it.getClassName(), it.getMethodName())).orElse(true));
        return LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(type))
                .filters(EngineFilter.excludeEngines("junit-vintage"), filter)
                // Coverage goes by test, so they run one at a time.
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                .build();
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) {
            events.started(test.getUniqueId(), nameOf(test));
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        boolean hasFailed = result.getStatus() == TestExecutionResult.Status.FAILED;
        String name = nameOf(test);
        // A method that fails to give its cases is a failed test.
        boolean standsForTest = test.isTest() || hasFailed && name.contains("::");
        if (standsForTest && !test.isTest()) {
            events.started(test.getUniqueId(), name);
        }
        if (hasFailed) {
            events.failed(name, result.getThrowable().map(PlatformDriver::traceOf).orElse(""));
        } else if (standsForTest && result.getStatus() == TestExecutionResult.Status.ABORTED) {
            events.skipped(name);
        }
        if (standsForTest) {
            events.ended();
        }
    }

    /** A dynamic test may claim any source, so the outermost method is the one that made it. */
    private String nameOf(TestIdentifier test) {
        String name = null;
        for (TestIdentifier part = test; part != null; part = plan.getParent(part).orElse(null)) {
            name = method(part.getSource()).map(it -> it.getClassName() + "::" + it.getMethodName()).orElse(name);
        }
        if (name == null) {
            TestSource source = test.getSource().orElse(null);
            return source instanceof ClassSource ? ((ClassSource) source).getClassName() : className;
        }
        StringBuilder numbered = new StringBuilder(name);
        for (UniqueId.Segment segment : UniqueId.parse(test.getUniqueId()).getSegments()) {
            if (segment.getValue().startsWith("#")) {
                numbered.append('[').append(segment.getValue().substring(1)).append(']');
            }
        }
        return numbered.toString();
    }

    private static Optional<MethodSource> method(Optional<TestSource> source) {
        return source.filter(MethodSource.class::isInstance).map(MethodSource.class::cast);
    }

    private static String traceOf(Throwable thrown) {
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        return trace.toString();
    }
}
