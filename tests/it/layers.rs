//! The layers of `docs/architecture.md`: who may import whom, and where each library stays.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;

use regex::Regex;

/// Top row first. Where a row has a bar, the side that runs experiments is on its left, and the
/// side that only reads their folders on its right.
const LAYERS: [&str; 14] = [
    "cli",
    "engine | tui",
    "ladder context agent refute | report",
    "workspace |",
    "subject | board",
    "jvm llm |",
    "store",
    "prompt review",
    "config",
    "guidance",
    "patch failure provider disguise",
    "java process",
    "record",
    "text stats",
];

/// A path that starts with one of these may stand only in that module.
const CONFINED: [(&str, &str); 9] = [
    ("ratatui", "tui"),
    ("crossterm", "tui"),
    ("syntect", "tui"),
    ("reqwest", "llm"),
    ("notify", "store"),
    ("tree_sitter", "java"),
    ("tree_sitter_java", "java"),
    ("clap", "cli"),
    ("clap_complete", "cli"),
];

/// Compiled once, and in ASCII, since an unoptimised build is slow at both.
fn regex(pattern: &str) -> Rc<Regex> {
    thread_local!(static COMPILED: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default());
    let compile = || Rc::new(Regex::new(&pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[0-9A-Za-z_]")).unwrap());
    COMPILED.with_borrow_mut(|all| Rc::clone(all.entry(pattern.to_owned()).or_insert_with(compile)))
}

/// The module's row, and its side of the bar where the row has one.
fn place(module: &str) -> Option<(usize, Option<usize>)> {
    LAYERS.iter().enumerate().find_map(|(row, text)| {
        let side = text.split('|').position(|side| side.split_whitespace().any(|name| name == module))?;
        Some((row, text.contains('|').then_some(side)))
    })
}

fn may_import(from: &str, to: &str) -> bool {
    let (Some((from_row, from_side)), Some((to_row, to_side))) = (place(from), place(to)) else { return false };
    from == to || (to_row > from_row && from_side.zip(to_side).is_none_or(|(a, b)| a == b))
}

/// The code without its comments and string literals.
fn bare(code: &str) -> String {
    let skipped = r###"(?s)//[^\n]*|\br##".*?"##|\br#".*?"#|\br"[^"]*"|'\\?"'|"(?:\\.|[^"\\])*""###;
    regex(skipped).replace_all(code, " ").into_owned()
}

/// The top modules that the code names. `depth` is how many `super`s lead from it to the crate.
fn imports(code: &str, depth: usize) -> BTreeSet<String> {
    let root = regex(&format!(r"(?:\bcrate::|(?:^|[^:\w])(?:super::){{{depth}}})"));
    let first_word = |path: &str| path.trim().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let mut names = BTreeSet::<String>::new();
    for found in root.find_iter(code) {
        let rest = &code[found.end()..];
        names.insert(first_word(rest));
        let mut nesting = 0;
        for (at, c) in rest.char_indices() {
            nesting += i32::from(c == '{') - i32::from(c == '}');
            match (nesting, c) {
                (..=0, _) => break,
                (1, '{' | ',') => drop(names.insert(first_word(&rest[at + 1..]))),
                _ => {}
            }
        }
    }
    names.into_iter().filter(|name| place(name).is_some()).collect()
}

/// What the file at this path under `src` does wrong.
fn faults(path: &str, code: &str) -> Vec<String> {
    let parts: Vec<&str> = path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
    let module = parts[0];
    if place(module).is_none() {
        return vec![format!("{path}: the module {module} is in no layer")];
    }
    let code = bare(code);
    // Tests may print, and build their cases with any layer.
    let tests = regex(r"#\[cfg\(test\)\]\s*mod \w+ \{");
    let code = if parts.contains(&"tests") { "" } else { tests.split(&code).next().unwrap() };
    let has = |pattern: &str| regex(pattern).is_match(code);

    let upward = imports(code, parts.len()).into_iter().filter(|to| !may_import(module, to));
    let mut faults: Vec<String> = upward.map(|to| format!("{path} imports {to}")).collect();
    for (library, home) in CONFINED {
        if module != home && has(&format!(r"(?:^|[^:\w]){library}::")) && !has(&format!(r"\bmod {library};")) {
            faults.push(format!("{path} uses {library}, which stays in {home}"));
        }
    }
    if module != "cli" && has(r"\b(?:e?print(?:ln)?|dbg)!|\bprocess::exit\(") {
        faults.push(format!("{path} prints or exits, which only cli does"));
    }
    if ["prompt", "guidance", "review", "failure", "record"].contains(&module)
        && has(r"\bFile::create|\bfs::write|\bCommand::new")
    {
        faults.push(format!("{path} writes files or starts processes, though {module} is pure"));
    }
    faults
}

#[test]
fn every_module_keeps_to_its_layer() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(&src) {
        let entry = entry.unwrap();
        let path = entry.path().strip_prefix(&src).unwrap().to_str().unwrap();
        if path.ends_with(".rs") && path != "main.rs" {
            found.extend(faults(path, &std::fs::read_to_string(entry.path()).unwrap()));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn each_kind_of_breach_is_found() {
    for (path, code) in [
        ("prompt/mod.rs", "use crate::store::Folder;"),
        ("tui/draw.rs", "use crate::{record::{A, B}, subject::Oracle};"),
        ("ladder/mod.rs", "fn f() { super::context::g() }"),
        ("report/mod.rs", "use crate::jvm;"),
        ("board/mod.rs", "use notify::Watcher;"),
        ("engine/run.rs", "fn f() { eprintln!(\"x\") }"),
        ("extra.rs", ""),
    ] {
        assert_eq!(faults(path, code).len(), 1, "{path}: {code}");
    }
    assert_eq!(faults("tui/draw.rs", "use crate::{board, record::{engine}}; // crate::engine"), [""; 0]);
}
