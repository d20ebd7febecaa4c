package patchdeck;

import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What a patch's classes, set against the originals, mean for the rest of the project and the JVM. */
final class Impact {
    /** Calls that can leave something behind in the JDK which {@link Globals} does not put back. */
    private static final Pattern LASTING = Pattern.compile(
            "(sun|jdk|com/sun|java/lang/management|java/util/logging|java/util/prefs|java/rmi|javax/management)/.*"
                    + "|java/lang/(Runtime|Process.*|ThreadGroup|reflect/Field|invoke/MethodHandles\\$Lookup)\\..*"
                    + "|java/lang/(reflect/(Method\\.invoke|.*\\.setAccessible)|System\\.(load.*|.*Propert(y|ies)))"
                    + "|java/security/(Security|Policy)\\..*"
                    + "|javax?/(net|sql|awt|swing|imageio|time/zone)/.*\\.(set|register|deregister|add).*");

    /** Any file may be affected. */
    boolean reachesAll;
    /** Otherwise only the files that hold one of these new names are. */
    final Set<String> newNames = new HashSet<>();
    boolean mayTaintJvm;

    Impact(List<ClassFile> before, List<ClassFile> after) {
        Map<String, ClassFile> unmatched = new HashMap<>();
        Map<String, Set<String>> calls = new HashMap<>();
        for (ClassFile old : before) {
            calls.put(old.name, old.calls);
            if (!old.isHidden) {
                unmatched.put(old.name, old);
            }
        }
        for (ClassFile now : after) {
            Set<String> known = calls.getOrDefault(now.name, new HashSet<>());
            mayTaintJvm |= now.calls.stream().anyMatch(call -> !known.contains(call) && LASTING.matcher(call).matches());
            if (!now.isHidden) {
                compare(unmatched.remove(now.name), now);
            }
        }
        reachesAll |= !unmatched.isEmpty();
    }

    private void compare(ClassFile old, ClassFile now) {
        if (old == null || !old.header.equals(now.header) || now.isAnnotation()) {
            reachesAll = true;
            return;
        }
        old.members.forEach((declaration, member) ->
                reachesAll |= !Modifier.isPrivate(member.access) && !now.members.containsKey(declaration));
        now.members.forEach((declaration, member) -> {
            if (old.members.containsKey(declaration)) {
                return;
            }
            boolean isPrivate = Modifier.isPrivate(member.access);
            if (!isPrivate && (now.isInterface || member.isConstant || Modifier.isAbstract(member.access)
                    || member.name.equals("<init>") || isEnumConstant(member))) {
                // These reach files that never spell their name.
                reachesAll = true;
            } else if (!member.name.equals("<init>")) {
                // Even a private member can hide an inherited one.
                newNames.add(member.name);
            }
        });
    }

    private static boolean isEnumConstant(ClassFile.Member member) {
        return (member.access & 0x4000) != 0;
    }
}
