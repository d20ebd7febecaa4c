//! From the name that a reply gives a file to a path in the tree. No name leads out of the tree.

use super::Refusal;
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
        tree.files().filter(|path| shared(path) == best).collect()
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

/// Where a new file goes. A path that starts at its package is put under the one source folder that has it.
pub fn fresh(tree: &Tree, written: &str) -> Result<String, Refusal> {
    let name = Name::parse(tree, written)?;
    if name.absolute {
        return Err(tree.forbid_because(written, "is an absolute path"));
    }
    let mut path = name.spellings[0].clone();
    if path.is_empty()
        || path.len() > MAX_PATH_BYTES
        || path.split('/').any(|part| part.len() > MAX_NAME_BYTES)
        || path.contains(|c: char| c.is_control() || c == '"')
    {
        return Err(Refusal::rejected(format!("{:?} cannot be the name of a file.", text::clip(written, 100))));
    }
    if let Some((package, file)) = path.rsplit_once('/').filter(|(package, _)| !tree.has_folder(package)) {
        let tail = format!("/{package}");
        let homes: Vec<&str> = tree.folders().filter(|home| home.ends_with(&tail) && tree.is_editable(home)).collect();
        if let ([home], false) = (&homes[..], tree.is_editable(&path) || tree.is_test(&path)) {
            path = format!("{home}/{file}");
        }
    }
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

/// Whether `written` is `path` as a diff would write it.
pub fn is_spelling(written: &str, path: &str) -> bool {
    matches!(written.strip_suffix(path), Some("" | "a/" | "b/"))
}
