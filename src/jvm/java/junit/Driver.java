package patchdeck.junit;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import junit.framework.AssertionFailedError;
import junit.framework.JUnit4TestAdapter;
import junit.framework.JUnit4TestAdapterCache;
import junit.framework.JUnit4TestCaseFacade;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestResult;
import junit.framework.TestSuite;
import org.junit.runner.Description;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import patchdeck.TestListener;

/** Runs one JUnit 3 or 4 class by Ant's rules, and names its tests by Defects4J's. */
public final class Driver implements junit.framework.TestListener {
    private static final Pattern NAME = Pattern.compile("([^\\[(]*)(\\[.*\\])?\\((.*)\\)\\s*", Pattern.DOTALL);

    private final String className;
    private final TestListener events;
    private boolean classHasFailed;

    private Driver(String className, TestListener events) {
        this.className = className;
        this.events = events;
    }

    /**
     * @param methods the methods to run; all of them if empty
     * @param skipped each {@code Class::method} to leave out
     */
    public static void run(
            ClassLoader loader, String className, List<String> methods, List<String> skipped, TestListener events) {
        Driver driver = new Driver(className, events);
        TestResult result = new TestResult();
        result.addListener(driver);
        try {
            Predicate<String> wanted = method ->
                    (methods.isEmpty() || methods.contains(method)) && !skipped.contains(className + "::" + method);
            driver.suite(Class.forName(className, true, loader), methods, wanted).run(result);
        } catch (NoTestsRemainException none) {
            // patchdeck notices the tests that it did not see.
        } catch (InvocationTargetException thrown) {
            driver.addError(null, thrown.getCause());
        } catch (Throwable thrown) {
            driver.addError(null, thrown);
        } finally {
            // The cache would keep every test class's loader alive.
            JUnit4TestAdapterCache.getDefault().clear();
        }
    }

    /** Whether the class has tests of JUnit 3 or 4. */
    static boolean hasTests(Class<?> type) {
        return Test.class.isAssignableFrom(type) || type.isAnnotationPresent(RunWith.class)
                || Arrays.stream(type.getMethods())
                        .anyMatch(method -> method.isAnnotationPresent(org.junit.Test.class) || method.getName().equals("suite"));
    }

    private Test suite(Class<?> type, List<String> methods, Predicate<String> wanted) throws Exception {
        if (methods.isEmpty() && Arrays.stream(type.getMethods())
                .anyMatch(method -> method.getName().equals("suite") && method.getParameterCount() == 0)) {
            return pruned((Test) type.getMethod("suite").invoke(null), wanted);
        }
        if (!TestCase.class.isAssignableFrom(type)) {
            return pruned(new Adapter(type), wanted);
        }
        if (methods.isEmpty()) {
            return pruned(new TestSuite(type), wanted);
        }
        TestSuite suite = new TestSuite(type.getName());
        methods.forEach(method -> suite.addTest(TestSuite.createTest(type, method)));
        return suite;
    }

    private Test pruned(Test test, Predicate<String> wanted) throws NoTestsRemainException {
        if (test instanceof JUnit4TestAdapter) {
            JUnit4TestAdapter adapter = hearingAssumptions((JUnit4TestAdapter) test);
            adapter.filter(new Filter() {
                @Override
                public boolean shouldRun(Description description) {
                    Matcher name = NAME.matcher(description.getDisplayName());
                    return description.isSuite() || !name.matches() || isClassFailure(name.group(1))
                            || wanted.test(name.group(1));
                }

                @Override
                public String describe() {
                    return "the wanted methods";
                }
            });
            return adapter;
        }
        if (test.getClass() == TestSuite.class) {
            TestSuite whole = (TestSuite) test;
            TestSuite kept = new TestSuite(whole.getName());
            for (int i = 0; i < whole.testCount(); i++) {
                Test child = whole.testAt(i);
                if (!(child instanceof TestCase) || wanted.test(((TestCase) child).getName())) {
                    kept.addTest(pruned(child, wanted));
                }
            }
            return kept;
        }
        return test;
    }

    /** A {@code suite} method makes JUnit's own adapter, which passes a failed assumption over in silence. */
    private JUnit4TestAdapter hearingAssumptions(JUnit4TestAdapter adapter) {
        return adapter.getClass() == JUnit4TestAdapter.class ? new Adapter(adapter.getTestClass()) : adapter;
    }

    private static boolean isClassFailure(String method) {
        return method.equals("warning") || method.equals("initializationError");
    }

    /** {@code Class::method[parameters]}, or null where the test stands for its whole class. */
    private static String nameOf(Test test) {
        Matcher name = NAME.matcher(String.valueOf(test));
        if (!name.matches() || isClassFailure(name.group(1))) {
            return null;
        }
        String owner = test instanceof JUnit4TestCaseFacade ? name.group(3) : test.getClass().getName();
        return owner + "::" + name.group(1) + (name.group(2) == null ? "" : name.group(2));
    }

    @Override
    public void startTest(Test test) {
        events.started(test.toString(), nameOf(test));
    }

    @Override
    public void endTest(Test test) {
        events.ended();
    }

    @Override
    public void addFailure(Test test, AssertionFailedError thrown) {
        addError(test, thrown);
    }

    @Override
    public void addError(Test test, Throwable thrown) {
        boolean isInConstructor =
                Arrays.stream(thrown.getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("createTest"));
        String name = isInConstructor ? null : nameOf(test);
        if (name == null && classHasFailed) {
            return;
        }
        classHasFailed |= name == null;
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        events.failed(name == null ? className : name, trace.toString());
    }

    private final class Adapter extends JUnit4TestAdapter {
        Adapter(Class<?> type) {
            super(type, new AssumptionCache());
        }
    }

    /** The adapter gets its notifier from its cache. */
    @SuppressWarnings("serial")
    private final class AssumptionCache extends JUnit4TestAdapterCache {
        @Override
        public RunNotifier getNotifier(TestResult result, JUnit4TestAdapter adapter) {
            RunNotifier notifier = super.getNotifier(result, adapter);
            notifier.addListener(new RunListener() {
                @Override
                public void testAssumptionFailure(Failure failure) {
                    String name = nameOf(asTest(failure.getDescription()));
                    if (name != null) {
                        events.skipped(name);
                    }
                }
            });
            return notifier;
        }
    }
}
