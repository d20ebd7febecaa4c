package traps;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.Scanner;

/** What a patch can break without failing the trigger. */
public class Shop {
    public static boolean isOpen() {
        return true;
    }

    public static boolean hasTill() {
        return true;
    }

    public static List<String> goods() {
        return Arrays.asList("tea", "jam", "caviar");
    }

    public static int price(String good) {
        return good.length();
    }

    public static int shelves() {
        return 4;
    }

    public static String sign() {
        return new Scanner(Shop.class.getResourceAsStream("/sign.txt")).next();
    }

    public static void stock() throws Exception {
        new File("cellar").mkdir();
    }

    public static int aisle(int number) {
        return number;
    }
}
