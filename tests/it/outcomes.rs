//! Outcomes off the beaten path, on `tests/traps`: skipped tests, parameters, leftovers, flakiness and stale results.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::ladder::{Case, check, edit};
use crate::support::tiny::{self, Tiny, files};

const BUG: &str = "Half-1";

/// An experiment on its own copy of the project. The fix lies inside that.
fn traps(settings: &str) -> Tiny {
    let experiment = Tiny::new(1, "").with_own_cache();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/traps");
    assert!(Command::new("cp").args(["-R", source]).arg(&experiment.dir).status().unwrap().success());
    experiment.write("manifest.csv", &format!("bug_id\n{BUG}\n"));
    configure(&experiment, settings);
    experiment
}

fn configure(experiment: &Tiny, settings: &str) {
    let world = experiment.top.path().display();
    let subject = format!(
        "[subject]\nkind = 'local'\nroot = 'traps'\njvm_options = ['-Dworld={world}']\n\
         [subject.bugs.{BUG}]\ntriggers = ['traps.HalfTest::eight']\nfix = 'traps/fix.diff'\n\
         relevant = ['traps.ShopTest', 'traps.PriceTest', 'traps.HalfTest']"
    );
    experiment.write("experiment.toml", &format!("{settings}\n{subject}"));
}

fn main_source(class: &str) -> String {
    format!("src/main/java/traps/{class}.java")
}

fn half(body: &str) -> String {
    edit(&main_source("Half"), "        return n;", &format!("        {body}"))
}

/// Fixes the bug, and gives a method of the shop another body.
fn fixing_but(head: &str, old: &str, new: &str) -> String {
    let method = |body: &str| format!("    public static {head} {{\n        {body}");
    half("return n / 2;") + &edit(&main_source("Shop"), &method(old), &method(new))
}

fn adding_to_till(member: &str) -> String {
    edit(&main_source("Till"), "    // More members go here.", member)
}

fn fixing_but_price(body: &str) -> String {
    fixing_but("int price(String good)", "return good.length();", body)
}

fn traps_of_the_suite() -> Vec<Case> {
    let goods = "return Arrays.asList(\"tea\", \"jam\", \"caviar\");";
    let stock = "new File(\"cellar\").mkdir();";
    vec![
        (fixing_but("boolean isOpen()", "return true;", "return false;"), "trigger fail", "did not run"),
        (
            fixing_but("boolean hasTill()", "return true;", "return false;"),
            "relevant fail",
            "did not run: ShopTest::till",
        ),
        (fixing_but("List<String> goods()", goods, &goods.replace("jam", "ham")), "relevant fail", "did not run"),
        (fixing_but_price("return good.equals(\"jam\") ? 9 : 3;"), "relevant fail", "expected:<3> but was:<9>"),
        (fixing_but("int shelves()", "return 4;", "return 5;"), "relevant fail", "ShopTest::shelves"),
        (fixing_but("void stock() throws Exception", stock, "return;"), "relevant fail", "ShopTest::cellar"),
        (adding_to_till("    public void close() {}"), "compile fail", "Clerk.java"),
        (adding_to_till("    public String total() { return null; }"), "compile fail", "Drawer.java"),
    ]
}

#[test]
fn what_passed_in_the_controls_must_pass_again_on_both_runners() {
    let experiment = traps("");
    let controls = experiment.expect("controls", 0);
    assert!(
        controls.contains("runner warm; 1 test excused")
            && controls.contains("excused: traps.PriceTest::three[caviar]")
    );

    let turns = experiment.top.path().join("turns");
    let at_random = format!(
        "if (number == 0) try (java.io.FileWriter it = new java.io.FileWriter({turns:?}, true)) {{ it.write(0); }} \
         catch (Exception e) {{ }} return new File({turns:?}).length() % 3 == number ? -1 : number;"
    );
    let mut cases = traps_of_the_suite();
    cases.extend([
        (half("return 4;"), "full fail", "AddedTest::twenty"),
        (fixing_but("int aisle(int number)", "return number;", &at_random), "relevant fail", "aisle"),
        (fixing_but_price("return good.trim().length();"), "full pass", ""),
    ]);
    let warm = check(&experiment, BUG, &cases);
    let column = |field: &str| warm.iter().map(|receipt| receipt[field].as_array().unwrap().len()).collect::<Vec<_>>();
    assert_eq!(column("flaky_tests"), [0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0]);
    assert_eq!(column("excused_covering"), [0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1]);
    assert_eq!(warm[10]["environment_failures"], json!(["traps.PriceTest::three[caviar]"]));
    assert!(warm.iter().all(|receipt| receipt["runner_note"].is_null()), "a patch fell back to plain");

    configure(&experiment, "validation.runner = 'plain'");
    let plain = check(&experiment, BUG, &traps_of_the_suite());
    assert!(warm.iter().zip(&plain).all(|(warm, plain)| warm["failure_summary"] == plain["failure_summary"]));
}

#[test]
fn no_patch_is_blamed_for_an_earlier_one_or_for_the_machine() {
    let experiment = traps("");
    let spoiling = |call: &str| (half(&format!("if (n == 8) {call}; return n + 0;")), "trigger fail", "");
    let wrong = |value: u32| (half(&format!("return {value};")), "trigger fail", "], with the JDK as ne");
    let note = |folder: &str| format!("new java.io.File({folder}, \"note\")");
    let home = note("System.getenv(\"HOME\")");
    let cases = [
        (half("if (n == 8) Jdk.Pool.widen(); return n == 8 ? 1 / 0 : 0;"), "trigger fail", "by zero"),
        wrong(1),
        (half("if (n == 8) Jdk.Logs.silence(); return 1 / 0;"), "trigger fail", "by zero"),
        wrong(2),
        (half("if (n == 8) Jdk.Web.stayPut(); return 1 / 0;"), "trigger fail", "by zero"),
        wrong(3),
        spoiling(&format!("{home}.createNewFile()")),
        (
            half(&format!("return {home}.exists() || {}.exists() ? 4 : 5;", note("System.getProperty(\"user.home\")"))),
            "trigger fail",
            "5",
        ),
    ];
    check(&experiment, BUG, &cases);

    let hiccup = experiment.top.path().join("hiccup");
    fs::write(&hiccup, "").unwrap();
    let correct = [(half("return n / 2;"), "full pass", "")];
    let first = check(&experiment, BUG, &correct).remove(0);
    assert!(!hiccup.exists() && first["flaky_tests"] == json!(["traps.HalfTest::eight"]), "{first:#}");
    assert_eq!(check(&experiment, BUG, &correct)[0]["duplicate_of"], Value::Null);

    // The cache holds no line of the fix, not even after the controls and a patch that is the fix.
    check(&experiment, BUG, &[(half("return Math.floorDiv(n, 2); // rounds down"), "full pass", "")]);
    let cached = files(&experiment.cache);
    assert!(cached.iter().any(|path| path.ends_with("workspace-1/warm/src/main/java/traps/Half.java")));
    // The archive of the JDK's own classes names each method of `Math`.
    for path in cached.iter().filter(|path| !path.ends_with("jdk.jsa")) {
        assert!(!String::from_utf8_lossy(&fs::read(path).unwrap()).contains("floorDiv"), "{}", path.display());
    }

    let facts = files(&experiment.cache).into_iter().find(|path| path.ends_with("facts.json")).unwrap();
    experiment.write("cleaner.txt", &half(&format!("new java.io.File({facts:?}).delete(); return 0;")));
    let before = experiment.receipts().len();
    let said = tiny::said(
        &experiment.command(&format!("try {BUG}")).arg(experiment.dir.join("cleaner.txt")).output().unwrap(),
        1,
    );
    assert!(said.contains("the cache was emptied") && experiment.receipts().len() == before, "{said}");
}

#[test]
fn an_outcome_is_reused_only_under_the_same_fingerprint() {
    let experiment = Tiny::new(1, "");
    let patch = || tiny::reply("ant", "return 3 - 2;");
    let before = check(&experiment, "ant", &[(patch(), "full pass", ""), (patch(), "full pass", "")]);
    assert_eq!(before[1]["duplicate_of"]["sample"], 1);

    let test = "public class MoreTest { @org.junit.Test public void source() throws Exception { \
        assert !new java.util.Scanner(new java.io.File(\"src/main/java/Farm.java\")).useDelimiter(\"$\").next().contains(\"3\"); } }";
    experiment.write("farm/src/test/java/MoreTest.java", test);
    let after = check(&experiment, "ant", &[(patch(), "full fail", "MoreTest")]);
    assert_ne!(after[0]["fingerprint"], before[0]["fingerprint"]);
}

#[test]
fn a_testng_project_is_told_so() {
    let experiment = Tiny::new(1, "");
    experiment.write("farm/src/test/java/NewTest.java", "import org.testng.annotations.Test;\nclass NewTest {}\n");
    assert!(experiment.expect("controls", 1).contains("src/test/java/NewTest.java uses TestNG"));
}

#[test]
fn a_coverage_run_that_the_machine_breaks_is_an_error_to_retry() {
    let experiment = Tiny::new(1, "");
    let busy = experiment.top.path().join("busy");
    let wrap = format!("wrap = ['sh', '-c', 'test ! -e \"$0\" && exec \"$@\"', {busy:?}]");
    let model = "model = { provider = 'replay', replies = 'replies' }";
    experiment.set(&format!("arms = ['ochiai']\nmax_rounds = 1\n{model}\nvalidation = {{ runner = 'plain', {wrap} }}"));
    experiment.write("replies/ant/1.md", "No idea.");
    experiment.write(
        "farm/src/test/java/FarmTest.java",
        "public class FarmTest { @org.junit.Test public void ant() { assert Farm.ant() == 1; } }",
    );
    experiment.expect("controls", 0);

    fs::write(&busy, "").unwrap();
    assert!(experiment.expect("run", 1).contains("the coverage run failed"));
    assert!(!experiment.dir.join("bugs/ant/context.json").exists() && !experiment.dir.join("prompts").exists());
    fs::remove_file(busy).unwrap();
    experiment.expect("run", 0);
    assert_eq!(experiment.receipts()[0]["fix_ochiai_rank"], 1);
}
