package shop;

class Unused {
}
