//! Finds a bug's name inside a path or an instance id, however it is spelled there.

use std::collections::{BTreeSet, HashMap};

use crate::config::Catalog;
use crate::record::BugId;

/// The subject's bugs, by the words of their names.
pub struct BugNames<'a>(HashMap<Vec<String>, &'a BugId>);

impl<'a> BugNames<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self(catalog.active.iter().chain(&catalog.deprecated).map(|bug| (words(bug.as_str()), bug)).collect())
    }

    pub fn all_in(&self, text: &str) -> Vec<&'a BugId> {
        let words = words(text);
        let mut found = BTreeSet::new();
        let mut at = 0;
        while at < words.len() {
            let longest = (at + 1..=words.len()).rev().find_map(|end| Some((end, *self.0.get(&words[at..end])?)));
            found.extend(longest.map(|(_, bug)| bug));
            at = longest.map_or(at + 1, |(end, _)| end);
        }
        Vec::from_iter(found)
    }

    /// The name of the folder that was given counts only where the path inside it names no bug.
    pub fn only_one_in(&self, path: &str, folder: &str) -> Result<&'a BugId, String> {
        let mut found = self.all_in(path);
        if found.is_empty() {
            found = self.all_in(&format!("{folder}/{path}"));
        }
        match found[..] {
            [bug] => Ok(bug),
            [] => Err("its path names none of the subject's bugs".to_owned()),
            [first, second, ..] => Err(format!("its path names both {first} and {second}")),
        }
    }
}

/// Whether a folder is named after the bug, its project or its number, and so not after a tool.
pub fn is_named_after(folder: &str, bug: &BugId) -> bool {
    let holds = |whole: &[String], part: &[String]| part.is_empty() || whole.windows(part.len()).any(|run| run == part);
    let folder = words(folder);
    let bug = words(bug.as_str());
    holds(&folder, &bug) || holds(&bug, &folder)
}

/// Runs of letters and runs of digits, so that `Lang-7`, `lang_7b`, `Lang7` and `Lang/7` all start alike.
fn words(text: &str) -> Vec<String> {
    let chars: Vec<char> = text.to_lowercase().chars().collect();
    let runs = chars.chunk_by(|a, b| a.is_alphabetic() == b.is_alphabetic() && a.is_numeric() == b.is_numeric());
    runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_names_its_bug_in_many_ways() {
        let active = ["Lang-7", "Lang-71", "Math-1"].map(BugId::new).to_vec();
        let catalog = Catalog { active, deprecated: Vec::new() };
        let find = |path| BugNames::new(&catalog).only_one_in(path, "Lang").map(BugId::as_str);
        for path in [
            "Lang-7-1.diff",
            "T/lang_7b/1.txt",
            "Lang/patch1-Lang7-T.patch",
            "T/Lang/7/1.diff",
            "7.diff",
            "Lang7b_Patch71",
        ] {
            assert_eq!(find(path), Ok("Lang-7"), "{path}");
        }
        assert_eq!(find("Math-1/Lang-71.diff"), Err("its path names both Lang-71 and Math-1".to_owned()));
        assert!(find("Golang-7.diff").is_err());
    }
}
