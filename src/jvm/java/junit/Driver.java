package patchdeck.junit;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import junit.framework.AssertionFailedError;
import junit.framework.JUnit4TestAdapter;
import junit.framework.JUnit4TestAdapterCache;
import junit.framework.JUnit4TestCaseFacade;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestListener;
import junit.framework.TestResult;
import junit.framework.TestSuite;
import org.junit.runner.Description;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;

/** Runs one JUnit 3 or 4 class by Ant's rules, and names its failures by Defects4J's. */
public final class Driver implements TestListener {
    private static final Pattern NAME = Pattern.compile("([^\\[(]*)(?:\\[.*\\])?\\((.*)\\)\\s*", Pattern.DOTALL);

    private final String className;
    private final Consumer<String[]> events;
    private boolean classHasFailed;

    private Driver(String className, Consumer<String[]> events) {
        this.className = className;
        this.events = events;
    }

    /**
     * @param methods the methods to run; all of them if empty
     * @param skipped each {@code Class::method} to leave out
     */
    public static void run(
            ClassLoader loader, String className, List<String> methods, List<String> skipped, Consumer<String[]> events) {
        Driver driver = new Driver(className, events);
        TestResult result = new TestResult();
        result.addListener(driver);
        try {
            Predicate<String> wanted = method ->
                    (methods.isEmpty() || methods.contains(method)) && !skipped.contains(className + "::" + method);
            suite(Class.forName(className, true, loader), methods, wanted).run(result);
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

    private static Test suite(Class<?> type, List<String> methods, Predicate<String> wanted) throws Exception {
        if (methods.isEmpty() && Arrays.stream(type.getMethods())
                .anyMatch(method -> method.getName().equals("suite") && method.getParameterCount() == 0)) {
            return pruned((Test) type.getMethod("suite").invoke(null), wanted);
        }
        if (!TestCase.class.isAssignableFrom(type)) {
            return pruned(new JUnit4TestAdapter(type), wanted);
        }
        if (methods.isEmpty()) {
            return pruned(new TestSuite(type), wanted);
        }
        TestSuite suite = new TestSuite(type.getName());
        methods.forEach(method -> suite.addTest(TestSuite.createTest(type, method)));
        return suite;
    }

    private static Test pruned(Test test, Predicate<String> wanted) throws NoTestsRemainException {
        if (test instanceof JUnit4TestAdapter) {
            ((JUnit4TestAdapter) test).filter(new Filter() {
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
        } else if (test.getClass() == TestSuite.class) {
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

    private static boolean isClassFailure(String method) {
        return method.equals("warning") || method.equals("initializationError");
    }

    @Override
    public void startTest(Test test) {
        events.accept(new String[] {"start", test.toString()});
    }

    @Override
    public void endTest(Test test) {
        events.accept(new String[] {"end", test.toString()});
    }

    @Override
    public void addFailure(Test test, AssertionFailedError thrown) {
        addError(test, thrown);
    }

    @Override
    public void addError(Test test, Throwable thrown) {
        Matcher name = NAME.matcher(String.valueOf(test));
        String id = className;
        if (name.matches() && !isClassFailure(name.group(1))
                && Arrays.stream(thrown.getStackTrace()).noneMatch(frame -> frame.getMethodName().equals("createTest"))) {
            id = (test instanceof JUnit4TestCaseFacade ? name.group(2) : test.getClass().getName()) + "::" + name.group(1);
        } else if (classHasFailed) {
            return;
        } else {
            classHasFailed = true;
        }
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        events.accept(new String[] {"fail", id, trace.toString()});
    }
}
