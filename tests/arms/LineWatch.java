import com.sun.jdi.Bootstrap;
import com.sun.jdi.Location;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.LaunchingConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.VMDisconnectEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;

/**
 * Coverage that shares nothing with patchdeck's: each test runs in a JVM of its own, under the JDK's
 * debugger, with a breakpoint on every line. Prints the test, pass or fail, and the lines that it ran.
 */
public final class LineWatch {
    public static void main(String[] tests) throws Exception {
        for (String test : tests) {
            LaunchingConnector connector = Bootstrap.virtualMachineManager().defaultConnector();
            Map<String, Connector.Argument> arguments = connector.defaultArguments();
            arguments.get("options").setValue("-Xint -XX:+UseSerialGC -cp " + System.getProperty("java.class.path"));
            arguments.get("main").setValue("LineWatch$One " + test.replace("::", " "));
            VirtualMachine vm = connector.launch(arguments);
            Set<String> lines = watch(vm);
            System.out.println(test + (vm.process().waitFor() == 0 ? " pass " : " fail ") + String.join(" ", lines));
        }
    }

    private static Set<String> watch(VirtualMachine vm) throws Exception {
        ClassPrepareRequest loads = vm.eventRequestManager().createClassPrepareRequest();
        loads.addClassFilter("shelf.*");
        loads.addClassExclusionFilter("*Test");
        loads.enable();
        Set<String> lines = new TreeSet<>();
        while (true) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof VMDisconnectEvent) {
                    return lines;
                } else if (event instanceof BreakpointEvent) {
                    Location place = ((BreakpointEvent) event).location();
                    lines.add(place.sourceName() + ":" + place.lineNumber());
                    event.request().disable();
                } else if (event instanceof ClassPrepareEvent && !((ClassPrepareEvent) event).referenceType().name().contains("$$")) {
                    for (Location place : ((ClassPrepareEvent) event).referenceType().allLineLocations()) {
                        vm.eventRequestManager().createBreakpointRequest(place).enable();
                    }
                }
            }
            events.resume();
        }
    }

    public static final class One {
        public static void main(String[] test) throws Exception {
            System.exit(new JUnitCore().run(Request.method(Class.forName(test[0]), test[1])).getFailureCount());
        }
    }
}
