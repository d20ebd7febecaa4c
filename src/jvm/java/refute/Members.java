package patchdeck.refute;

import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds the members of a class. One whose signatures name a missing class has none. */
final class Members {
    private Members() {}

    /** As the source sees them, so without the methods that javac has added. */
    static List<Member> publicOf(Class<?> type) {
        List<Member> members = new ArrayList<>();
        try {
            members.addAll(Arrays.asList(type.getConstructors()));
            members.addAll(Arrays.asList(type.getFields()));
            List<Method> methods = Arrays.asList(type.getMethods());
            methods.stream().filter(method -> !method.isSynthetic() || onlyMakesPublic(method, methods)).forEach(members::add);
        } catch (LinkageError missing) {
            members.clear();
        }
        return members;
    }

    /** @param signature as {@link Operation#signatureOf} gives it */
    static Optional<Member> find(Class<?> type, String signature) {
        String name = signature.split("\\(")[0];
        try {
            return candidates(type, name).stream()
                    .filter(member -> name.equals("<init>") || member.getName().equals(name))
                    .filter(member -> Operation.signatureOf(member).equals(signature))
                    .findFirst();
        } catch (LinkageError missing) {
            return Optional.empty();
        }
    }

    private static List<Member> candidates(Class<?> type, String name) {
        if (name.equals("<init>")) {
            return Arrays.asList(type.getDeclaredConstructors());
        }
        List<Member> members = new ArrayList<>(Arrays.asList(type.getMethods()));
        members.addAll(Arrays.asList(type.getFields()));
        for (Class<?> holder = type; holder != null && !Types.isOfTheJdk(holder); holder = holder.getSuperclass()) {
            members.addAll(Arrays.asList(holder.getDeclaredMethods()));
            members.addAll(Arrays.asList(holder.getDeclaredFields()));
        }
        return members;
    }

    /** A public class has a bridge to each public method of a superclass that is not public. */
    private static boolean onlyMakesPublic(Method bridge, List<Method> all) {
        return all.stream().noneMatch(other -> !other.isSynthetic() && other.getName().equals(bridge.getName())
                && other.getParameterCount() == bridge.getParameterCount());
    }
}
