//! Exchanges each name with its alias. Doing that twice gives the text back, so one function both hides and reveals.
//!
//! A real name in a reply becomes its alias, and fails to compile as it would in a project that had those names.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::parts::{is_plain_word, words_of};
use crate::java::KEYWORDS;

/// A package's first part, which says nothing of the project.
pub(super) const DOMAINS: [&str; 10] = ["org", "com", "net", "io", "edu", "dev", "de", "fr", "uk", "co"];

/// In Javadoc, and in what javac says.
const BEFORE_A_NAME: [&str; 4] = ["param", "method", "variable", "field"];

/// `bugs/<bug>/disguise.json`. Each map goes from a real name to its alias, and no word is in two pairs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mapping {
    pub seed: u64,
    /// Swapped wherever they stand.
    pub names: BTreeMap<String, String>,
    /// Members that are also plain words, such as `count`. They stay where they stand in a sentence.
    pub words: BTreeMap<String, String>,
    /// Parts of packages that libraries use too, such as `util`. They are swapped only in the project's own.
    pub packages: BTreeMap<String, String>,
    /// Each part of the project's packages.
    pub package_parts: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scope {
    Anywhere,
    Code,
    Package,
}

/// The default changes nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Mapping", into = "Mapping")]
pub struct Disguise {
    mapping: Mapping,
    partners: HashMap<String, (String, Scope)>,
}

impl From<Mapping> for Disguise {
    fn from(mapping: Mapping) -> Self {
        let mut partners = HashMap::new();
        for (pairs, scope) in
            [(&mapping.names, Scope::Anywhere), (&mapping.words, Scope::Code), (&mapping.packages, Scope::Package)]
        {
            for (name, alias) in pairs {
                partners.insert(name.clone(), (alias.clone(), scope));
                partners.insert(alias.clone(), (name.clone(), scope));
            }
        }
        Self { mapping, partners }
    }
}

impl From<Disguise> for Mapping {
    fn from(disguise: Disguise) -> Self {
        disguise.mapping
    }
}

impl Disguise {
    pub fn seed(&self) -> u64 {
        self.mapping.seed
    }

    pub fn swap(&self, text: &str) -> String {
        if self.partners.is_empty() {
            return text.to_owned();
        }
        let mut swapped = String::with_capacity(text.len());
        let mut end = 0;
        for (start, word) in words_of(text) {
            let Some((partner, scope)) = self.partners.get(word) else { continue };
            let before = &text[..start];
            let is_in_scope = match scope {
                Scope::Anywhere => true,
                Scope::Code => is_code(before, &text[start + word.len()..]),
                Scope::Package => self.ends_in_own_package(before),
            };
            if is_in_scope {
                swapped.extend([&text[end..start], partner]);
                end = start + word.len();
            }
        }
        swapped + &text[end..]
    }

    fn ends_in_own_package(&self, before: &str) -> bool {
        let Some(parent) = before.strip_suffix(['.', '/']).map(last_word) else { return false };
        let is_part = |word: &str| self.mapping.package_parts.iter().any(|part| part == word);
        is_part(parent) || self.partners.get(parent).is_some_and(|(partner, _)| is_part(partner))
    }
}

/// In Java no name stands next to another in lower case, with just a space between them, or next to a quotation mark.
/// This looks only at what a swap leaves as it is: kept words, the case of a first letter, and punctuation.
fn is_code(before: &str, after: &str) -> bool {
    let previous = before.strip_suffix(' ').map(last_word).unwrap_or_default();
    let next = after.strip_prefix(' ').and_then(|rest| words_of(rest).next()).filter(|(start, _)| *start == 0);
    let next = next.map(|(_, word)| word);

    let is_named_in_message =
        BEFORE_A_NAME.contains(&previous) || next == Some("has") || after.starts_with("\" is null");
    let is_used = before.ends_with(['.', '#']) || before.ends_with("::") || after.starts_with('(');
    let is_factory = before.strip_suffix("(\"").is_some_and(|rest| last_word(rest) == "MethodSource");
    let is_in_sentence = (previous.starts_with(char::is_lowercase) && !KEYWORDS.contains(&previous))
        || next.is_some_and(|word| word != "instanceof");
    let is_quoted = before.ends_with(['"', '\'']) || after.starts_with(['"', '\'']);
    let is_value = before.ends_with('<') && after.starts_with('>');
    is_named_in_message || is_used || is_factory || !(is_in_sentence || is_quoted || is_value)
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()..]
}

impl Mapping {
    pub(super) fn add_member(&mut self, name: &str, alias: String) {
        let pairs = if is_plain_word(name) { &mut self.words } else { &mut self.names };
        pairs.insert(name.to_owned(), alias);
    }
}
