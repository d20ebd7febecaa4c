//! The code that every arm sees: the failing tests, then the best methods that fit.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use super::excerpt::{Excerpts, Javadoc};
use super::fix::{ChangedFile, FixPlace};
use super::score::Candidate;
use super::sources::{SourceFile, Sources};
use super::surroundings;
use super::triggers::{TESTS_SHOWN, Trigger, add_tests};
use crate::config::Edition;
use crate::record::{FaultLocation, MethodKey};

/// The tests may take this part of the budget.
const TESTS_SHARE: usize = 5;
/// So may the surroundings of the best methods, and the list of their files' other members.
const SURROUNDINGS_SHARE: usize = 12;
const MEMBERS_SHARE: usize = 25;
/// Later methods have no Javadoc unless there is room left, which pays for the surroundings.
const SUMMARISED: usize = 8;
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

/// What the shared context is chosen from.
pub struct Material<'a> {
    pub triggers: &'a [Trigger],
    /// The best first.
    pub candidates: &'a [Candidate],
    pub sources: &'a Sources,
    pub source_level: Option<&'a str>,
    pub edition: Edition,
}

/// `disclosed` is the oracle, with the level at which the settings allow it.
pub fn choose(from: &Material, disclosed: Option<(&FixPlace, FaultLocation)>, bytes: usize) -> Shared {
    let heading = heading(from);
    let room = bytes.saturating_sub(heading.len());

    let mut excerpts = Excerpts::new(room / TESTS_SHARE);
    add_tests(from.triggers, from.edition, &mut excerpts);
    excerpts.room = room;
    if let Some((fix, level)) = disclosed {
        add_disclosed(fix, level, from.candidates, &mut excerpts);
    }

    let mut in_part = add_candidates(from, 0..DOCUMENTED, &mut excerpts);
    let told = disclosed.iter().flat_map(|(fix, _)| &fix.files).map(|changed| Rc::clone(&changed.file));
    let files = if from.edition == Edition::First { Vec::new() } else { add_surroundings(from, told, &mut excerpts) };
    let for_members = if files.is_empty() { 0 } else { (room / MEMBERS_SHARE).min(room - excerpts.size()) };
    excerpts.room = room - for_members;

    in_part.extend(add_candidates(from, DOCUMENTED..usize::MAX, &mut excerpts));
    fill_up(from.candidates, &in_part, &mut excerpts);
    in_part.retain(|key| !excerpts.whole.contains(key));

    let members = surroundings::members_left_out(&files, &excerpts, room - excerpts.size());
    let text = if excerpts.size() == 0 { String::new() } else { heading + &excerpts.text() + &members };
    Shared { text, whole: excerpts.whole, in_part }
}

fn heading(from: &Material) -> String {
    let level = from.source_level.map_or(String::new(), |level| format!("Java source level {level}. "));
    let imports = match from.edition {
        Edition::First => "Imports are omitted too, so write in full the name of any class that a file may not import.",
        Edition::Second => "Write in full the name of any class that you do not see a file import.",
    };
    format!(
        "{level}These are excerpts: `// ... line N:` stands for omitted lines, and is not in the file. {imports}\n\n"
    )
}

/// Adds them for the files that are `told` and those of the best methods, and returns these files.
fn add_surroundings(
    from: &Material,
    told: impl Iterator<Item = Rc<SourceFile>>,
    excerpts: &mut Excerpts,
) -> Vec<Rc<SourceFile>> {
    let best = || from.candidates.iter().take(DOCUMENTED).map(|candidate| &candidate.located);
    let mut seen = BTreeSet::new();
    let mut files: Vec<_> = told.chain(best().map(|method| Rc::clone(&method.file))).collect();
    files.retain(|file| seen.insert(file.path.clone()));

    let room = excerpts.room;
    excerpts.room = room.min(excerpts.size() + room / SURROUNDINGS_SHARE);
    surroundings::add_named_fields(&from.triggers[..from.triggers.len().min(TESTS_SHOWN)], from.sources, excerpts);
    files.iter().for_each(|file| surroundings::add_imports(file, excerpts));
    best().for_each(|method| surroundings::add_sibling(method, from.sources, excerpts));
    excerpts.room = room;
    files
}

/// Adds those of the candidates at these places that fit. Returns those that are shown only in part.
fn add_candidates(from: &Material, places: Range<usize>, excerpts: &mut Excerpts) -> BTreeSet<MethodKey> {
    let traced = from.candidates.iter().any(|candidate| !candidate.lines.is_empty());
    let mut in_part = BTreeSet::new();
    let mut not_run = 0;
    for (place, Candidate { located, lines, .. }) in from.candidates.iter().enumerate().take(places.end) {
        not_run += usize::from(traced && lines.is_empty());
        if place < places.start || (lines.is_empty() && not_run > NOT_RUN) {
            continue;
        }

        // Only the best method may take more than half of the room before the others have had their turn.
        let is_huge = place > 0 && located.method().bytes.len() > excerpts.room / 2;
        let javadoc =
            if from.edition > Edition::First && place >= SUMMARISED { Javadoc::None } else { Javadoc::Summary };
        let is_whole = !is_huge
            && ((place < DOCUMENTED && excerpts.add_method(located, Javadoc::Whole))
                || excerpts.add_method(located, javadoc));
        let around = lines.iter().flat_map(|line| line.saturating_sub(1)..=line + 1);
        if !is_whole && place < SHOWN_IN_PART && !lines.is_empty() && excerpts.add_part(located, around) {
            in_part.insert(located.key());
        }
    }
    in_part
}

/// Spends the room that is left on whole Javadocs, and on the huge methods that had to wait.
fn fill_up(candidates: &[Candidate], in_part: &BTreeSet<MethodKey>, excerpts: &mut Excerpts) {
    for Candidate { located, .. } in candidates {
        let has_waited = located.method().bytes.len() > excerpts.room / 2 && in_part.contains(&located.key());
        if has_waited || excerpts.whole.contains(&located.key()) {
            excerpts.add_method(located, Javadoc::Whole);
        }
    }
}

fn add_disclosed(fix: &FixPlace, level: FaultLocation, candidates: &[Candidate], excerpts: &mut Excerpts) {
    if level != FaultLocation::Class {
        fix.files.iter().for_each(|changed| add_changed_methods(changed, level, excerpts));
    }

    // Where only the file is told, its methods go by their scores.
    let told_by_file = fix.files.iter().filter(|changed| level == FaultLocation::Class || changed.methods.is_empty());
    let paths: BTreeSet<&String> = told_by_file.map(|changed| &changed.file.path).collect();
    let ranked = candidates.iter().map(|candidate| candidate.located.clone());
    let unranked = fix.files.iter().flat_map(|changed| changed.file.methods());
    for method in ranked.chain(unranked).filter(|method| paths.contains(&method.file.path)) {
        excerpts.add_method(&method, Javadoc::Summary);
    }
}

fn add_changed_methods(changed: &ChangedFile, level: FaultLocation, excerpts: &mut Excerpts) {
    const AROUND: u32 = 8;
    let last_line = changed.file.lines.len() as u32;
    let around = |line: u32| line.saturating_sub(AROUND).max(1)..=(line + AROUND).min(last_line);

    for method in &changed.methods {
        let is_whole = excerpts.add_method(method, Javadoc::Whole) || excerpts.add_method(method, Javadoc::Summary);
        if !is_whole && level == FaultLocation::Line {
            excerpts.add_part(method, changed.lines().flat_map(around));
        }
    }
    if level == FaultLocation::Line {
        excerpts.add_lines(&changed.file, changed.lines().collect());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        let empty = tempfile::tempdir().unwrap();
        let sources = &Sources::new(empty.path(), &[], &[], true);
        let from =
            Material { triggers: &[], candidates: &candidates, sources, source_level: None, edition: Edition::First };
        let shared = choose(&from, None, bytes);
        let key = candidates[place].located.key();
        assert!(shared.text.len() <= bytes);
        (shared.whole.contains(&key), shared.in_part.contains(&key))
    }

    const PROJECT: [(&str, &str); 5] = [
        ("main/Node.java", "abstract class Node {\n    abstract boolean test(int kind);\n}\n"),
        ("main/Kinds.java", "class Kinds {\n    static final int TEXT = 3;\n    static final int OTHER = 4;\n}\n"),
        ("main/Leaf.java", "class Leaf extends Node {\n    boolean test(int kind) { return kind >= 0; }\n}\n"),
        (
            "main/Dom.java",
            "import java.util.List;\n\nclass Dom extends Node {\n    boolean test(int kind) {\n        // Any kind will do.\n        \
             return kind == 1; // see DOM-7\n    }\n    @Deprecated\n    public static List<String> names(final int most) { return null; }\n}\n",
        ),
        ("test/DomTest.java", "class DomTest {\n    void text() { new Dom().test(Kinds.TEXT); }\n}\n"),
    ];

    /// The context of a project in which `Dom.test` is the one candidate.
    fn text_of(edition: Edition, has_comments: bool) -> String {
        let dir = tempfile::tempdir().unwrap();
        PROJECT.iter().for_each(|(path, text)| crate::store::replace(&dir.path().join(path), text.as_bytes()).unwrap());
        let sources = &Sources::new(dir.path(), &["main".into()], &["test".into()], has_comments);
        let located = sources.at("main/Dom.java").unwrap().method_at(4).unwrap();
        let candidates = &[Candidate { located, score: 0.0, reasons: Vec::new(), lines: BTreeSet::from([6]) }];
        let triggers = &[Trigger::new(&crate::record::TestId::new("DomTest::text"), &[], sources)];
        choose(&Material { triggers, candidates, sources, source_level: None, edition }, None, 8000).text
    }

    #[test]
    fn only_the_second_edition_shows_what_surrounds_the_best_method() {
        let first = text_of(Edition::First, true);
        let second = text_of(Edition::Second, true);
        let members = "Not shown of Dom.java:\nstatic List<String> names(int most)";
        for part in ["import java.util.List;", "int TEXT = 3;", "return kind >= 0;", members] {
            assert!(second.contains(part) && !first.contains(part), "{part}\n{second}");
        }
        assert!(!second.contains("OTHER"));
    }

    #[test]
    fn comments_can_be_left_out() {
        assert!(text_of(Edition::Second, false).contains("(int kind) {\n        return kind == 1;\n    }\n"));
    }

    #[test]
    fn only_the_best_method_may_crowd_the_others_out() {
        assert_eq!(fate(0, 2000), (true, false));
        assert_eq!(fate(1, 2000), (false, true));
        assert_eq!(fate(0, 1000), (false, true));
    }
}
