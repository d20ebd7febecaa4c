package shop;

class Tax {
}
