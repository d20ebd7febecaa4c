package calc;

final class Scale {
    private Scale() {}

    static int up(int n) {
        return n * Calc.BASE;
    }
}
