//! Words that programmers use for the same thing. `thesaurus.txt` has a group to a line.

use std::collections::HashMap;
use std::sync::LazyLock;

static GROUPS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let groups = include_str!("thesaurus.txt").lines();
    groups.flat_map(|group| group.split(' ').map(move |word| (word, group))).collect()
});

/// Of a word in lower case. Those of a plural are plurals.
pub fn synonyms(word: &str) -> Vec<String> {
    let others = |word: &str| {
        let group = GROUPS.get(word)?.split(' ');
        Some(Vec::from_iter(group.filter(|other| *other != word).map(String::from)))
    };
    let of_plural = || Some(others(word.strip_suffix('s')?)?.iter().map(|other| plural(other)).collect());
    others(word).or_else(of_plural).unwrap_or_default()
}

fn plural(word: &str) -> String {
    match word.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        Some(stem) => format!("{stem}ies"),
        None if word.ends_with(['s', 'x', 'h']) => format!("{word}es"),
        None => format!("{word}s"),
    }
}
