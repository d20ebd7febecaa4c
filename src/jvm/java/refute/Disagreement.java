package patchdeck.refute;

import java.util.Objects;

/** An input at whose last step the two versions part. */
final class Disagreement {
    final Input input;
    final Outcome fix;
    final Outcome patch;

    Disagreement(Input input, Outcome fix, Outcome patch) {
        this.input = input;
        this.fix = fix;
        this.patch = patch;
    }

    /** Whether it lies in what the step returns, and not in whether it does. */
    boolean isOfValues() {
        return fix.hasReturned() && patch.hasReturned();
    }

    boolean isOfTheKindOf(Disagreement other) {
        return other != null && fix.kind == other.fix.kind && patch.kind == other.patch.kind;
    }

    /** Whether another run of the same input went the same way. */
    boolean isRepeatedBy(Disagreement other) {
        if (!isOfTheKindOf(other) || input.steps.size() != other.input.steps.size()) {
            return false;
        }
        return !isOfValues() || (areSame(fix.value, other.fix.value) && areSame(patch.value, other.patch.value));
    }

    private static boolean areSame(Object one, Object other) {
        return Types.isLiteral(one) ? Objects.equals(one, other) : !Types.isLiteral(other);
    }
}
