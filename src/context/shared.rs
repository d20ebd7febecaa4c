//! The code that every arm sees: the failing tests, then the best methods that fit.

use std::collections::BTreeSet;

use super::excerpt::{Excerpts, Javadoc};
use super::fix::FixPlace;
use super::score::Candidate;
use super::sources::MethodKey;
use super::triggers::{Trigger, add_tests};
use crate::record::FaultLocation;

/// The tests may take this part of the budget.
const TESTS_SHARE: usize = 5;
/// So many of the best methods have their whole Javadoc for certain.
const DOCUMENTED: usize = 3;
/// One of the best methods that is too long to show whole is shown by the lines that ran.
const SHOWN_IN_PART: usize = 8;
/// So many methods that no trigger runs may fill what is left.
const NOT_RUN: usize = 12;

#[derive(Default)]
pub struct Shared {
    pub text: String,
    pub whole: BTreeSet<MethodKey>,
    pub in_part: BTreeSet<MethodKey>,
}

/// `disclosed` is the oracle, with the level at which the settings allow it.
pub fn choose(
    triggers: &[Trigger],
    candidates: &[Candidate],
    disclosed: Option<(&FixPlace, FaultLocation)>,
    source_level: Option<&str>,
    bytes: usize,
) -> Shared {
    let level = source_level.map_or(String::new(), |level| format!("Java source level {level}. "));
    let heading = format!(
        "{level}These are excerpts: `// ... line N:` stands for omitted lines, and is not in the file. \
         Imports are omitted too, so write in full the name of any class that a file may not import.\n\n"
    );
    let room = bytes.saturating_sub(heading.len());
    let mut excerpts = Excerpts::new(room / TESTS_SHARE);
    add_tests(triggers, &mut excerpts);
    excerpts.room = room;
    if let Some((fix, level)) = disclosed {
        add_disclosed(fix, level, candidates, &mut excerpts);
    }

    let traced = candidates.iter().any(|candidate| !candidate.lines.is_empty());
    let (mut in_part, mut not_run) = (BTreeSet::new(), 0);
    for (place, Candidate { located, lines, .. }) in candidates.iter().enumerate() {
        not_run += usize::from(traced && lines.is_empty());
        if lines.is_empty() && not_run > NOT_RUN {
            continue;
        }
        // Only the best method may take more than half of the room before the others have had their turn.
        let is_huge = place > 0 && located.method().bytes.len() > room / 2;
        let is_whole = !is_huge
            && ((place < DOCUMENTED && excerpts.add_method(located, Javadoc::Whole))
                || excerpts.add_method(located, Javadoc::Summary));
        let around = lines.iter().flat_map(|line| line.saturating_sub(1)..=line + 1);
        if !is_whole && place < SHOWN_IN_PART && !lines.is_empty() && excerpts.add_part(located, around) {
            in_part.insert(located.key());
        }
    }
    for Candidate { located, .. } in candidates {
        if excerpts.whole.contains(&located.key())
            || (located.method().bytes.len() > room / 2 && in_part.contains(&located.key()))
        {
            excerpts.add_method(located, Javadoc::Whole);
        }
    }
    in_part.retain(|key| !excerpts.whole.contains(key));
    let text = if excerpts.size() == 0 { String::new() } else { heading + &excerpts.text() };
    Shared { text, whole: excerpts.whole, in_part }
}

fn add_disclosed(fix: &FixPlace, level: FaultLocation, candidates: &[Candidate], excerpts: &mut Excerpts) {
    const AROUND: u32 = 8;
    for changed in &fix.files {
        let around = || {
            changed.lines().flat_map(|line| {
                line.saturating_sub(AROUND).max(1)..=(line + AROUND).min(changed.file.lines.len() as u32)
            })
        };
        for method in changed.methods.iter().filter(|_| level != FaultLocation::Class) {
            if !excerpts.add_method(method, Javadoc::Whole)
                && !excerpts.add_method(method, Javadoc::Summary)
                && level == FaultLocation::Line
            {
                excerpts.add_part(method, around());
            }
        }
        if level == FaultLocation::Line {
            excerpts.add_lines(&changed.file, changed.lines().collect());
        }
    }
    // Which of a class's methods the fix changes is not known at this level, so they go by their scores.
    let is_told = |path: &str| {
        fix.files
            .iter()
            .any(|changed| changed.file.path == path && (level == FaultLocation::Class || changed.methods.is_empty()))
    };
    let ranked = candidates.iter().map(|candidate| candidate.located.clone());
    for method in ranked
        .chain(fix.files.iter().flat_map(|changed| changed.file.methods()))
        .filter(|method| is_told(&method.file.path))
    {
        excerpts.add_method(&method, Javadoc::Summary);
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::context::sources::SourceFile;

    /// What becomes of a method of 1,300 bytes, at `place` among ten of 140: whether it is whole, or in part.
    fn fate(place: usize, bytes: usize) -> (bool, bool) {
        let method = |name: &str, lines| format!("void {name}() {{\n{}}}\n", "    count++;\n".repeat(lines));
        let mut methods: Vec<String> = (0..10).map(|n| method(&format!("m{n}"), 10)).collect();
        methods.insert(place, method("huge", 100));
        let file = Rc::new(SourceFile::new("A.java", false, &format!("class A {{\n{}}}\n", methods.concat())));
        let candidates: Vec<Candidate> = file
            .methods()
            .map(|located| {
                let lines = BTreeSet::from([located.method().first_line + 1]);
                Candidate { located, score: 0.0, reasons: Vec::new(), lines }
            })
            .collect();
        let (shared, key) = (choose(&[], &candidates, None, None, bytes), candidates[place].located.key());
        assert!(shared.text.len() <= bytes);
        (shared.whole.contains(&key), shared.in_part.contains(&key))
    }

    #[test]
    fn only_the_best_method_may_crowd_the_others_out() {
        assert_eq!(fate(0, 2000), (true, false));
        assert_eq!(fate(1, 2000), (false, true));
        assert_eq!(fate(0, 1000), (false, true));
    }
}
