package patchdeck;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The warm JVM. It answers each request with any number of events, and then {@code done}, or
 * {@code error} where the fault is its own.
 */
public final class Server {
    /** Only a full collection unloads the classes of earlier runs, and the JVM is slow to choose one. */
    private static final int PATCHES_PER_COLLECTION = 25;

    private final Requests requests = new Requests();
    private final Events events = new Events();
    private Project project;
    private Tests tests;
    private Builder builder;
    private ClassLoader bytecodeTools;
    private Tracer tracer;
    private Recorder recorder;
    private int patches;

    private Server() {}

    public static void main(String[] args) throws IOException {
        new Server().serve();
        Runtime.getRuntime().halt(0);
    }

    private void serve() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::reportExit));
        for (List<String> request = next(); request != null; request = next()) {
            try {
                handle(request.get(0), request.subList(1, request.size()));
                events.done();
            } catch (Throwable fault) {
                StringWriter trace = new StringWriter();
                fault.printStackTrace(new PrintWriter(trace));
                events.error(trace.toString());
                return;
            }
        }
    }

    /** A request has to wait for a rehearsal under way, so none begins between the rungs of a patch. */
    private List<String> next() throws IOException {
        long idleFrom = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(300);
        while (builder != null && builder.needsRehearsal() && !requests.isWaiting()) {
            if (System.nanoTime() - idleFrom > 0) {
                builder.rehearse();
            } else {
                LockSupport.parkNanos(500_000);
            }
        }
        return requests.read();
    }

    private void handle(String command, List<String> fields) throws Exception {
        switch (command) {
            case "setup":
                events.setMark(fields.get(0));
                project = new Project(fields.subList(1, fields.size()));
                tests = new Tests(project, events);
                break;
            case "ready":
                builder = new Builder(project, events);
                builder.planRehearsal(fields.get(0), Integer.parseInt(fields.get(1)));
                break;
            case "compile":
                if (++patches % PATCHES_PER_COLLECTION == 0) {
                    System.gc();
                }
                builder.compile(Requests.items(fields.get(0)));
                break;
            case "test":
                tests.run(Requests.items(fields.get(0)), Requests.items(fields.get(1)), null);
                break;
            case "suite":
                tests.runSuite(Requests.items(fields.get(0)), Requests.items(fields.get(1)), recorderIf(fields.get(2)));
                break;
            case "program":
                tests.runProgram(new Program(fields.subList(1, fields.size())), recorderIf(fields.get(0)));
                break;
            case "names":
                LibraryNames.report(Requests.items(fields.get(0)), project, events);
                break;
            case "refute":
                tests.refute(refuter(fields.get(0)), fields.subList(1, fields.size()));
                break;
            case "changes":
                recorder().reportChanges(builder.latest());
                break;
            default:
                tracer().handle(command, fields, project, tests, events);
        }
    }

    private Tracer tracer() throws Exception {
        if (tracer == null) {
            tracer = (Tracer) load("AsmTracer").getConstructor().newInstance();
        }
        return tracer;
    }

    private Recorder recorder() throws Exception {
        if (recorder == null) {
            recorder = (Recorder) load("AsmRecorder").getConstructor(Events.class).newInstance(events);
        }
        return recorder;
    }

    /** @param folder of its classes, which are compiled only for those who need them */
    private Refuter refuter(String folder) throws Exception {
        List<String> path = new ArrayList<>(project.tracerPath);
        path.add(folder);
        ClassLoader loader = new URLClassLoader(Project.urls(path), Server.class.getClassLoader());
        Class<?> type = loader.loadClass("patchdeck.refute.AsmRefuter");
        return (Refuter) type.getConstructor(Project.class, Tests.class, Events.class).newInstance(project, tests, events);
    }

    private Recorder recorderIf(String isWanted) throws Exception {
        return Boolean.parseBoolean(isWanted) ? recorder() : null;
    }

    /** The bytecode library and its users live in a loader that no test can reach. */
    private Class<?> load(String name) throws Exception {
        if (bytecodeTools == null) {
            bytecodeTools = new URLClassLoader(Project.urls(project.tracerPath), Server.class.getClassLoader());
        }
        return bytecodeTools.loadClass("patchdeck.trace." + name);
    }

    /** Shutdown hooks run on signals too; only a call of exit has this frame. */
    private void reportExit() {
        for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
            for (StackTraceElement frame : stack) {
                if (frame.getClassName().equals("java.lang.Runtime") && frame.getMethodName().equals("exit")) {
                    events.exit();
                }
            }
        }
        Runtime.getRuntime().halt(1);
    }
}
