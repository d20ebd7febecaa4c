//! The files and classes that prose names, and whether it names them as the place of the change or as an example.

use std::collections::BTreeSet;

use super::header::has_extension;
use super::pattern::Pattern;

/// So many bytes on either side of a name say what it is named for.
const REACH: usize = 60;

/// Only the last so many count, which bounds the work on a reply that repeats itself without end.
const MAX_MENTIONS: usize = 20;

static BEFORE_CULPRIT: Pattern = Pattern::new(
    r"\b( (fault|bug|problem|error|defect|issue|fix|change|mistake)_(is|lies|goes|belongs)_(in|to)
        | (do|apply)_the_same(_thing|_fix)?_(in|to|for) )_(the_)?(class_|file_)?$",
);

static BEFORE_EXAMPLE: Pattern = Pattern::new(
    r"\b(as|see|like|unlike|in_the_(same_)?way|similar_to|compared?|cf\.?|mirror\w*|matching|(borrow|cop
        |take)\w*_from|not|than
      |modell?ed_on|consistent_with)(_(in|to|with|of|that|the|done|is|it|sibling|class))*_$",
);

static AFTER_EXAMPLE: Pattern = Pattern::new(
    r"^(\.java)?('s)?([.\#]\w+(\(\))?)?,?_(which_)?(already|does_(this|it|so|that)|is_(fine|correct|right|unchanged
        |not_affected)
      |has_(the_(right|correct)|it_right)|gets_(it|this)_right|needs_no|shows_(how|the_(right_)?way)|stays
        |handles_(it|this)_correctly)",
);

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Role {
    Example,
    Unnamed,
    Named,
    Culprit,
}

/// The file that a short text names: a path on its own, or its last Java file.
pub fn path_in(line: &str) -> Option<&str> {
    paths_in(line).pop()
}

fn paths_in(line: &str) -> Vec<&str> {
    let words = line.split(|c: char| c.is_whitespace() || "`*\"'(),:;#<>[]=".contains(c));
    let words: Vec<&str> = words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()).collect();
    match words[..] {
        [word] if has_extension(word) && !line.contains('(') => words,
        _ => words.into_iter().filter(|word| word.ends_with(".java")).collect(),
    }
}

/// The files that an edit after this prose may be for: that of a heading, or else those of the last paragraph that
/// names any, with any that the prose blames.
pub fn files(prose: &str) -> Vec<String> {
    const HEADING_WORDS: usize = 4;
    let is_heading = |line: &&str| line.split_whitespace().count() <= HEADING_WORDS && !line.ends_with('.');
    let heading = prose.lines().rfind(|line| path_in(line).is_some()).filter(is_heading);

    let paths = heading.and_then(subjects).unwrap_or_else(|| {
        let mut paths = prose.rsplit("\n\n").find_map(subjects).unwrap_or_default();
        let blamed = distinct_paths(prose).into_iter().filter(|path| blames(prose, path) && !paths.contains(path));
        paths.extend(blamed.collect::<Vec<_>>());
        paths
    });
    paths.into_iter().map(str::to_owned).collect()
}

/// The files that a text is about, if any.
fn subjects(text: &str) -> Option<Vec<&str>> {
    let paths: Vec<&str> = distinct_paths(text).into_iter().filter(|path| role(text, path) != Role::Example).collect();
    (!paths.is_empty()).then(|| favoured(text, paths))
}

fn distinct_paths(text: &str) -> BTreeSet<&str> {
    text.lines().rev().flat_map(paths_in).take(MAX_MENTIONS).collect()
}

/// Those of `paths` that the prose points to most clearly. All of them, if it names none.
pub fn favoured<'a>(prose: &str, paths: Vec<&'a str>) -> Vec<&'a str> {
    let roles: Vec<Role> = paths.iter().map(|path| role(prose, path)).collect();
    let best = roles.iter().max().copied();
    paths.into_iter().zip(roles).filter(|(_, role)| Some(*role) == best).map(|(path, _)| path).collect()
}

/// Whether the prose says that the fault is in this file's class.
pub fn blames(prose: &str, path: &str) -> bool {
    role(prose, path) == Role::Culprit
}

fn role(prose: &str, path: &str) -> Role {
    let file = path.rsplit('/').next().unwrap_or(path);
    let class = file.strip_suffix(".java").unwrap_or(file);
    let places = prose.rmatch_indices(class).take(MAX_MENTIONS);
    let roles = places.filter_map(|(at, _)| role_between(&prose[..at], &prose[at + class.len()..]));
    roles.max().unwrap_or(Role::Unnamed)
}

/// `None` where the name is only part of a longer one.
fn role_between(before: &str, after: &str) -> Option<Role> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    if before.ends_with(is_in_name) || after.starts_with(is_in_name) {
        return None;
    }

    let before = before.trim_end_matches(|c: char| is_in_name(c) || "/.-".contains(c));
    let start = before.char_indices().rev().take(REACH).last().map_or(0, |(at, _)| at);
    let plain = |text: &str| {
        text.chars().take(REACH).collect::<String>().to_lowercase().replace(['`', '*'], "").replace('\n', " ")
    };
    let before = plain(&before[start..]);
    Some(if BEFORE_EXAMPLE.is_in(&before) || AFTER_EXAMPLE.is_in(&plain(after)) {
        Role::Example
    } else if BEFORE_CULPRIT.is_in(&before) {
        Role::Culprit
    } else {
        Role::Named
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_serves_as_an_example_is_not_the_one_to_change() {
        for prose in [
            "A.java must round, as `B.java` does.",
            "Like src/p/B.java, A.java must round.",
            "A.java must round.\nB.java already does.",
            "The bug is in A.java, and B.java has a method of that name.",
            "A.java must round.\n\nSo this does the same as in B.java:",
            "B.java shows the right way; do the same in A.java:",
            "A.java must round.\nSee B.java.",
            "That was all for B.java, which now rounds.\nA.java",
        ] {
            assert_eq!(files(prose), ["A.java"], "{prose}");
        }
        assert_eq!(files("Here A.java is called by B.java:"), ["A.java", "B.java"]);
    }

    #[test]
    fn a_class_is_named_by_a_whole_word() {
        assert_eq!(favoured("`Cart.total()` upsets PriceTest", vec!["p/Cart.java", "p/Price.java"]), ["p/Cart.java"]);
    }
}
