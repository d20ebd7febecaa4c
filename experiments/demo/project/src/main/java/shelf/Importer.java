package shelf;

import java.util.List;

/** Reads a supplier's list, with one {@code isbn,title} a line. */
public final class Importer {
    private Importer() {}

    /** A catalog of the books whose ISBN is valid. */
    public static Catalog read(String text) {
        Catalog catalog = new Catalog();
        for (String line : text.split("\\R")) {
            List<String> fields = CsvLine.split(line);
            if (fields.size() == 2 && Isbn.isValid(fields.get(0))) {
                catalog.add(fields.get(1));
            }
        }
        return catalog;
    }
}
