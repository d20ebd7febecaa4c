package patchdeck;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a patch's classes, set against the originals, mean for the rest of the project. */
final class Impact {
    /** The language calls these without their name in the source: in a for-each, and in a try with resources. */
    private static final List<String> CALLED_UNSPELLED = Arrays.asList("iterator", "close");

    /** Any file may be affected. */
    boolean reachesAll;
    /** Otherwise only the files that hold one of these new names are. */
    final Set<String> newNames = new HashSet<>();
    /** And the subclasses of these, which inherit a new method. */
    final Set<String> extended = new HashSet<>();
    /** Each {@code owner.method} that the patched classes call, and the originals did not. */
    final Set<String> newCalls = new HashSet<>();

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
            Set<String> known = calls.getOrDefault(now.name, Collections.emptySet());
            now.calls.stream().filter(call -> !known.contains(call)).forEach(newCalls::add);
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
                    || member.name.equals("<init>") || isEnumConstant(member) || CALLED_UNSPELLED.contains(member.name))) {
                // These reach files that never spell their name.
                reachesAll = true;
            } else if (!member.name.equals("<init>")) {
                // Even a private member can hide an inherited one.
                newNames.add(member.name);
                if (member.isMethod && !isPrivate) {
                    extended.add(now.name);
                }
            }
        });
    }

    private static boolean isEnumConstant(ClassFile.Member member) {
        return (member.access & 0x4000) != 0;
    }
}
