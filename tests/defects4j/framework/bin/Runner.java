import java.io.PrintStream;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Stands for Ant's unforked junit task, and writes the two result files. */
public final class Runner {
    private static int skipped;

    private Runner() {}

    public static void main(String[] targets) throws Exception {
        PrintStream started = new PrintStream("all_tests");
        PrintStream failing = new PrintStream("failing_tests");
        JUnitCore junit = new JUnitCore();
        junit.addListener(new RunListener() {
            @Override
            public void testStarted(Description test) {
                started.println(test);
            }

            @Override
            public void testAssumptionFailure(Failure failure) {
                skipped++;
            }

            @Override
            public void testFailure(Failure failure) {
                Description test = failure.getDescription();
                failing.println("--- " + test.getClassName() + "::" + test.getMethodName());
                failure.getException().printStackTrace(failing);
            }
        });
        for (String target : targets) {
            String[] parts = target.split("::");
            Class<?> type = Class.forName(parts[0]);
            System.out.println("    [junit] Running " + parts[0]);
            skipped = 0;
            int run = junit.run(parts.length == 1 ? Request.aClass(type) : Request.method(type, parts[1])).getRunCount();
            System.out.println("    [junit] Tests run: " + run + ", Skipped: " + skipped + ", Time elapsed: 0 sec");
        }
        System.out.println("\nBUILD SUCCESSFUL");
        System.exit(0);
    }
}
