package shop;

class Rack {
    private int width;
    private int used;
    private int hooks;

    void put(int size) {
        int after = used + size;
        used = Math.min(after, width);
    }

    int room() {
        return hooks - 1;
    }
}
