package shop;

class CartTest {
    int expected = 300;
}
