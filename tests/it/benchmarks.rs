//! `init --from`, on small look-alikes of each benchmark.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::ladder::edit;
use crate::support::tiny::{Tiny, files, said};

/// An experiment folder that does not exist yet, and a folder beside it with these files.
fn beside(files: &[(&str, &str)]) -> Tiny {
    let experiment = Tiny::new(0, "");
    files.iter().for_each(|(path, text)| experiment.write(&format!("../benchmark/{path}"), text));
    fs::remove_dir_all(&experiment.dir).unwrap();
    experiment
}

fn init(experiment: &Tiny, path: &str, code: i32) -> String {
    let from = experiment.dir.with_file_name("benchmark").join(path);
    said(&experiment.command("init --from").arg(from).output().unwrap(), code)
}

#[test]
fn each_program_is_a_project_whose_triggers_are_found() {
    let program = |package: &str, imports: &str, step: &str| {
        format!(
            "package {package};\n{imports}public class HOP {{\n  public static int hop(Node at) {{\n    return at.id {step};\n  }}\n}}\n"
        )
    };
    let test = "package java_testcases.junit; import java_programs.*; public class HOP_TEST {
        @org.junit.Test public void far() { org.junit.Assert.assertEquals(2, HOP.hop(new Node())); }
        @org.junit.Test public void runs() { HOP.hop(new Node()); } }";
    let experiment = beside(&[
        ("java_programs/HOP.java", &program("java_programs", "", "- 1")),
        ("java_programs/Node.java", "package java_programs; public class Node { int id = 1; }"),
        ("correct_java_programs/HOP.java", &program("correct_java_programs", "import java_programs.Node;\n", "+ 1")),
        ("java_testcases/junit/HOP_TEST.java", test),
    ]);
    assert!(init(&experiment, "", 0).contains("with 1 bug"));
    assert_eq!(files(&experiment.dir.join("projects")).len(), 3);
    experiment.expect("controls", 0);
    assert_eq!(experiment.read_json("bugs/HOP/bug.json")["triggers"], json!(["java_testcases.junit.HOP_TEST::far"]));
    let fix = fs::read_to_string(experiment.dir.join("bugs/HOP/fix.diff")).unwrap();
    assert_eq!(
        fix.lines().filter(|line| line.starts_with("+ ") || line.starts_with("+i") || line.starts_with("+p")).count(),
        1,
        "{fix}"
    );
    assert!(init(&experiment, "", 2).contains("exists already"));
}

#[test]
fn an_instance_goes_from_its_diffs_to_a_prediction() {
    let source = "src/main/java/a/Up.java";
    let experiment =
        beside(&[(&format!("lib/{source}"), "package a;\nclass Up {\n  static int up(int n) { return n; }\n}\n")]);
    let repo = experiment.dir.with_file_name("benchmark").join("lib");
    let git = |words: &str| {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]).args(words.split(' '));
        said(&command.current_dir(&repo).output().unwrap(), 0)
    };
    git("init -q");
    git("add -A");
    git("commit -qm start");

    let test = "package a; class UpTest { @org.junit.jupiter.api.Test void rises() { assert Up.up(1) == 2; } }";
    let instance = json!({
        "instance_id": "acme__lib-7",
        "repo": "acme/lib",
        "base_commit": git("rev-parse HEAD").trim(),
        "patch": format!("--- a/{source}\n+++ b/{source}\n@@ -2,3 +2,3 @@\n class Up {{\n-  static int up(int n) {{ return n; }}\n+  static int up(int n) {{ return n + 1; }}\n }}\n"),
        "test_patch": format!("--- /dev/null\n+++ b/src/test/java/a/UpTest.java\n@@ -0,0 +1 @@\n+{test}\n"),
        "created_at": "2025-03-04T05:06:07Z",
        "FAIL_TO_PASS": "[\"a.UpTest#rises\"]",
    });
    let write = |text: &str| fs::write(repo.with_file_name("instances.jsonl"), text).unwrap();
    write(&format!("{instance}\n{{\"repo\": \"acme/lib\"}}\n"));
    assert!(init(&experiment, "instances.jsonl", 2).contains("instance 2: missing field `patch`"));
    write(&format!("\u{feff}{instance}\r\n"));
    init(&experiment, "instances.jsonl", 0);

    experiment.write(
        "replies/acme__lib-7/1.md",
        &edit(source, "  static int up(int n) { return n; }", "  static int up(int n) { return ++n; }"),
    );
    let settings = fs::read_to_string(experiment.dir.join("experiment.toml")).unwrap();
    experiment.write("experiment.toml", &format!("{settings}\n[model]\nprovider = 'replay'\nreplies = 'replies'\n"));
    let objects = files(&repo.join(".git"));
    experiment.expect("run --headless", 0);
    assert_eq!(experiment.read_json("bugs/acme__lib-7/bug.json")["date"], "2025-03-04");
    assert_eq!(files(&repo.join(".git")), objects);

    let package = experiment.dir.with_file_name("package");
    said(&experiment.command("export").arg(&package).output().unwrap(), 0);
    let prediction: Value =
        serde_json::from_slice(&fs::read(package.join("predictions/vanilla.s1.jsonl")).unwrap()).unwrap();
    assert_eq!([&prediction["instance_id"], &prediction["model_name_or_path"]], ["acme__lib-7", "vanilla"]);
    fs::write(repo.join("p.diff"), prediction["model_patch"].as_str().unwrap()).unwrap();
    git("apply p.diff");
    assert!(fs::read_to_string(repo.join(source)).unwrap().contains("++n"));
}
