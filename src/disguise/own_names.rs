//! The names that a project's sources declare.

use std::collections::{BTreeSet, HashSet};

use super::parts::{parts_of, words_of};
use super::swap::DOMAINS;
use crate::java;

/// A patch may use these though the project does not.
const CORE_PACKAGES: [&str; 8] = [
    "java.lang",
    "java.io",
    "java.math",
    "java.text",
    "java.util",
    "java.util.function",
    "java.util.regex",
    "java.util.stream",
];

#[derive(Default)]
pub struct OwnNames {
    /// The top-level classes of the main sources. They are hidden even where a library has the same name.
    pub(super) main_classes: BTreeSet<String>,
    pub(super) other_classes: BTreeSet<String>,
    pub(super) methods: BTreeSet<String>,
    pub(super) fields: BTreeSet<String>,
    pub(super) packages: BTreeSet<String>,
    /// Every word of the sources, comments and strings included.
    pub(super) words: HashSet<String>,
    main_packages: BTreeSet<String>,
    imported_packages: BTreeSet<String>,
}

impl OwnNames {
    pub fn add_source(&mut self, source: &str, is_test: bool) {
        let outline = java::outline(source);
        let pieces = |name: &str| Vec::from_iter(words_of(name).map(|(_, word)| word.to_owned()));
        self.methods
            .extend(outline.methods.iter().filter(|it| !it.name.starts_with('<')).flat_map(|it| pieces(&it.name)));
        self.fields.extend(outline.fields.iter().flat_map(|field| &field.names).flat_map(|name| pieces(name)));
        self.words.extend(words_of(source).map(|(_, word)| word.to_owned()));
        self.imported_packages
            .extend(outline.imports.iter().filter_map(|range| package_in(source.get(range.clone())?)));

        // The outline lacks the classes inside methods.
        let tokens = java::tokens(source);
        let declares = |pair: &&[&str]| ["class", "interface", "enum", "record"].contains(&pair[0]);
        let declared = tokens.windows(2).filter(declares).flat_map(|pair| pieces(pair[1]));
        let mut classes = declared.filter(|name| name.starts_with(char::is_uppercase));
        if !is_test {
            self.main_classes.extend(classes.next());
            self.main_packages.extend(java::package_of(source));
        }
        self.other_classes.extend(classes);
        self.packages.extend(java::package_of(source));
    }

    /// The packages whose names must keep their meaning.
    pub fn library_packages(&self) -> Vec<String> {
        let imported = self.imported_packages.difference(&self.packages).cloned();
        BTreeSet::from_iter(imported.chain(CORE_PACKAGES.map(String::from))).into_iter().collect()
    }

    /// What names the project, in lower case: the words of `project`, and of the package that holds all its others.
    pub(super) fn brand(&self, project: &str) -> BTreeSet<String> {
        let first = self.main_packages.first().map_or("", String::as_str);
        let is_common =
            |&(at, part): &(usize, &str)| self.main_packages.iter().all(|it| it.split('.').nth(at) == Some(part));
        let root = first.split('.').enumerate().take_while(is_common).map(|(_, part)| part);
        let names = root.filter(|part| !DOMAINS.contains(part)).chain(words_of(project).map(|(_, word)| word));
        let parts = names.flat_map(parts_of).map(str::to_lowercase);
        parts.filter(|part| part.len() > 2 && part.chars().all(char::is_alphabetic) && part != "java").collect()
    }
}

/// `a.b` of `import static a.b.C.*;`.
fn package_in(import: &str) -> Option<String> {
    let words = words_of(import).map(|(_, word)| word).filter(|word| !["import", "static"].contains(word));
    let parts: Vec<&str> = words.take_while(|word| word.starts_with(char::is_lowercase)).collect();
    (!parts.is_empty()).then(|| parts.join("."))
}
