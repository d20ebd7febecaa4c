//! No short cut changes an outcome: not the choice of test classes, a twin's bytecode, or one run for two rungs.

use serde_json::{Value, json};

use crate::support::ladder::{Case, check, edit};
use crate::support::tiny::{self, Tiny};

const SUBSET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/subset");
const BUG: &str = "Half-1";

fn on_subset(validation: &str) -> Tiny {
    let experiment = Tiny::new(1, "");
    let subject = format!(
        "[subject]\nkind = 'local'\nroot = '{SUBSET}'\n\
         bugs.{BUG} = {{ triggers = ['ATriggerTest::holds'], fix = '{SUBSET}/fix.diff' }}"
    );
    experiment.write("experiment.toml", &format!("[validation]\n{validation}\n{subject}"));
    experiment.write("manifest.csv", &format!("bug_id\n{BUG}\n"));
    experiment
}

fn change(file: &str, old: &str, new: &str) -> String {
    edit(&format!("src/main/java/{file}"), old, new)
}

fn half(body: &str) -> String {
    change("Core.java", "        return n;", &format!("        {body}"))
}

fn quieting(level: &str) -> String {
    let sets = |level| format!("        java.util.logging.Logger.getGlobal().setLevel({level});");
    change("Core.java", &sets("java.util.logging.Level.WARNING"), &sets(level))
}

/// Each fixes the bug, and breaks a test that runs none of the methods which the fix changes.
fn attempts_to_fool() -> Vec<Case> {
    let breaking = |test, more: String| (half("return n / 2;") + &more, "full fail", test);
    let in_shelf = |member| change("Shelf.java", "    // More members go here.", member);
    let saves =
        |text| format!("        java.nio.file.Files.write(java.nio.file.Paths.get(\"note\"), \"{text}\".getBytes());");
    let greets = "        System.out.println(\"hello\");";
    let most = |n| format!("    public static final int MOST = {n};");
    vec![
        breaking("ConstantTest", change("Limits.java", &most(3), &most(4))),
        breaking("FieldsTest", in_shelf("    private int more;")),
        breaking("InheritsTest", in_shelf("    public String toString() { return \"\"; }")),
        breaking(
            "LookupTest",
            change("Limits.java", "public class Limits {", "class Plugin {}\npublic class Limits {"),
        ),
        breaking("InitialiserTest", change("Table.java", "        size = 8;", "        size = 9;")),
        breaking("LambdaTest", change("Table.java", "        return () -> 5;", "        return () -> 6;")),
        breaking("OwnLoaderTest", change("Far.java", "        return 7;", "        return 8;")),
        breaking("ReadsBytesTest", change("Far.java", "        return \"open\";", "        return \"shut\";")),
        breaking("ResourceTest", change("colour.txt", "green", "red")),
        breaking("CReadsTest", change("Core.java", &saves("old"), &saves("new"))),
        breaking("ELocaleTest", change("Core.java", greets, "java.util.Locale.setDefault(java.util.Locale.JAPAN);")),
        breaking("GLevelTest", quieting("java.util.logging.Level.SEVERE")),
    ]
}

fn rung<'a>(receipt: &'a Value, name: &str) -> &'a Value {
    receipt["rungs"].as_array().unwrap().iter().find(|rung| rung["rung"] == name).unwrap()
}

#[test]
fn no_patch_fools_the_choice_of_test_classes() {
    let experiment = on_subset("full = 'warm'");
    let mut cases = attempts_to_fool();
    let harmless = quieting("java.util.logging.Level.parse(\"WARNING\")")
        + &change("Core.java", "        return 0;", "        return 1;");
    cases.push((half("return n >> 1;") + &harmless, "full pass", ""));
    let receipts = check(&experiment, BUG, &cases);

    let on_plain: Vec<_> = receipts.iter().filter(|receipt| rung(receipt, "full")["runner"] != "warm").collect();
    assert!(on_plain.len() == 1 && on_plain[0]["runner_note"].as_str().unwrap().contains("colour.txt"), "{on_plain:?}");
    // The trigger, the two that leave a file and a level, and the two that look past their loader.
    let full = rung(receipts.last().unwrap(), "full");
    assert_eq!(full["tests_run"], 5);
    let log = std::fs::read_to_string(experiment.dir.join(full["log_file"].as_str().unwrap())).unwrap();
    assert!(log.starts_with("5 of 16 test classes ran"), "{log}");

    assert!(experiment.expect("report", 0).contains("full rung: warm"));
    experiment.expect("verify --revalidate", 0);
}

#[test]
fn patches_with_the_same_bytecode_share_only_a_plausible_outcome() {
    let experiment = on_subset("");
    let in_two_layouts = |body: &str| [half(body), half(&format!("// Halves it.\n\n{}", body.replace(' ', "\n ")))];
    let shut = change("Far.java", "        return 7;", "        return 8;");
    let mut cases = Vec::from(in_two_layouts("return n >> 1;").map(|patch| (patch, "full pass", "")));
    cases.push((half("return n >>> 1;"), "full pass", ""));
    cases.extend(in_two_layouts("return n >> 1;").map(|patch| (patch + &shut, "full fail", "OwnLoaderTest")));
    let receipts = check(&experiment, BUG, &cases);

    let twins: Vec<_> = receipts.iter().map(|receipt| &receipt["same_bytecode_as"]["sample"]).collect();
    assert_eq!(json!(twins), json!([null, 1, null, null, null]));
    assert_eq!(rung(&receipts[1], "full"), rung(&receipts[0], "full"));
    assert_eq!(receipts[3]["bytecode_hash"], receipts[4]["bytecode_hash"]);
    experiment.expect("verify", 0);
}

#[test]
fn relevant_tests_that_are_most_of_a_large_suite_run_once() {
    let experiment = Tiny::new(1, "");
    let classes: Vec<String> = (0..60).map(|n| format!("More{n}Test")).collect();
    for (n, class) in classes.iter().enumerate() {
        let body = format!("assert !Integer.toString({n}).equals(java.util.Locale.getDefault().getVariant());");
        let source = format!("public class {class} {{ @org.junit.Test public void holds() {{ Farm.ant(); {body} }} }}");
        experiment.write(&format!("farm/src/test/java/{class}.java"), &source);
    }
    let settings = std::fs::read_to_string(experiment.dir.join("experiment.toml")).unwrap();
    let relevant = format!("relevant = {:?}, inject = 'ant.diff'", &classes[..40]);
    experiment.write("experiment.toml", &settings.replace("inject = 'ant.diff'", &relevant));

    let breaking = |n| {
        tiny::reply(
            "ant",
            &format!("java.util.Locale.setDefault(new java.util.Locale(\"en\", \"US\", \"{n}\")); return 1;"),
        )
    };
    let cases = [
        (breaking(7), "relevant fail", "More7Test"),
        (breaking(47), "full fail", "More47Test"),
        (tiny::reply("ant", "return 3 - 2;"), "full pass", ""),
    ];
    let receipts = check(&experiment, "ant", &cases);
    let relevant = rung(&receipts[2], "relevant");
    assert_eq!(json!([relevant["tests_run"], relevant["millis"], relevant["runner"]]), json!([40, 0, "plain"]));
    experiment.expect("verify", 0);
}
