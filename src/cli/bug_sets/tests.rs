//! Sets of bugs, on a small installation that is laid out as Defects4J is.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::anyhow;

use super::*;
use crate::config::{Catalog, UsageError};
use crate::record::BugId;

const FIXED: &str = "import java.util.List;

class A {
    int limit = 8;

    /** Doubles. */
    int f(int x) {
        check(x);
        log(x);
        int y = x;
        y += x;
        return y;
    }

    int g() {
        return 1;
    }
}
";

/// Each bug, with what it replaces in the fixed version.
const BUGS: [(&str, &[(&str, &str)]); 8] = [
    ("Lang-1", &[("y += x", "y -= x")]),
    ("Lang-2", &[("        check(x);\n        log(x);\n", "")]),
    ("Lang-3", &[("Doubles", "Adds"), ("check(x)", "check(0)"), ("return y", "return x")]),
    ("Lang-4", &[("return y", "return x"), ("return 1", "return 2")]),
    ("Lang-5", &[("limit = 8", "limit = 9")]),
    ("Lang-6", &[("import java.util.List;\n", ""), ("y += x", "y -= x")]),
    ("Lang-7", &[("    int g() {\n        return 1;\n    }\n", "")]),
    ("Cli-1", &[("y += x", "y -= x")]),
];

fn git(dir: &Path, words: &str) -> String {
    let mut command = Command::new("git");
    command.current_dir(dir).env("GIT_CONFIG_GLOBAL", "/dev/null").args(["-c", "user.name=a", "-c", "user.email=a@b"]);
    let output = command.args(words.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Lang has its repository, and Cli lacks it.
fn installation() -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| crate::store::replace(&home.path().join(path), text.as_bytes()).unwrap();
    write("project_repos/work/top/A.java", &format!("// This line puts each patch one line off.\n{FIXED}"));
    let work = home.path().join("project_repos/work");
    ["init", "add top", "commit -m fixed"].iter().for_each(|words| drop(git(&work, words)));
    let revision = git(&work, "rev-parse HEAD");
    fs::rename(work.join(".git"), home.path().join("project_repos/repo-Lang.git")).unwrap();

    for project in ["Lang", "Cli"] {
        write(&format!("framework/core/Project/{project}.pm"), &format!("    my $name = \"repo-{project}\";\n"));
        let rows: String = (1..=7).map(|number| format!("{number},0,{},x\n", revision.trim())).collect();
        write(&format!("framework/projects/{project}/active-bugs.csv"), &format!("bug.id,buggy,fixed,report\n{rows}"));
    }
    for (bug, edits) in BUGS {
        let buggy = edits.iter().fold(FIXED.to_owned(), |text, (fixed, buggy)| text.replace(fixed, buggy));
        let diff =
            similar::TextDiff::from_lines(FIXED, &buggy).unified_diff().header("a/A.java", "b/A.java").to_string();
        write(&format!("framework/projects/{}.src.patch", bug.replace('-', "/patches/")), &diff);
    }
    home
}

fn catalog(bugs: &[&str]) -> Catalog {
    Catalog { active: bugs.iter().copied().map(BugId::new).collect(), ..Catalog::default() }
}

fn listed(selection: &Selection) -> String {
    selection.bugs.iter().map(BugId::as_str).collect::<Vec<_>>().join(" ")
}

#[test]
fn sets_by_the_size_of_the_fix() {
    let home = installation();
    let catalog = catalog(&BUGS.map(|(bug, _)| bug));
    let choose = |words| select(words, &catalog, &|| Ok(home.path().to_owned())).unwrap();
    assert_eq!(listed(&choose("single-line")), "Cli-1 Lang-1 Lang-5");
    assert_eq!(listed(&choose("single-hunk+Lang")), "Lang-1 Lang-2 Lang-5 Lang-7");
    assert_eq!(listed(&choose("Lang-7, single_function + v1.2")), "Lang-7 Lang-1 Lang-2 Lang-3");
    assert!(choose("single-function+v1.2").warnings.is_empty());

    let warnings = choose("single-function").warnings;
    assert!(warnings[0].contains("leaves out 1 bug of Cli") && warnings[0].contains("init.sh"), "{warnings:?}");
}

#[test]
fn releases_need_no_installation_and_wrong_words_are_wrong_usage() {
    let catalog = catalog(&["Closure-133", "Closure-134", "Collections-24", "Collections-25", "Lang-1", "a+b"]);
    let choose = |words| select(words, &catalog, &|| Err(anyhow!("not installed")));
    assert_eq!(listed(&choose("v1.2").unwrap()), "Closure-133 Lang-1");
    assert_eq!(listed(&choose("V2.0,Lang-1,a+b,Closure+v2.0").unwrap()), "Closure-134 Collections-25 Lang-1 a+b");

    for (words, advice) in [
        ("v1.2+v2.0", "names no bug"),
        ("", "names no bug"),
        ("single-lines", "the sets are v1.2, v2.0"),
        ("v1.4", "the sets are"),
        ("Lang+", "no bug is named"),
        ("Lang-9+v1.2", "Lang has 1"),
    ] {
        let error = choose(words).err().unwrap();
        assert!(error.is::<UsageError>() && error.to_string().contains(advice), "{words}: {error}");
    }
    assert!(format!("{:#}", choose("single-line").err().unwrap()).contains("needs Defects4J: not installed"));
    assert!(needs_installation("Lang-1,v1.2") && needs_installation("Lang") && !needs_installation("Lang-1..9,Cli-5"));
}
