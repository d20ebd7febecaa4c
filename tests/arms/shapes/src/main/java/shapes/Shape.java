package shapes;

public abstract class Shape {
    public abstract int area();
}
