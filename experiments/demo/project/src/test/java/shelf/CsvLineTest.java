package shelf;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import org.junit.Test;

public class CsvLineTest {
    @Test
    public void commasSeparateFields() {
        assertEquals(Arrays.asList("a", "", "c"), CsvLine.split("a,,c"));
    }

    @Test
    public void quotedCommaIsText() {
        assertEquals(Arrays.asList("Austen, Jane", "Emma"), CsvLine.split("\"Austen, Jane\",Emma"));
    }

    @Test
    public void quotedFieldMayBeEmpty() {
        assertEquals(Arrays.asList("", "b"), CsvLine.split("\"\",b"));
    }

    @Test
    public void twoQuotesStandForOne() {
        assertEquals(Arrays.asList("12\" record", "jazz"), CsvLine.split("\"12\"\" record\",jazz"));
    }
}
