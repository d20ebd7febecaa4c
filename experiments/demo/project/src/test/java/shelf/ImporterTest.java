package shelf;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import org.junit.Test;

public class ImporterTest {
    @Test
    public void booksWithABadIsbnAreSkipped() {
        Catalog catalog = Importer.read("9780000000019,Emma\n9780000000011,Dracula");
        assertEquals(Arrays.asList("Emma"), catalog.titles());
    }

    @Test
    public void articlesDoNotCountOnTheShelf() {
        Catalog catalog = Importer.read("9780000000019,A Room with a View\n9780000000026,Emma");
        assertEquals(Arrays.asList("Emma", "A Room with a View"), catalog.titles());
    }
}
