package patchdeck.refute;

/** The fix and the patch, each newly loaded, with what it takes to compare them. */
final class Arena {
    /** Enough for all but a test of speed. */
    static final long AMPLE_FUEL = 30_000_000;

    private static final long START = System.currentTimeMillis();
    /** A year, a month, a day, an hour and so on, so that each field of the date differs. */
    private static final long LEAP = ((397 * 24 + 5) * 3600 + 671) * 1000L + 137;

    final Side fix;
    final Side patch;
    final Api api;
    final Likeness likeness;
    final Observers observers;
    /** No method differs, so what does, such as a resource, may matter anywhere. */
    final boolean isChangeUnseen;

    private final Versions versions;
    private final int era;

    Arena(Versions versions, Api api) {
        this(versions, api, new Likeness(versions.change), 0);
    }

    private Arena(Versions versions, Api api, Likeness likeness, int era) {
        this.versions = versions;
        this.api = api;
        this.likeness = likeness;
        this.era = era;
        fix = new Side(versions.fix);
        patch = new Side(versions.patch);
        observers = new Observers(api, likeness);
        isChangeUnseen = versions.change.methods.isEmpty();
    }

    /** With no static state left. In each era the clock shows another time, and runs at another pace. */
    Arena anew(int era) {
        return new Arena(versions, api, likeness, era);
    }

    /** How the versions part on this input itself, with no further question asked. Null if they do not. */
    Disagreement replay(Input input) {
        return new Duel(this).run(input, AMPLE_FUEL, duel -> false).disagreement;
    }

    void setClock(int step) {
        Guard.setClock(START + era * (LEAP + step * 1009L), era * 7L);
    }
}
