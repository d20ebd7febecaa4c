public class Core {
    public static int half(int n) {
        return n;
    }

    public static void save() throws Exception {
        java.nio.file.Files.write(java.nio.file.Paths.get("note"), "old".getBytes());
    }

    public static void greet() {
        System.out.println("hello");
    }

    public static void quiet() {
        java.util.logging.Logger.getGlobal().setLevel(java.util.logging.Level.WARNING);
    }

    public static int unused() {
        return 0;
    }
}
