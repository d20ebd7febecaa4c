package patchdeck;

import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Pattern;

/**
 * The system properties of one test class. The JDK reads many of its own only once, so putting one back does not
 * undo the change.
 */
final class WatchedProperties extends Properties {
    private static final long serialVersionUID = 1;

    private static final Pattern OF_THE_JDK = Pattern.compile(
            "(javax?|jdk|sun|com\\.sun|awt|swing|user|file|line|path|os|https?|ftp|jdbc|jsse|jaxp|org\\.w3c|org\\.xml)\\..*"
                    + "|(socks|proxy|entityExpansion).*");

    private volatile boolean hasReachedTheJdk;

    WatchedProperties(Properties original) {
        putAll(original);
        hasReachedTheJdk = false;
    }

    /** Whether a property of the JDK was changed at any time, even if it was changed back. */
    boolean hasReachedTheJdk() {
        return hasReachedTheJdk;
    }

    @Override
    public synchronized Object put(Object key, Object value) {
        notice(key, value);
        return super.put(key, value);
    }

    @Override
    public synchronized void putAll(Map<?, ?> others) {
        others.forEach(this::put);
    }

    @Override
    public synchronized Object putIfAbsent(Object key, Object value) {
        return containsKey(key) ? get(key) : put(key, value);
    }

    @Override
    public synchronized Object remove(Object key) {
        notice(key, null);
        return super.remove(key);
    }

    /** Tests that serialise the properties get plain ones. */
    private Object writeReplace() {
        Properties plain = new Properties();
        plain.putAll(this);
        return plain;
    }

    private void notice(Object key, Object value) {
        if (!hasReachedTheJdk && !Objects.equals(get(key), value)) {
            hasReachedTheJdk = OF_THE_JDK.matcher(String.valueOf(key)).matches();
        }
    }
}
