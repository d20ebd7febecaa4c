import static org.junit.Assert.*;

/** Runs no method of Shelf. */
public class FieldsTest {
    @org.junit.Test
    public void holds() throws Exception {
        assertEquals(1, Shelf.class.getDeclaredFields().length);
    }
}
