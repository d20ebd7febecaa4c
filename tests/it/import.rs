//! `import`, with real javac and JUnit.

use serde_json::{Value, json};

use crate::support::tiny::{Tiny, files, reply, said};

fn import(tiny: &Tiny, name: &str, options: &[&str], code: i32) -> String {
    said(&tiny.command("import").arg(tiny.dir.join(name)).args(options).output().unwrap(), code)
}

fn outline(tiny: &Tiny) -> Vec<String> {
    let fields = ["bug_id", "arm", "sample", "origin", "apply_status", "correct_review_status"];
    let line = |receipt: &Value| fields.map(|field| receipt[field].to_string().replace('"', "")).join(" ");
    tiny.receipts().iter().map(line).collect()
}

#[test]
fn good_rows_are_validated_once_and_bad_ones_reported() {
    let tiny = Tiny::new(1, "");
    let row =
        |bug: &str, tool: &str, patch: &str| json!({"bug_id": bug, "tool": tool, "patch": patch, "x": 1}).to_string();
    let (good, wrong) = (reply("ant", "return 2 - 1;"), reply("ant", "return 2;"));
    let rows = [
        format!("\u{feff}{}", row("ant", "Fixer", &good)),
        "{\"bug_id\": \"ant\"".to_owned(),
        row("ANT", "Fixer", &wrong),
        String::new(),
        row("ant", "Fixer", &wrong),
        row("yak", "Fixer", &good),
        row("ant", "vanilla", &good),
        row("ant", "../up", &good),
        json!({"bug_id": "ant", "patch": good}).to_string(),
        row("ant", "Other", "+++ Farm.java\n@@\n-absent();\n"),
    ];
    tiny.write("rows.jsonl", &rows.join("\r\n"));
    let expected = [
        "ant Fixer 1 imported applied queued",
        "ant Fixer 2 imported applied not_applicable",
        "ant Fixer 3 imported applied not_applicable",
        "ant Other 1 imported rejected not_applicable",
    ];

    let first = import(&tiny, "rows.jsonl", &[], 1);
    assert!(first.contains("4 imported (3 applied, 1 plausible), 0 there already, 5 left out"), "{first}");
    for (line, why) in [(2, "EOF"), (6, "yak"), (7, "name of an arm"), (8, "cannot be named"), (9, "--tool")] {
        let report = format!("line {line} is left out");
        assert!(first.lines().any(|said| said.contains(&report) && said.contains(why)), "{report}: {first}");
    }
    assert!(first.contains("`absent();`"), "{first}");
    assert_eq!(outline(&tiny), expected);

    let second = import(&tiny, "rows.jsonl", &[], 1);
    assert!(second.contains("0 imported (0 applied, 0 plausible), 4 there already"), "{second}");
    assert_eq!(outline(&tiny), expected);

    // The same patches in a folder are known too. A bug need not be in the manifest.
    tiny.write("published/Fixer/ant/1.diff", &good);
    tiny.write("published/bee/Fixer/first.patch", &reply("bee", "return 3;"));
    tiny.write("published/ant_2.txt", &wrong);
    tiny.write("published/README.md", "Not a patch.");
    let third = import(&tiny, "published", &[], 0);
    assert!(third.contains("2 imported (2 applied, 0 plausible), 1 there already, 0 left out"), "{third}");
    assert_eq!(
        outline(&tiny)[4..],
        ["ant published 1 imported applied not_applicable", "bee Fixer 1 imported applied not_applicable"]
    );

    let renamed = import(&tiny, "published/Fixer", &["--tool", "Renamed"], 0);
    assert!(renamed.contains("1 imported (1 applied, 1 plausible)"), "{renamed}");
    assert!(outline(&tiny).contains(&"ant Renamed 1 imported applied queued".to_owned()));
}

#[test]
fn what_holds_no_patches_is_wrong_usage() {
    let tiny = Tiny::new(1, "");
    tiny.write("array.json", "[\n{}\n]\n");
    tiny.write("empty.jsonl", "\n");
    for (name, why) in [("array.json", "not JSON Lines"), ("empty.jsonl", "has no patches"), ("absent", "cannot read")]
    {
        assert!(import(&tiny, name, &[], 2).contains(why), "{name}");
    }
    assert!(import(&tiny, "empty.jsonl", &["--tool", "manual"], 2).contains("name of an arm"));
}

#[test]
fn labels_become_verdicts_of_their_source_once() {
    let tiny = Tiny::new(1, "");
    let row = |code: &str, label: Value, source: Value| {
        json!({"bug_id": "ant", "tool": "T", "patch": reply("ant", code), "label": label, "source": source}).to_string()
    };
    let rows = [
        row("return 2 - 1;", json!("Correct"), json!("a study")),
        row("return 3 - 2;", json!("overfitting"), Value::Null),
        row("return 4 - 3;", json!("correct"), Value::Null),
        row("return 4-3;", json!("plausible_only"), Value::Null),
        row("return 5 - 4;", json!(1), Value::Null),
        row("return 2;", json!("correct"), Value::Null),
    ];
    tiny.write("paper.jsonl", &rows.join("\n"));
    let verdicts = || {
        let read = |path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap();
        let reviews = files(&tiny.dir.join("reviews")).into_iter().map(read);
        let mut lines: Vec<_> = reviews.map(|review| format!("{} {}", review["reviewer"], review["verdict"])).collect();
        lines.sort();
        lines.join(", ").replace('"', "")
    };

    let first = import(&tiny, "paper.jsonl", &[], 0);
    assert!(first.contains("line 5 is no verdict: `1` is not"), "{first}");
    assert!(first.contains("line 6 is no verdict: its patch is not plausible"), "{first}");
    assert_eq!(verdicts(), "a-study correct, paper incorrect, paper unsure");
    assert!(std::fs::read_to_string(tiny.dir.join("results.csv")).unwrap().contains(",incorrect"));

    import(&tiny, "paper.jsonl", &[], 0);
    assert_eq!(verdicts(), "a-study correct, paper incorrect, paper unsure");
}

#[test]
fn bare_methods_and_predictions_are_validated() {
    let tiny = Tiny::new(1, "");
    let method = |code: &str| format!("// Fixed Function\npublic static int ant() {{\n    {code}\n}}\n");
    tiny.write("Coder/ant.java", &method("return 2 - 1;"));
    tiny.write("Coder/ant1b_Patch20", &method("return 2;"));
    let predictions = json!([{"instance_id": "farm__ant", "model_name_or_path": "org/m", "model_patch": null}]);
    tiny.write("preds.json", &format!("{predictions:#}"));

    assert!(import(&tiny, "Coder", &[], 0).contains("2 imported (2 applied, 1 plausible)"));
    import(&tiny, "preds.json", &[], 0);
    assert!(outline(&tiny).contains(&"ant org__m 1 imported empty not_applicable".to_owned()));
}
