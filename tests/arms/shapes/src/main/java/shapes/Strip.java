package shapes;

public class Strip extends Shape {
    private int length;
    private int width;

    @Override
    public int area() {
        return length * width;
    }
}
