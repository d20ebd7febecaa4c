package traps;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assume.assumeTrue;

import java.io.File;
import java.net.HttpURLConnection;
import java.util.concurrent.ForkJoinPool;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.Test;

public class HalfTest {
    /** The trigger. A file in the folder `world` makes it fail once, by no fault of a patch. */
    @Test
    public void eight() throws Exception {
        assumeTrue(Shop.isOpen());
        assertFalse("a hiccup", new File(System.getProperty("world"), "hiccup").delete());
        new File("cellar").mkdir();
        int half = Half.of(8);
        assertEquals("4, with the JDK as new", half + (isJdkAsNew() ? ", with the JDK as new" : ", with another JDK"));
    }

    private static boolean isJdkAsNew() {
        return Logger.getLogger("").getLevel() != Level.OFF
                && ForkJoinPool.getCommonPoolParallelism() != 77
                && HttpURLConnection.getFollowRedirects();
    }
}
