package shop;

class Shelf {
    private int width;
    private int used;

    void put(int size) {
        int after = used + size;
        used = Math.min(after, width);
    }

    int room() {
        return width + used;
    }
}
