package patchdeck.refute;

import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** A disagreement as a JUnit test, and as a reviewer is to read it. */
final class Counterexample {
    /** Which JUnit the project's tests are written for. */
    enum Style {
        JUNIT_3("junit.framework.TestCase", null),
        JUNIT_4("org.junit.Test", "org.junit.Assert"),
        JUNIT_5("org.junit.jupiter.api.Test", "org.junit.jupiter.api.Assertions");

        final String marker;
        final String assertions;

        Style(String marker, String assertions) {
            this.marker = marker;
            this.assertions = assertions;
        }
    }

    static final String METHOD = "testCounterexample";
    /** What a test allows a call that hangs on the patch. */
    private static final int TIME_LIMIT_MILLIS = 4000;

    final String className;
    final String source;
    /** The statements, and last the call on which the versions part. */
    final List<String> call;
    final String onFix;
    final String onPatch;
    final boolean isOfAHang;

    private final Disagreement disagreement;
    private final Listing listing;

    Counterexample(Disagreement disagreement, Api api, Version patch, Style style, String usualHome, String simpleName) {
        this.disagreement = disagreement;
        listing = new Listing(disagreement.input, usualHome);
        isOfAHang = disagreement.patch.kind == Outcome.Kind.HUNG;
        className = listing.home.isEmpty() ? simpleName : listing.home + "." + simpleName;
        call = new ArrayList<>(listing.statements);
        call.add(listing.lastExpression);
        onFix = describe(disagreement.fix, disagreement.patch);
        onPatch = describe(disagreement.patch, disagreement.fix);

        List<String> body = new ArrayList<>(listing.statements);
        body.addAll(disagreement.fix.hasThrown() ? expectingException(api, patch) : Collections.singletonList(expectingValue()));
        source = String.join("\n", file(style, simpleName, isOfAHang ? limited(body, style) : body)) + "\n";
    }

    private String describe(Outcome outcome, Outcome other) {
        Object value = outcome.value;
        if (outcome.kind == Outcome.Kind.HUNG) {
            return "does not end";
        } else if (outcome.hasThrown()) {
            return "throws " + Types.publicFormOf(value.getClass()).getSimpleName();
        } else if (disagreement.input.last().operation.result == void.class) {
            return "returns normally";
        } else if (!Types.isLiteral(value)) {
            String type = Types.publicFormOf(value.getClass()).getSimpleName();
            return (type.matches("(?i)[aeio].*") ? "returns an " : "returns a ") + type;
        }
        boolean haveValues = value != null && other.hasReturned() && other.value != null;
        boolean differInClass = haveValues && other.value.getClass() != value.getClass();
        return "returns " + (differInClass ? Literals.boxed(value) : Literals.of(value));
    }

    private List<String> expectingException(Api api, Version patch) {
        Class<?> caught = Types.publicFormOf(api.typeOf(disagreement.fix.value));
        // The class may have come with the fix.
        while (patch.bytesOf(caught.getName()) == null && !Types.isOfTheJdk(caught)) {
            caught = Types.publicFormOf(caught.getSuperclass());
        }
        String exception = listing.nameOf(caught);
        return Arrays.asList(
                "try {",
                "    " + listing.lastExpression + ";",
                "    fail(\"expected " + exception + "\");",
                "} catch (" + exception + " expected) {",
                "}");
    }

    private String expectingValue() {
        Operation last = disagreement.input.last().operation;
        Object value = disagreement.fix.value;
        String actual = listing.lastExpression;
        if (!disagreement.isOfValues() && last.member instanceof Executable) {
            return actual + ";";
        } else if (value == null || !Types.isLiteral(value)) {
            return (value == null ? "assertNull(" : "assertNotNull(") + actual + ");";
        } else if (last.result == boolean.class) {
            return ((Boolean) value ? "assertTrue(" : "assertFalse(") + actual + ");";
        } else if (last.result == double.class || last.result == float.class) {
            return expectingReal(((Number) value).doubleValue(), actual);
        }
        String expected = last.result.isPrimitive() ? Literals.of(value) : Literals.boxed(value);
        return "assertEquals(" + expected + ", " + actual + ");";
    }

    private static String expectingReal(double value, String actual) {
        if (Double.isNaN(value)) {
            return "assertTrue(Double.isNaN(" + actual + "));";
        }
        String tolerance = Double.isInfinite(value) ? "0.0" : String.format("%.0e", Likeness.toleranceAt(value));
        return "assertEquals(" + Literals.of(value) + ", " + actual + ", " + tolerance + ");";
    }

    /** JUnit 4 has its limit in the annotation. The others run the test in a thread of its own. */
    private List<String> limited(List<String> body, Style style) {
        if (style == Style.JUNIT_4) {
            return body;
        }
        Arrays.asList("Callable", "FutureTask", "TimeUnit").forEach(name -> listing.imports.add("java.util.concurrent." + name));
        List<String> lines = new ArrayList<>();
        lines.add("FutureTask<Void> limited = new FutureTask<Void>(new Callable<Void>() {");
        lines.add("    public Void call() throws Exception {");
        body.forEach(line -> lines.add("        " + line));
        lines.addAll(Arrays.asList("        return null;", "    }", "});", "Thread worker = new Thread(limited);"));
        lines.addAll(Arrays.asList("worker.setDaemon(true);", "worker.start();"));
        lines.add("limited.get(" + TIME_LIMIT_MILLIS + ", TimeUnit.MILLISECONDS);");
        return lines;
    }

    private List<String> file(Style style, String simpleName, List<String> body) {
        List<String> lines = new ArrayList<>();
        if (!listing.home.isEmpty()) {
            lines.addAll(Arrays.asList("package " + listing.home + ";", ""));
        }
        if (style.assertions != null) {
            lines.addAll(Arrays.asList("import static " + style.assertions + ".*;", ""));
        }
        listing.imports.add(style.marker);
        listing.imports.forEach(name -> lines.add("import " + name + ";"));
        lines.add("");
        lines.add("public class " + simpleName + (style == Style.JUNIT_3 ? " extends TestCase {" : " {"));
        if (style != Style.JUNIT_3) {
            lines.add(isOfAHang && style == Style.JUNIT_4 ? "    @Test(timeout = " + TIME_LIMIT_MILLIS + ")" : "    @Test");
        }
        lines.add("    public void " + METHOD + "() throws Exception {");
        body.forEach(line -> lines.add("        " + line));
        lines.addAll(Arrays.asList("    }", "}"));
        return lines;
    }
}
