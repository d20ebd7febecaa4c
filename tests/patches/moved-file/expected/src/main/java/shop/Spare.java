package shop;

class Spare {
}
