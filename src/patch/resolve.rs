//! From the name that a reply gives a file to a path in the tree. No name leads out of the tree.

use std::collections::BTreeSet;

use super::refusal::Refusal;
use super::tree::{Tree, tidy};
use crate::text;

const MAX_PATH_BYTES: usize = 1_000;
const MAX_NAME_BYTES: usize = 255;

struct Name {
    /// As written, and without the `a/` or `b/` of a diff.
    spellings: Vec<String>,
    absolute: bool,
}

impl Name {
    fn parse(tree: &Tree, written: &str) -> Result<Self, Refusal> {
        let slashed = written.replace('\\', "/");
        let path = tidy(&slashed);
        if path.split('/').any(|part| part == "..") {
            return Err(tree.forbid_because(written, "has `..` in its path"));
        }
        let inner = slashed.strip_prefix("a/").or_else(|| slashed.strip_prefix("b/"));
        let root = inner.unwrap_or(&slashed);
        let absolute = root.starts_with(['/', '~']) || root.get(1..3) == Some(":/");
        let spellings: Vec<String> = inner.map(tidy).into_iter().chain([path]).collect();
        match spellings.iter().find(|path| !absolute && tree.crosses_link(path)) {
            Some(path) => Err(tree.forbid(path)),
            None => Ok(Self { spellings, absolute }),
        }
    }

    fn exact(&self, tree: &Tree) -> Option<&str> {
        self.spellings.iter().map(String::as_str).find(|path| !self.absolute && tree.has_file(path))
    }

    /// The files that share the longest tail with this name. An absolute name must share a folder too.
    fn by_suffix<'t>(&self, tree: &'t Tree) -> Vec<&'t str> {
        // Astor's tools drop the dot of the extension.
        let name = match self.spellings[0].strip_suffix("java") {
            Some(stem) if !stem.ends_with(['.', '/']) => format!("{stem}.java"),
            _ => self.spellings[0].clone(),
        };
        let shared = |path: &str| path.rsplit('/').zip(name.rsplit('/')).take_while(|(a, b)| a == b).count();
        let least = if self.absolute { 2 } else { 1 };
        let best = tree.files().map(shared).max().unwrap_or(0).max(least);
        let found: Vec<&str> = tree.files().filter(|path| shared(path) == best).collect();
        if found.is_empty() && !self.absolute { self.by_class(tree) } else { found }
    }

    /// The sources of the class that a name such as `Cart`, `shop.Cart` or `cart.java` stands for.
    fn by_class<'t>(&self, tree: &'t Tree) -> Vec<&'t str> {
        let name = &self.spellings[0];
        let class = name.strip_suffix(".java").unwrap_or(name).rsplit(['/', '.']).next().unwrap_or_default();
        let is_class_name = name.ends_with(".java") || class.starts_with(char::is_uppercase);
        let file = format!("{class}.java");
        let is_its_file = |path: &&str| path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(&file));
        tree.java_sources().filter(|path| is_class_name && is_its_file(path)).collect()
    }
}

/// The editable files that `names` may mean; none if the names say nothing, so that content must decide.
pub fn existing(tree: &Tree, names: &[String]) -> Result<Vec<String>, Refusal> {
    let parsed = names.iter().map(|name| Name::parse(tree, name)).collect::<Result<Vec<_>, _>>()?;
    let mut exact: Vec<String> = parsed.iter().filter_map(|name| name.exact(tree)).map(str::to_owned).collect();
    exact.dedup();
    if let Some(path) = exact.iter().find(|path| !tree.is_editable(path)) {
        return Err(tree.forbid(path));
    }
    if !exact.is_empty() {
        return Ok(exact);
    }

    for name in &parsed {
        let path = &name.spellings[0];
        if path.contains('/') && tree.is_test(path) {
            return Err(tree.forbid(path));
        }
        let (editable, others): (Vec<&str>, Vec<&str>) =
            name.by_suffix(tree).into_iter().partition(|path| tree.is_editable(path));
        if !editable.is_empty() {
            return Ok(editable.into_iter().map(str::to_owned).collect());
        }
        if let Some(path) = others.first() {
            return Err(tree.forbid(path));
        }
    }

    match parsed.iter().zip(names).find(|(name, _)| name.absolute || name.spellings[0].starts_with(".git/")) {
        Some((_, written)) => Err(tree.forbid_because(written, "is outside the project's sources")),
        None => Ok(Vec::new()),
    }
}

/// The editable files among several that prose names. A forbidden one counts only if there is no other.
pub fn any_existing(tree: &Tree, names: &[String]) -> Result<Vec<String>, Refusal> {
    let each: Vec<_> = names.iter().map(|name| existing(tree, std::slice::from_ref(name))).collect();
    let paths: BTreeSet<String> = each.iter().flatten().flatten().cloned().collect();
    match each.into_iter().find_map(Result::err) {
        Some(refusal) if paths.is_empty() => Err(refusal),
        _ => Ok(Vec::from_iter(paths)),
    }
}

/// Where a new file goes.
pub fn fresh(tree: &Tree, written: &str) -> Result<String, Refusal> {
    let name = Name::parse(tree, written)?;
    if name.absolute {
        return Err(tree.forbid_because(written, "is an absolute path"));
    }
    if !can_name_file(&name.spellings[0]) {
        return Err(Refusal::rejected(format!("{:?} cannot be the name of a file.", text::clip(written, 100))));
    }

    let path = under_source_folder(tree, &name.spellings[0]).unwrap_or_else(|| name.spellings[0].clone());
    if !tree.is_editable(&path) {
        return Err(tree.forbid(&path));
    }
    if tree.has_file(&path) || tree.has_folder(&path) {
        return Err(Refusal::rejected(format!("{path} exists already. Change it with hunks that quote its lines.")));
    }
    if tree.shadows_tests(&path) {
        return Err(tree.forbid_because(&path, "would take the place of a class of the tests"));
    }
    match path.match_indices('/').map(|(at, _)| &path[..at]).find(|parent| tree.has_file(parent)) {
        Some(parent) => Err(Refusal::rejected(format!("{path} cannot be made, since {parent} is a file."))),
        None => Ok(path),
    }
}

fn can_name_file(path: &str) -> bool {
    (1..=MAX_PATH_BYTES).contains(&path.len())
        && path.split('/').all(|part| part.len() <= MAX_NAME_BYTES)
        && !path.contains(|c: char| c.is_control() || c == '"')
}

/// A path that starts at its package, put under the one source folder that has the package.
fn under_source_folder(tree: &Tree, path: &str) -> Option<String> {
    let (package, file) = path.rsplit_once('/')?;
    if tree.has_folder(package) || tree.is_editable(path) || tree.is_test(path) {
        return None;
    }
    let tail = format!("/{package}");
    let homes: Vec<&str> = tree.folders().filter(|home| home.ends_with(&tail) && tree.is_editable(home)).collect();
    let [home] = homes[..] else { return None };
    Some(format!("{home}/{file}"))
}

/// Keeps the folders of someone's machine out of the receipt.
pub fn without_root(name: &str) -> String {
    match name.rsplit_once('/') {
        Some((_, file)) if name.starts_with('/') => format!("…/{}", text::clip(file, 200)),
        _ => text::clip(name, 200).into_owned(),
    }
}

/// Whether `written` is `path` as a diff would write it.
pub fn is_spelling(written: &str, path: &str) -> bool {
    matches!(written.strip_suffix(path), Some("" | "a/" | "b/"))
}
