public class Table {
    static int size;

    static {
        size = 8;
    }

    static java.util.function.IntSupplier later() {
        return () -> 5;
    }
}
