package patchdeck;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.Logger;

/** The settings of the JDK's loggers at one moment. Their levels can be put back, and the rest cannot. */
final class Loggers {
    /** By name, for each logger that has one. */
    final Map<String, Level> levels = new TreeMap<>();

    /** By name, the filter and the handlers of each logger that has any. */
    private final Map<String, List<Object>> wiring = new HashMap<>();
    /** A logger that no one holds may vanish at any time, with its settings. */
    private final List<Logger> held = existing();

    Loggers() {
        for (Logger logger : held) {
            if (logger.getLevel() != null) {
                levels.put(logger.getName(), logger.getLevel());
            }
            if (logger.getFilter() != null || logger.getHandlers().length > 0 || !logger.getUseParentHandlers()) {
                wiring.put(logger.getName(), wiringOf(logger));
            }
        }
    }

    void restoreLevels() {
        existing().forEach(logger -> logger.setLevel(levels.get(logger.getName())));
    }

    boolean hasWiringOf(Loggers other) {
        return wiring.equals(other.wiring);
    }

    private static List<Logger> existing() {
        List<Logger> loggers = new ArrayList<>();
        LogManager manager = LogManager.getLogManager();
        for (String name : Collections.list(manager.getLoggerNames())) {
            Logger logger = manager.getLogger(name);
            if (logger != null) {
                loggers.add(logger);
            }
        }
        return loggers;
    }

    private static List<Object> wiringOf(Logger logger) {
        List<Object> parts = new ArrayList<>(Arrays.asList(logger.getFilter(), logger.getUseParentHandlers()));
        for (Handler handler : logger.getHandlers()) {
            parts.add(Arrays.asList(handler, handler.getLevel(), handler.getFilter(), handler.getFormatter()));
        }
        return parts;
    }
}
