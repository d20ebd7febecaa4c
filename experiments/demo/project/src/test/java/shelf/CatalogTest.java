package shelf;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import org.junit.Test;

public class CatalogTest {
    private static Catalog shelf() {
        Catalog catalog = new Catalog();
        catalog.add("Ulysses");
        catalog.add("Dracula");
        catalog.add("Emma");
        return catalog;
    }

    @Test
    public void titlesAreKeptInOrder() {
        assertEquals(Arrays.asList("Dracula", "Emma", "Ulysses"), shelf().titles());
    }

    @Test
    public void findsEachTitle() {
        assertEquals(0, shelf().indexOf("Dracula"));
        assertEquals(1, shelf().indexOf("Emma"));
        assertEquals(2, shelf().indexOf("Ulysses"));
    }

    @Test
    public void emptyCatalogHasNothing() {
        assertEquals(-1, new Catalog().indexOf("Emma"));
    }

    @Test
    public void missingTitleIsNotFound() {
        assertEquals(-1, shelf().indexOf("Middlemarch"));
    }
}
