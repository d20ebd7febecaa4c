package shop;

class Shelf {
    private int width;
    private int used;

    void put(int size) {
        int after = used + size;
        used = after;
    }

    int room() {
        return width + used;
    }
}
