package patchdeck.refute;

import java.util.Locale;
import java.util.Properties;
import java.util.TimeZone;

/** The JDK's settings as the search found them. No new class loader renews those. */
final class Defaults {
    private static final Locale LOCALE = Locale.getDefault();
    private static final TimeZone ZONE = TimeZone.getDefault();
    private static final Properties PROPERTIES = (Properties) System.getProperties().clone();

    private Defaults() {}

    /** The first call takes note of them. */
    static void restore() {
        if (Locale.getDefault() != LOCALE) {
            Locale.setDefault(LOCALE);
        }
        TimeZone.setDefault(ZONE);
        if (!System.getProperties().equals(PROPERTIES)) {
            System.setProperties((Properties) PROPERTIES.clone());
        }
    }
}
