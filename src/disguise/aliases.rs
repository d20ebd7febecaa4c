//! Chooses each name's alias. A part of a name becomes the same other part wherever it stands, so that `Option`,
//! `getOption` and `OptionTest` still belong together.

use std::collections::{BTreeSet, HashSet};

use super::own_names::OwnNames;
use super::parts::{in_case_of, parts_of};
use super::swap::{DOMAINS, Disguise, Mapping};
use super::thesaurus::synonyms;
use crate::java::KEYWORDS;
use crate::text;

/// They mean something to Java, to JUnit, in a reply, or to the swap itself.
const KEPT: &str = "main suite setUp tearDown serialVersionUID readObject writeObject readResolve writeReplace length \
                    values Entry null true false java javax src test tests diff patch SEARCH REPLACE read grep run_test \
                    submit rationale param method variable field has is MethodSource";

/// What is added to a name whose parts have no synonyms.
const OF_CLASSES: [&str; 4] = ["unit", "kind", "form", "part"];
const OF_METHODS: [&str; 3] = ["op", "step", "call"];
const OF_FIELDS: [&str; 3] = ["val", "ref", "slot"];
const OF_PACKAGES: [&str; 3] = ["kit", "set", "pack"];

struct Chooser<'a> {
    seed: u64,
    brand: BTreeSet<String>,
    /// The parts that must change: the brand, and enough of each main class's name.
    marked: BTreeSet<String>,
    package_parts: &'a BTreeSet<&'a str>,
    is_taken: &'a dyn Fn(&str) -> bool,
    chosen: HashSet<String>,
}

impl Disguise {
    /// `library` are the names in [`OwnNames::library_packages`], which stay. `project` is a further name to hide.
    pub fn choose(own: &OwnNames, library: &HashSet<String>, project: &str, seed: u64) -> Self {
        let kept: HashSet<&str> = KEPT.split(' ').collect();
        let is_kept = |name: &str| name.chars().count() < 3 || kept.contains(name) || KEYWORDS.contains(&name);
        let is_free = |name: &&String| !is_kept(name) && !library.contains(*name);
        let is_taken = |name: &str| is_kept(name) || library.contains(name) || own.words.contains(name);
        let brand = own.brand(project);
        let marked =
            brand.iter().cloned().chain(own.main_classes.iter().filter_map(|class| telling_part(class))).collect();
        let package_parts: BTreeSet<&str> = own.packages.iter().flat_map(|package| package.split('.')).collect();
        let mut chooser =
            Chooser { seed, brand, marked, package_parts: &package_parts, is_taken: &is_taken, chosen: HashSet::new() };

        let mut mapping = Mapping {
            seed,
            package_parts: package_parts.iter().map(|it| it.to_string()).collect(),
            ..Mapping::default()
        };
        let classes =
            own.main_classes.iter().filter(|name| !is_kept(name)).chain(own.other_classes.iter().filter(is_free));
        let branded: BTreeSet<&String> =
            own.words.iter().filter(is_free).filter(|word| chooser.is_branded(word)).collect();
        let mut done = HashSet::new();
        for name in classes.chain(branded).filter(|name| done.insert(name.as_str())) {
            mapping.names.insert(name.clone(), chooser.alias(name, &OF_CLASSES));
        }
        for (members, additions) in [(&own.methods, &OF_METHODS), (&own.fields, &OF_FIELDS)] {
            for name in members.iter().filter(is_free).filter(|name| done.insert(name.as_str())) {
                mapping.add_member(name, chooser.alias(name, additions));
            }
        }
        for part in
            package_parts.iter().copied().filter(|part| !is_kept(part) && !DOMAINS.contains(part) && done.insert(part))
        {
            mapping.packages.insert(part.to_owned(), chooser.alias(part, &OF_PACKAGES));
        }
        mapping.into()
    }
}

/// The part that must change for a class's name to change, where synonyms would not see to that.
fn telling_part(class: &str) -> Option<String> {
    let parts: Vec<String> = parts_of(class).into_iter().map(str::to_lowercase).collect();
    let changes_anyway = parts.len() > 1 && parts.iter().any(|part| !synonyms(part).is_empty());
    let longest = parts.into_iter().filter(|part| part.len() > 2 && part != "test").max_by_key(String::len);
    longest.filter(|part| !changes_anyway && part.chars().all(char::is_alphabetic))
}

impl Chooser<'_> {
    fn is_branded(&self, word: &str) -> bool {
        parts_of(word).iter().any(|part| self.brand.contains(&part.to_lowercase()))
    }

    /// An alias is never an English word, which a message or a reply might hold by chance.
    fn alias(&mut self, name: &str, additions: &[&str]) -> String {
        let parts = parts_of(name);
        let renamed = self.other_parts(&parts).concat();
        let lower = name.to_lowercase();
        let is_english = parts.len() == 1 && (renamed == name || !synonyms(&lower).is_empty());

        let addition = additions[self.rng(&lower).usize(..additions.len())];
        let extended = if self.package_parts.contains(name) {
            format!("{renamed}{addition}")
        } else if name.contains(char::is_lowercase) {
            format!("{renamed}{}", in_case_of("A", addition))
        } else {
            format!("{renamed}_{}", addition.to_uppercase())
        };
        let numbered = (2..).map(|number| format!("{extended}{number}"));
        let mut candidates = [renamed, extended.clone()].into_iter().skip(usize::from(is_english)).chain(numbered);
        let is_new = |alias: &String| !(self.is_taken)(alias) && !self.chosen.contains(alias);
        let alias = candidates.find(|alias| alias != name && is_new(alias)).unwrap_or(extended.clone());
        self.chosen.insert(alias.clone());
        alias
    }

    /// Where several parts have no synonym, the longest is abbreviated.
    fn other_parts(&self, parts: &[&str]) -> Vec<String> {
        let mut others: Vec<String> = parts.iter().map(|part| self.other_part(part)).collect();
        if parts.len() > 1 && others == parts {
            let shortened = |at: usize| Some((at, in_case_of(parts[at], &abbreviated(&parts[at].to_lowercase())?)));
            let possible = (0..parts.len()).filter(|at| !parts[*at].eq_ignore_ascii_case("test")).filter_map(shortened);
            possible.max_by_key(|(at, _)| parts[*at].len()).into_iter().for_each(|(at, short)| others[at] = short);
        }
        others
    }

    fn other_part(&self, part: &str) -> String {
        let lower = part.to_lowercase();
        let mut choices = synonyms(&lower);
        choices.retain(|choice| !self.marked.contains(choice));
        let other = match self.rng(&lower).choice(choices) {
            _ if self.brand.contains(&lower) && synonyms(&lower).is_empty() => self.invented(&lower),
            Some(synonym) => synonym,
            None if self.marked.contains(&lower) => abbreviated(&lower).unwrap_or_else(|| self.invented(&lower)),
            None => return part.to_owned(),
        };
        in_case_of(part, &other)
    }

    fn invented(&self, word: &str) -> String {
        let mut rng = self.rng(word);
        let mut one_of = |letters: &str| rng.choice(Vec::from_iter(letters.chars())).unwrap_or('x');
        ["bdkmntvz", "aeiou", "lmnrv", "aeiou", "kqxz"].map(&mut one_of).into_iter().collect()
    }

    /// Each word has its own, so that a name gets the same alias in every version of a project.
    fn rng(&self, word: &str) -> fastrand::Rng {
        let hash = text::sha256(format!("{} {word}", self.seed));
        fastrand::Rng::with_seed(u64::from_str_radix(&hash[..16], 16).unwrap_or_default())
    }
}

/// `frctn` of `fraction`, if that leaves enough.
fn abbreviated(word: &str) -> Option<String> {
    let short: String = word.chars().take(1).chain(word.chars().skip(1).filter(|c| !"aeiou".contains(*c))).collect();
    (short != word && short.len() >= 3).then_some(short)
}
