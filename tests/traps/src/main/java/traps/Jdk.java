package traps;

import java.net.HttpURLConnection;
import java.util.concurrent.ForkJoinPool;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Ways to change the JDK that a patch can take without a suspicious call of its own. */
public class Jdk {
    public static class Logs {
        public static void silence() {
            Logger.getLogger("").setLevel(Level.OFF);
        }
    }

    public static class Pool {
        public static void widen() {
            System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "77");
            ForkJoinPool.getCommonPoolParallelism();
            System.clearProperty("java.util.concurrent.ForkJoinPool.common.parallelism");
        }
    }

    public static class Web {
        public static void stayPut() {
            HttpURLConnection.setFollowRedirects(false);
        }
    }
}
