//! `refute` on a small project: what it must find, what it must leave alone, and what it must survive.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::ladder::edit;
use crate::support::tiny::{self, Tiny};

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/refute");
const SOURCE: &str = "src/main/java/depot/Crate.java";

fn experiment(fix: &str, seconds: f64) -> Tiny {
    let experiment = Tiny::new(1, "");
    let subject = format!(
        "[subject]\nkind = 'local'\nroot = '{PROJECT}'\nsource_level = '8'\n\
         bugs.Crate-1 = {{ triggers = ['depot.CrateTest::begunUnitsCount']{fix} }}"
    );
    experiment.write("experiment.toml", &format!("[refute]\nseconds = {seconds}\n{subject}"));
    experiment.write("manifest.csv", "bug_id\nCrate-1\n");
    experiment
}

fn with_fix(seconds: f64) -> Tiny {
    experiment(&format!(", fix = '{PROJECT}/fix.diff'"), seconds)
}

fn change(old: &str, new: &str) -> String {
    edit(SOURCE, &format!("        {old}"), &format!("        {new}"))
}

fn postage(body: &str) -> String {
    change("return 5 + total / 10;", body)
}

/// A right repair, with another change beside it.
fn right_but(old: &str, new: &str) -> String {
    change(old, new) + &postage("return 5 + (9 + total) / 10;")
}

/// The lines of `refute --json`, once every patch has proved plausible.
fn refute(experiment: &Tiny, patches: &[String]) -> Vec<Value> {
    let row = |patch| serde_json::json!({"bug_id": "Crate-1", "tool": "tool", "patch": patch}).to_string();
    let file = experiment.top.path().join("patches.jsonl");
    fs::write(&file, patches.iter().map(row).collect::<Vec<_>>().join("\n")).unwrap();
    tiny::said(&experiment.command("import").arg(file).output().unwrap(), 0);

    let output = experiment.command("refute --json").output().unwrap();
    tiny::said(&output, 0);
    let lines = String::from_utf8(output.stdout).unwrap();
    let lines: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), patches.len(), "{:#?}", experiment.receipts());
    lines
}

/// The call, and what each version does.
fn evidence(line: &Value) -> String {
    let found = &line["search"]["counterexample"];
    let call = found["call"].as_array().unwrap_or_else(|| panic!("{line:#}"));
    let words = call.iter().chain([&found["fix"], &found["patch"]]).map(|it| it.as_str().unwrap());
    format!("{}; buggy passes: {}", words.collect::<Vec<_>>().join(" "), found["buggy_passes"])
}

/// Whether the test passes under javac and JUnit alone, with `postage` having this body.
fn passes_by_hand(test: &std::path::Path, body: &str) -> bool {
    let dir = tempfile::tempdir().unwrap();
    let source = fs::read_to_string(format!("{PROJECT}/{SOURCE}")).unwrap().replace("return 5 + total / 10;", body);
    fs::write(dir.path().join("Crate.java"), source).unwrap();
    let run = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(["-cp", ".:/usr/share/java/junit4.jar"]).args(arguments).current_dir(&dir);
        command.output().unwrap().status.success()
    };
    assert!(run("javac", &["-J-XX:TieredStopAtLevel=1", "-d", ".", "Crate.java", test.to_str().unwrap()]));
    run("java", &["org.junit.runner.JUnitCore", &format!("depot.{}", test.file_stem().unwrap().display())])
}

#[test]
fn each_kind_of_wrong_patch_gets_a_short_test_that_the_folder_keeps() {
    let experiment = with_fix(30.0);
    let only_for_the_test = "return total == 15 ? 7 : 5 + total / 10;";
    let lines = refute(
        &experiment,
        &[
            postage(only_for_the_test),
            postage("return total == 15 || total == 1015 ? 7 : 5 + total / 10;"),
            right_but("weights.add(weight);", ""),
            right_but("if (weight < 0 || weight > 1000) {", "if (weight < 0) {"),
            right_but("// More of add goes here.", "while (weight == 777) { total++; }"),
        ],
    );
    let expected = [
        ".postage() returns 6 returns 5; buggy passes: false",
        ".postage() returns 6 returns 5; buggy passes: false",
        ".getCount() returns 1 returns 0; buggy passes: true",
        ") throws IllegalArgumentException returns normally; buggy passes: true",
        ", 777) returns normally does not end; buggy passes: true",
    ];
    for (line, ending) in lines.iter().zip(expected) {
        assert!(evidence(line).ends_with(ending), "{}", evidence(line));
        assert!(line["search"]["counterexample"]["call"].as_array().unwrap().len() <= 3, "{}", evidence(line));
    }
    assert!(lines[1]["search"]["tried"]["inputs"].as_u64().unwrap() <= 3, "the first patch's input goes first");

    let file = lines[0]["counterexample"].as_str().unwrap();
    assert!(passes_by_hand(&experiment.dir.join(file), "return 5 + (total + 9) / 10;"));
    assert!(!passes_by_hand(&experiment.dir.join(file), only_for_the_test));
    check_that_the_folder_keeps(&experiment, file);
}

fn check_that_the_folder_keeps(experiment: &Tiny, file: &str) {
    let table = experiment.expect("report --table refuted --format csv", 0);
    assert!(table.contains("tool,true,5,5,5,0,0,"), "no counterexample is a verdict: {table}");
    assert!(experiment.expect("show Crate-1/tool/1/1", 0).contains("the repair is incomplete"));

    let package = experiment.top.path().join("package");
    tiny::said(&experiment.command("export").arg(&package).output().unwrap(), 0);
    assert_eq!(fs::read(package.join(file)).unwrap(), fs::read(experiment.dir.join(file)).unwrap());

    experiment.write(file, "class Other {}");
    assert!(experiment.expect("verify", 1).contains(&format!("{file}: altered")));
}

#[test]
fn what_no_caller_may_rely_on_refutes_nothing_and_no_input_harms_the_search() {
    let experiment = with_fix(3.0);
    let labels = |class| format!("    private final Set<String> labels = new {class}<String>();");
    let unspecified = [
        change("    throw new IllegalArgumentException(\"no such weight\");", "throw new IllegalArgumentException();"),
        change("// More of add goes here.", "lastUse = System.currentTimeMillis() - System.nanoTime() / 999_999;"),
        postage("return 5 + (9 + total) / 10;"),
        change(
            "return weights.isEmpty() ? 0 : (double) total / weights.size();",
            "return total / (1e-9 + weights.size());",
        ),
        change("return new Object().toString();", "return \"\" + new Object();"),
        change("return name.charAt(0);", "return name.isEmpty() ? '?' : name.charAt(0);"),
        edit(SOURCE, &labels("HashSet"), &labels("java.util.LinkedHashSet")),
        change("return 0;", "return 1;"),
    ];
    let outside = experiment.top.path().join("written");
    let file = format!("new java.io.File(\"{}\")", outside.display());
    let harmful = format!(
        "if (weight == 101) {{ System.exit(3); }} \
         for (StringBuilder all = new StringBuilder(\"x\"); weight == 102; ) {{ all.append(all); }} \
         if (weight < 3) {{ {file}.mkdir(); }} \
         if (weight > 12) {{ java.util.stream.Stream.of({file}).forEach(java.io.File::mkdir); }}"
    );
    let lines = refute(&experiment, &[unspecified.concat(), right_but("// More of add goes here.", &harmful)]);
    assert!(!outside.exists());
    for line in &lines {
        assert_eq!(line["search"]["finding"], "nothing_found", "{line:#}");
        assert!(line["counterexample"].is_null() && line["search"]["tried"]["reaching"].as_u64().unwrap() > 0);
    }
    assert!(experiment.expect("refute", 0).contains("That proves nothing"));
}

#[test]
fn a_bug_with_no_known_fix_says_so() {
    let experiment = experiment("", 1.0);
    let lines = refute(&experiment, &[postage("return 7;")]);
    assert!(lines[0]["counterexample"].is_null());
    assert!(experiment.expect("refute", 0).contains("the bug has no known fix"));
}
