public class Shelf {
    private int books;
    // More members go here.
}
