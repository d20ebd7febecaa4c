//! The tools that read, called as a model calls them.

use std::fs;

use serde_json::{Value, json};

use super::*;
use crate::config::{PatchFormat, Tool};
use crate::record::ToolCall;
use crate::subject::Mirror;

const CART: &str =
    "package shop;\nclass Cart {\n    int size;\n    /** Adds one. */\n    void add() {\n        size++;\n    }\n}\n";

/// In a project that has a secret beside it, and links to that.
fn call_with(name: &str, arguments: &str, has_comments: bool) -> Result<String, String> {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().join("project");
    fs::create_dir_all(root.join("src/shop")).unwrap();
    fs::write(root.join("src/shop/Cart.java"), CART).unwrap();
    fs::write(root.join("long.txt"), "line\n".repeat(100_000)).unwrap();
    fs::write(dir.path().join("secret.txt"), "hush").unwrap();
    std::os::unix::fs::symlink(dir.path(), root.join("out")).unwrap();
    std::os::unix::fs::symlink(dir.path().join("secret.txt"), root.join("link.txt")).unwrap();

    let project = ProjectFiles::new(&root, Mirror::of(&root).unwrap().files(), has_comments);
    let arguments = arguments.replace("TOP", dir.path().to_str().unwrap());
    let call = ToolCall { name: name.into(), arguments, ..ToolCall::default() };
    match Action::of(&call, &specs(&[Tool::Read, Tool::Grep], PatchFormat::Diff))? {
        Action::Read(read) => read.run(&project).unwrap(),
        Action::Grep(grep) => grep.run(&project).unwrap(),
        _ => unreachable!(),
    }
}

fn call(name: &str, arguments: Value) -> Result<String, String> {
    call_with(name, &arguments.to_string(), true)
}

#[test]
fn lines_members_and_folders_are_read() {
    let add = "src/shop/Cart.java, lines 4 to 7:\n4\t    /** Adds one. */\n5\t    void add() {\n6\t        size++;\n7\t    }\n";
    for name in ["Cart.add", "shop.Cart#add()", "add"] {
        assert_eq!(call("read", json!({"name": name})).unwrap(), add);
    }
    assert!(call("read", json!({"name": "Cart"})).unwrap().starts_with("src/shop/Cart.java, lines 2 to 8:"));
    let lines = call("read", json!({"path": "Cart.java", "start_line": 3, "end_line": 3}));
    assert_eq!(lines.unwrap(), "src/shop/Cart.java, lines 3 to 3 of 8:\n3\t    int size;\n");
    assert_eq!(call("read", json!({"path": "."})).unwrap(), "long.txt\nsrc/\n");
    assert_eq!(
        call("grep", json!({"pattern": r"size\+", "path": "src/**/*.java"})).unwrap(),
        "src/shop/Cart.java:6: size++;\n"
    );
}

#[test]
fn no_path_or_link_leads_out() {
    for path in ["../secret.txt", "TOP/secret.txt", "link.txt", "out/secret.txt", "out", "src/../..", "/etc/passwd"] {
        assert!(call("read", json!({"path": path})).is_err(), "{path}");
        assert!(call("grep", json!({"pattern": "hush", "path": path})).is_err(), "{path}");
    }
    assert_eq!(call("grep", json!({"pattern": "hush"})).unwrap(), "No line matches.");
}

#[test]
fn long_results_are_cut_with_the_way_on() {
    assert!(
        call("read", json!({"path": "long.txt"})).unwrap().ends_with("300\tline\nTo read on, give start_line 301.")
    );
    assert!(call("grep", json!({"pattern": "^line"})).unwrap().contains("long.txt:80: line\nand 99920 more."));
}

#[test]
fn comments_can_be_left_out() {
    assert!(!call_with("read", r#"{"name": "add"}"#, false).unwrap().contains("Adds"));
    assert_eq!(call_with("grep", r#"{"pattern": "Adds"}"#, false).unwrap(), "No line matches.");
}

#[test]
fn a_bad_call_is_told_what_to_do() {
    for (name, arguments, said) in [
        ("run_test", "{}", "The tools are read, grep, submit."),
        ("read", r#"{"path": "#, "Send one JSON object"),
        ("read", r#"{"file": "a"}"#, "unknown field `file`"),
        ("read", "", "Give `path`"),
        ("read", r#"{"path": "Kart.java"}"#, "Did you mean src/shop/Cart.java?"),
        ("read", r#"{"path": "Cart.java", "start_line": 99}"#, "has lines 1 to 8"),
        ("read", r#"{"name": "Cart.remove"}"#, "Nothing is declared"),
        ("grep", r#"{"pattern": "add("}"#, "backslash"),
    ] {
        let error = call_with(name, arguments, true).unwrap_err();
        assert!(error.contains(said), "{arguments}: {error}");
    }
}

#[test]
fn a_call_in_the_text_is_recognised() {
    let offered = specs(&[Tool::Read], PatchFormat::Diff);
    assert!(is_call_as_text("```json\n{\"name\": \"read\", \"arguments\": {}}\n```", &offered));
    assert!(!is_call_as_text("I would read {this} first.", &offered));
}
