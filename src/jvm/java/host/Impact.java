package patchdeck;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What a patch's classes, set against the originals, mean for the rest of the project. */
final class Impact {
    /** The language calls these without their name in the source: in a for-each, and in a try with resources. */
    private static final List<String> CALLED_UNSPELLED = Arrays.asList("iterator", "close");
    private static final int ENUM = 0x4000;

    /** Any file may be affected. */
    boolean reachesAll;
    /** Otherwise only the files that spell one of these names are. */
    final Set<String> names = new HashSet<>();
    /** And the subclasses of these, which inherit other methods than before. */
    final Set<String> extended = new HashSet<>();
    /** Each {@code owner.method} that the patched classes call, and the originals did not. */
    final Set<String> newCalls = new HashSet<>();

    Impact(List<Rebuild.Difference> differences) {
        for (Rebuild.Difference difference : differences) {
            noteCalls(difference.before, difference.after);
            compare(visible(difference.before), visible(difference.after));
        }
    }

    private static ClassFile visible(ClassFile type) {
        return type == null || type.isHidden ? null : type;
    }

    private void noteCalls(ClassFile old, ClassFile now) {
        if (now != null) {
            now.calls.stream().filter(call -> old == null || !old.calls.contains(call)).forEach(newCalls::add);
        }
    }

    private void compare(ClassFile old, ClassFile now) {
        if (old == null) {
            if (now != null) {
                addSimpleNames(now);
            }
        } else if (now == null) {
            // Whatever used it without its name did so through a member that spells it.
            addSimpleNames(old);
            extended.add(old.name);
        } else if (!old.header.equals(now.header) || now.isAnnotation()) {
            reachesAll = true;
        } else {
            noteMembersOnlyIn(old, now);
            noteMembersOnlyIn(now, old);
        }
    }

    private void noteMembersOnlyIn(ClassFile type, ClassFile other) {
        type.members.forEach((declaration, member) -> {
            if (!other.members.containsKey(declaration)) {
                note(type, member);
            }
        });
    }

    /** Even a private member can hide an inherited one. */
    private void note(ClassFile type, ClassFile.Member member) {
        if (member.name.equals("<init>")) {
            addSimpleNames(type);
        } else {
            names.add(member.name);
        }
        if (member.isMethod && !Modifier.isPrivate(member.access)) {
            extended.add(type.name);
            // A lambda spells neither its interface nor its method.
            reachesAll |= type.isInterface || CALLED_UNSPELLED.contains(member.name);
        }
        // Nor does a switch spell the constants that it lacks.
        reachesAll |= (member.access & ENUM) != 0;
    }

    /** A {@code $} may part a nested class from its outer one, or be part of a name. */
    private void addSimpleNames(ClassFile type) {
        String name = type.name.substring(type.name.lastIndexOf('/') + 1);
        names.add(name);
        for (int at = name.indexOf('$'); at >= 0 && at + 1 < name.length(); at = name.indexOf('$', at + 1)) {
            names.add(name.substring(at + 1));
        }
    }
}
