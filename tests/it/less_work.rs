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

/// Adds a test class with one test, `holds`.
fn add_test(experiment: &Tiny, class: &str, body: &str) {
    let test = format!("@org.junit.Test public void holds() throws Exception {{ {body} }}");
    experiment.write(&format!("farm/src/test/java/{class}.java"), &format!("public class {class} {{ {test} }}"));
}

/// It has 60 further test classes, of which the first 40 are relevant.
fn with_large_suite() -> Tiny {
    let experiment = Tiny::new(1, "");
    let classes: Vec<String> = (0..60).map(|n| format!("More{n}Test")).collect();
    for (n, class) in classes.iter().enumerate() {
        let holds = format!("assert !Integer.toString({n}).equals(java.util.Locale.getDefault().getVariant());");
        add_test(&experiment, class, &format!("Farm.ant(); {holds}"));
    }
    let settings = std::fs::read_to_string(experiment.dir.join("experiment.toml")).unwrap();
    let relevant = format!("relevant = {:?}, inject = 'ant.diff'", &classes[..40]);
    experiment.write("experiment.toml", &settings.replace("inject = 'ant.diff'", &relevant));
    experiment
}

/// Breaks `More{n}Test`, once the condition has held.
fn breaking_if(condition: &str, n: u32) -> String {
    let breaks = format!("java.util.Locale.setDefault(new java.util.Locale(\"en\", \"US\", \"{n}\"));");
    tiny::reply("ant", &format!("if ({condition}) {breaks} return 1;"))
}

fn is_called_by(class: &str) -> String {
    format!("new Throwable().getStackTrace()[1].getClassName().equals(\"{class}\")")
}

fn last_log(experiment: &Tiny, receipt: &Value) -> String {
    let last = receipt["rungs"].as_array().unwrap().last().unwrap();
    std::fs::read_to_string(experiment.dir.join(last["log_file"].as_str().unwrap())).unwrap()
}

#[test]
fn a_large_suite_runs_once_unless_its_failure_is_in_doubt() {
    let experiment = with_large_suite();
    let once = |name| format!("new java.io.File(\"{}\").mkdir()", experiment.top.path().join(name).display());
    let cases = [
        (breaking_if("true", 7), "relevant fail", "More7Test"),
        (breaking_if("true", 47), "full fail", "More47Test"),
        (tiny::reply("ant", "return 3 - 2;"), "full pass", ""),
        (breaking_if(&is_called_by("More50Test"), 51), "full fail", "More51Test"),
        (breaking_if(&format!("{} && {}", is_called_by("More52Test"), once("flaky")), 52), "full pass", ""),
    ];
    let receipts = check(&experiment, "ant", &cases);
    let relevant = rung(&receipts[2], "relevant");
    assert_eq!(json!([relevant["tests_run"], relevant["millis"], relevant["runner"]]), json!([40, 0, "plain"]));

    let ran_twice = |receipt| last_log(&experiment, receipt).contains("An earlier run");
    assert_eq!([&receipts[0], &receipts[1], &receipts[3], &receipts[4]].map(ran_twice), [false, false, true, true]);
    assert!(
        last_log(&experiment, &receipts[1]).contains("the 1 failing test failed with the patch and passed without")
    );
    assert_eq!(receipts[4]["flaky_tests"], json!(["More52Test::holds"]));
    experiment.expect("verify", 0);
}

#[test]
fn a_test_that_needs_an_earlier_class_is_not_judged_alone() {
    let experiment = with_large_suite();
    let hiccup = experiment.top.path().join("hiccup");
    let needs_file = format!("assert new java.io.File(\"left\").exists() && !new java.io.File({hiccup:?}).delete();");
    add_test(&experiment, "More58Test", "new java.io.File(\"left\").mkdir();");
    add_test(&experiment, "More59Test", &needs_file);
    experiment.expect("controls", 0);

    std::fs::write(&hiccup, "").unwrap();
    let receipts = check(&experiment, "ant", &[(tiny::reply("ant", "return 3 - 2;"), "full pass", "")]);
    assert_eq!(receipts[0]["flaky_tests"], json!(["More59Test::holds"]));
}

#[test]
fn a_subset_of_a_large_suite_confirms_its_own_failure() {
    let experiment = with_large_suite();
    let settings = std::fs::read_to_string(experiment.dir.join("experiment.toml")).unwrap();
    experiment.write("experiment.toml", &settings.replace("[subject]", "[validation]\nfull = 'warm'\n[subject]"));
    // A test that only reads the name of the classpath sees none of the project.
    add_test(&experiment, "PathTest", "assert System.getProperty(\"java.class.path\") != null;");

    let throws = tiny::reply("ant", &format!("if ({}) throw new Error(); return 1;", is_called_by("More47Test")));
    let receipts = check(&experiment, "ant", &[(throws, "full fail", "More47Test")]);
    let log = last_log(&experiment, &receipts[0]);
    assert!(log.starts_with("61 of 62 test classes ran") && log.contains("passed without it"), "{log}");
}

#[test]
fn a_class_that_ran_for_long_in_the_controls_gets_the_optimising_compiler() {
    let experiment = Tiny::new(1, "[validation]\nfull = 'warm'");
    // Only a run that is being recorded can load the probes.
    let waits =
        "try { Class.forName(\"patchdeck.probe.Hits\"); Thread.sleep(5000); } catch (ClassNotFoundException e) {}";
    let tells = "System.out.println(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());";
    add_test(&experiment, "LongTest", &format!("Farm.ant(); {waits} {tells}"));
    add_test(&experiment, "IdleTest", "");

    let receipts = check(&experiment, "ant", &[(tiny::reply("ant", "return 3 - 2;"), "full pass", "")]);
    let log = last_log(&experiment, &receipts[0]);
    assert!(log.contains("test classes ran") && log.contains("-XX:TieredStopAtLevel=4"), "{log}");
}
