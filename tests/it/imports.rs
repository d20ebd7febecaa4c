//! No two files import each other. A name that a module only hands on counts as that of the file that defines it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

type ModulePath = Vec<String>;

/// By module: the paths that its `use` lines name, from the crate's root, and whether each is handed on.
type Uses = BTreeMap<ModulePath, Vec<(ModulePath, bool)>>;

/// `a::{b, c::{d, e}}` as `a::b`, `a::c::d` and `a::c::e`.
fn flatten(tree: &str) -> Vec<String> {
    let Some((prefix, rest)) = tree.split_once('{') else { return vec![tree.trim().to_owned()] };
    let mut depth = 0;
    let is_top_comma = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    let items = rest.trim_end().strip_suffix('}').unwrap().split(is_top_comma).filter(|item| !item.trim().is_empty());
    items.flat_map(flatten).map(|path| format!("{}{path}", prefix.trim())).collect()
}

fn from_root(module: &[String], path: &str) -> ModulePath {
    let mut whole = module.to_vec();
    for part in path.split(" as ").next().unwrap().split("::") {
        match part {
            "crate" => whole.clear(),
            "super" => drop(whole.pop()),
            "self" => {}
            name => whole.push(name.to_owned()),
        }
    }
    whole
}

/// `files` are each a path under `src`, and its code.
fn uses_of(files: &[(String, String)]) -> Uses {
    // Those of an inline `mod tests` are indented.
    let line = Regex::new(r"(?m)^(pub(?:\([a-z]+\))? )?use ([^;]+);").unwrap();
    let of_file = |(path, code): &(String, String)| {
        let module: ModulePath =
            path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(String::from).collect();
        let mut uses = Vec::new();
        for found in line.captures_iter(code) {
            uses.extend(flatten(&found[2]).iter().map(|path| (from_root(&module, path), found.get(1).is_some())));
        }
        (module, uses)
    };
    files.iter().filter(|(path, _)| !path.contains("tests")).map(of_file).collect()
}

/// The module whose file defines what `path` names; `None` for a library's.
fn home(uses: &Uses, user: &[String], path: &[String]) -> Option<ModulePath> {
    let length = (1..=path.len()).rev().find(|length| uses.contains_key(&path[..*length]))?;
    let module = &path[..length];
    let handed_on = uses[module].iter().find(|(other, is_public)| *is_public && other.last() == path.get(length));
    match handed_on {
        Some((other, _)) if module != user && other != path => home(uses, module, other),
        _ => (module != user).then(|| module.to_vec()),
    }
}

fn mutual_imports(files: &[(String, String)]) -> Vec<String> {
    let uses = uses_of(files);
    let mut edges = BTreeSet::new();
    for (module, paths) in &uses {
        let imported = paths.iter().filter(|(_, is_public)| !is_public);
        edges.extend(imported.filter_map(|(path, _)| Some((module.join("/"), home(&uses, module, path)?.join("/")))));
    }
    let mutual = edges.iter().filter(|(from, to)| from < to && edges.contains(&(to.clone(), from.clone())));
    mutual.map(|(from, to)| format!("{from} and {to}")).collect()
}

#[test]
fn no_two_files_import_each_other() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let sources =
        crate::support::tiny::files(&src).into_iter().filter(|path| path.extension().is_some_and(|end| end == "rs"));
    let read = |path: std::path::PathBuf| {
        (path.strip_prefix(&src).unwrap().display().to_string(), std::fs::read_to_string(&path).unwrap())
    };
    assert_eq!(mutual_imports(&sources.map(read).collect::<Vec<_>>()), [""; 0]);
}

#[test]
fn a_mutual_import_is_found_even_through_a_module_that_hands_it_on() {
    let files = [
        ("m/mod.rs", "pub use a::A;\nuse c::C;"),
        ("m/a.rs", "use super::b::{self, B};\nuse std::fs;"),
        ("m/b.rs", "use crate::m::{A, other::{X, Y}};"),
        ("m/c.rs", "use super::A;"),
    ];
    assert_eq!(mutual_imports(&files.map(|(path, code)| (path.to_owned(), code.to_owned()))), ["m/a and m/b"]);
}
