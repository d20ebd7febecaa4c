//! The ladder cannot be fooled, and says the same on both runners and both subjects.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::ladder::{Case, check, edit};
use crate::support::tiny::{self, Tiny};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
const CALC: &str = "src/main/java/calc/Calc.java";

fn twice(body: &str) -> String {
    edit(CALC, "        return n + 2;", &format!("        {body}"))
}

/// An experiment on `tests/calc` as a local project.
fn local(validation: &str, bug: &str) -> Tiny {
    let experiment = Tiny::new(1, "");
    let subject =
        format!("[subject]\nkind = 'local'\nroot = '{TESTS}/calc'\nsource_level = '8'\n[subject.bugs.Calc-1]\n{bug}");
    experiment.write(
        "experiment.toml",
        &format!("[validation]\nmin_timeout = 2\ntimeout_factor = 2\n{validation}\n{subject}"),
    );
    experiment.write("manifest.csv", "bug_id\nCalc-1\n");
    experiment
}

fn with_fix() -> String {
    format!("triggers = ['calc.CalcTest::three']\nfix = '{TESTS}/calc/fix.diff'")
}

/// An experiment on the stand-in for Defects4J, with this machine's JDK posing as the one that it needs.
fn stand_in(validation: &str) -> Tiny {
    let experiment = Tiny::new(1, "").with_own_cache();
    let home = experiment.cache.with_file_name("jdk");
    fs::create_dir_all(home.join("bin")).unwrap();
    for tool in ["java", "javac"] {
        let real =
            String::from_utf8(Command::new("sh").args(["-c", &format!("command -v {tool}")]).output().unwrap().stdout)
                .unwrap();
        let script = format!(
            "#!/bin/sh\ncase $* in *-version) echo 'version \"11.0.1\"' >&2; exit;; esac\nexec {} \"$@\"\n",
            real.trim()
        );
        fs::write(home.join("bin").join(tool), script).unwrap();
        fs::set_permissions(home.join("bin").join(tool), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let subject = format!("[subject]\nhome = '{TESTS}/defects4j'\njava_home = '{}'", home.display());
    experiment.write(
        "experiment.toml",
        &format!("[validation]\nmin_timeout = 2\ntimeout_factor = 2\n{validation}\n{subject}"),
    );
    experiment.write("manifest.csv", "project,bug_id\nCalc,1\nCalc,2\n");
    experiment
}

fn every_way_to_stop() -> Vec<Case> {
    vec![
        (String::new(), "trigger fail", "three"),
        (twice("return m;"), "compile fail", "cannot find symbol"),
        (twice("System.exit(0); return 0;"), "trigger fail", "exit"),
        (twice("while (n > 0) { n |= 1; } return n;"), "trigger timeout", "three"),
        (twice("return 6;"), "relevant fail", "egression"),
        (twice("if (n == 10) System.exit(0); return n * 2;"), "full fail", "exit"),
        (
            edit("src/test/java/calc/CalcTest.java", "        assertEquals(6, Calc.twice(3));", ""),
            "forbidden",
            "CalcTest",
        ),
        (twice("return n + n;"), "full pass", ""),
    ]
}

fn summaries(receipts: &[Value]) -> Vec<&Value> {
    receipts.iter().map(|receipt| &receipt["failure_summary"]).collect()
}

fn runners(receipt: &Value) -> Vec<&str> {
    receipt["rungs"].as_array().unwrap().iter().map(|rung| rung["runner"].as_str().unwrap()).collect()
}

#[test]
fn both_runners_give_the_same_outcomes_and_summaries() {
    let mut cases = every_way_to_stop();
    cases.extend([
        (twice("var m = n * 2; return m;"), "compile fail", "var"),
        (twice("return twice(n) + 1;"), "trigger fail", "StackOverflowError"),
        (twice("System.setErr(null); return n * 2;"), "trigger fail", "exit"),
        (
            twice("java.util.List<long[]> all = new java.util.ArrayList<>(); while (true) all.add(new long[1 << 16]);"),
            "trigger fail",
            "OutOfMemoryError",
        ),
        // Scale and the test hold copies of the constant, and calls of the old signature.
        (
            twice("return n * 2;")
                + &edit(CALC, "    public static final int BASE = 10;", "    public static final int BASE = 11;"),
            "trigger fail",
            "33",
        ),
        (
            edit(CALC, "    public static int twice(int n) {", "    public static long twice(long n) {"),
            "trigger fail",
            "6",
        ),
        (
            edit(CALC, "    public static long widen(int n) {", "    public static long wider(int n) {"),
            "compile fail",
            "CalcTest.java",
        ),
        (
            twice(
                "return n * 2; } static long widen(int n, int m) { return 0; } static int twice(short n) { return 0;",
            ),
            "full pass",
            "",
        ),
    ]);
    let experiment = local("heap = '128m'", &with_fix());
    let warm = check(&experiment, "Calc-1", &cases);
    let plain = Tiny { cache: experiment.cache.clone(), ..local("heap = '128m'\nrunner = 'plain'", &with_fix()) };
    let plain = check(&plain, "Calc-1", &cases);
    assert_eq!(summaries(&warm), summaries(&plain));
    assert!(warm.iter().all(|receipt| receipt["runner_note"].is_null()), "a patch fell back to plain");
    assert_eq!((runners(&warm[7]), runners(&plain[7])), (vec!["warm", "warm", "warm", "plain"], vec!["plain"; 4]));
    assert_eq!(warm[7]["environment_failures"], serde_json::json!(["calc.OldTest::testThatFailsWhateverThePatch"]));
}

#[test]
fn nothing_leaks_between_patches_and_only_what_recurs_counts() {
    let experiment = local("", &with_fix());
    let once = |name: &str| format!("new java.io.File(\"{}\").mkdir()", experiment.top.path().join(name).display());
    let poison = |what: &str| (twice(&format!("{what}; return 0;")), "trigger fail", "6");
    let wrong = twice("return 1;");
    let cases = [
        poison("System.setProperty(\"poison\", \"\")"),
        poison(
            "java.util.Locale.setDefault(java.util.Locale.JAPAN); java.util.TimeZone.setDefault(java.util.TimeZone.getTimeZone(\"UTC\"))",
        ),
        poison("new java.io.File(\"poison\").mkdir()"),
        poison("new java.util.Timer(\"poison\")"),
        poison("java.util.logging.Logger.getGlobal().setLevel(java.util.logging.Level.OFF)"),
        (wrong.clone(), "trigger fail", "6"),
        (wrong, "trigger fail", "6"),
        (twice(&format!("if (n == 2 && {}) return 0; return n * 2;", once("flaky"))), "full pass", ""),
        (twice(&format!("if (n == 3 && {}) while (true) {{ }} return n * 2;", once("slow"))), "full pass", ""),
        (twice("return n * 2;"), "full pass", ""),
    ];
    let receipts = check(&experiment, "Calc-1", &cases);
    assert!(["flaky", "slow"].iter().all(|name| experiment.top.path().join(name).exists()));
    let twins: Vec<_> = receipts.iter().filter_map(|receipt| receipt["duplicate_of"]["sample"].as_u64()).collect();
    assert_eq!(twins, [6]);
    let verdicts: Vec<_> =
        receipts[7..].iter().map(|receipt| receipt["correct_review_status"].as_str().unwrap()).collect();
    assert_eq!(verdicts, ["queued", "queued", "correct"]);
}

/// Its trigger takes 4 s on `plain` alone, as it does where Ant must start first.
fn fix_that_is_slow_on_plain() -> String {
    let is_on_plain = "System.getProperty(\"user.dir\").endsWith(\"plain\")";
    let waits =
        format!("if (n == 3 && {is_on_plain}) java.util.concurrent.locks.LockSupport.parkNanos(4_000_000_000L);");
    let fix = fs::read_to_string(format!("{TESTS}/calc/fix.diff")).unwrap();
    fix.replace("return n * 2;", &format!("{waits} return n * 2;"))
}

#[test]
fn only_a_hang_that_computes_gets_a_shorter_second_run() {
    let experiment = local("", "triggers = ['calc.CalcTest::three']\nfix = 'slow.diff'");
    experiment.write("slow.diff", &fix_that_is_slow_on_plain());
    let settings = fs::read_to_string(experiment.dir.join("experiment.toml")).unwrap();
    experiment.write("experiment.toml", &settings.replace("min_timeout = 2", "min_timeout = 8"));
    let slow_after = |name: &str, hang: &str| {
        let mark =
            |run: u32| format!("new java.io.File(\"{}{run}\").mkdir()", experiment.top.path().join(name).display());
        let runs = format!("if ({}) {{ {hang} }} else if ({}) Thread.sleep(6500);", mark(1), mark(2));
        twice(&format!("try {{ {runs} }} catch (InterruptedException e) {{ }} return n * 2;"))
    };
    let cases = [
        (slow_after("spin", "while (n > 0) n |= 1;"), "trigger timeout", "three"),
        (slow_after("stall", "Thread.sleep(60000);"), "full pass", ""),
    ];
    check(&experiment, "Calc-1", &cases);
}

#[test]
fn a_local_bug_needs_no_fix_but_a_trigger_that_fails() {
    let experiment = local("", "triggers = ['calc.CalcTest::three']");
    check(
        &experiment,
        "Calc-1",
        &[(twice("return 6;"), "relevant fail", "two"), (twice("return n * 2;"), "full pass", "")],
    );
    let said = local("", "triggers = ['calc.OldTest::testMisspelt']").expect("controls", 1);
    assert!(said.contains("unreproducible: the trigger calc.OldTest::testMisspelt does not fail"), "{said}");
}

#[test]
fn the_exit_codes_of_defects4j_fool_no_rung() {
    let experiment = stand_in("runner = 'plain'");
    let said = experiment.expect("controls", 1);
    assert!(said.contains("Calc-1: controls pass"), "{said}");
    assert!(said.contains("Calc-2: unreproducible: the trigger calc.CalcTest::two does not fail"), "{said}");
    let mut cases = every_way_to_stop();
    let plain = check(&experiment, "Calc-1", &cases);
    assert_eq!(plain[0]["versions"]["defects4j"], "3.0.1");

    let settings = fs::read_to_string(experiment.dir.join("experiment.toml")).unwrap();
    let on_warm = Tiny { cache: experiment.cache.clone(), ..stand_in("") };
    on_warm.write("experiment.toml", &settings.replace("runner = 'plain'", ""));
    let warm = check(&on_warm, "Calc-1", &cases);
    assert_eq!(summaries(&warm), summaries(&plain));
    assert_eq!(runners(&warm[7]), ["warm", "warm", "warm", "plain"]);

    // Defects4J's files show a test that an assumption aborted as one that passed.
    cases =
        vec![(twice("if (n == 10) System.setProperty(\"offline\", \"\"); return n * 2;"), "full fail", "did not run")];
    check(&on_warm, "Calc-1", &cases);

    let cache = experiment.cache.to_str().unwrap();
    let is_written = |path: &&std::path::PathBuf| !path.ends_with("experiment.toml");
    let cached = tiny::files(&experiment.cache);
    assert!(cached.iter().any(|path| path.ends_with("defects4j.build.properties")));
    for path in cached {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        assert!(!path.to_string_lossy().contains(".git/") && !text.contains("modified=calc"), "{}", path.display());
    }
    for path in tiny::files(&experiment.dir).iter().filter(is_written) {
        assert!(
            !String::from_utf8_lossy(&fs::read(path).unwrap()).contains(cache),
            "{} names the cache",
            path.display()
        );
    }
}

#[test]
fn the_real_build_makes_again_only_what_a_patch_outdates() {
    let experiment = stand_in("runner = 'plain'");
    let base = |n| format!("    public static final int BASE = {n};");
    let cases = [(twice("return 0;"), "trigger fail", "6"), (edit(CALC, &base(10), &base(11)), "trigger fail", "33")];
    let compiled = |receipt: &Value| {
        let log = fs::read_to_string(experiment.dir.join(receipt["rungs"][0]["log_file"].as_str().unwrap())).unwrap();
        log.lines()
            .filter_map(|line| line.split_once("Compiling "))
            .map(|(_, what)| what)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let compiled: Vec<String> = check(&experiment, "Calc-1", &cases).iter().map(compiled).collect();
    assert_eq!(compiled, ["1 of src/main/java", "2 of src/main/java, 3 of src/test/java"]);
}

#[test]
fn a_build_that_runs_the_projects_code_or_hides_javac_is_warm_too() {
    let experiment = stand_in("full = 'warm'");
    let generating =
        |body: &str| twice("return n * 2;") + &edit("src/main/java/calc/Generator.java", "        return 5;", body);
    let cases = [
        (generating("return 6;"), "full fail", "ValueTest"),
        (generating("return Integer.parseInt(\"5\");"), "full pass", ""),
        (twice("return n + n;"), "full pass", ""),
        (generating("throw new Error();"), "compile fail", ""),
    ];
    let receipts = check(&experiment, "Calc-3", &cases);
    assert_eq!(
        receipts.iter().map(|receipt| runners(receipt)[0]).collect::<Vec<_>>(),
        ["warm", "warm", "warm", "plain"]
    );

    let receipts = check(&experiment, "Calc-4", &[(twice("var m = 0; return m;"), "compile fail", "var")]);
    assert_eq!(runners(&receipts[0]), ["warm"]);
}

#[test]
fn doctor_misses_svn_for_chart_and_passes_on_where_the_repositories_are() {
    let experiment = stand_in("");
    let home = experiment.top.path().join("d4j");
    assert!(Command::new("cp").args(["-R", &format!("{TESTS}/defects4j")]).arg(&home).status().unwrap().success());
    fs::rename(home.join("framework/projects/Calc"), home.join("framework/projects/Chart")).unwrap();
    let program = "#!/bin/sh\necho \"${REPO_DIR:-none} ${MAJOR_ROOT:-none}\" > \"${0%/*}/seen\"\n";
    fs::write(home.join("framework/bin/defects4j"), program).unwrap();
    let settings = fs::read_to_string(experiment.dir.join("experiment.toml")).unwrap();
    experiment.write("experiment.toml", &settings.replace(&format!("{TESTS}/defects4j"), home.to_str().unwrap()));
    experiment.write("manifest.csv", "bug_id\nChart-1\n");
    experiment.write("repos/README", "Defects4J version 3");

    // MAJOR_ROOT names no Major here, so some other program has set it.
    let repos = experiment.dir.join("repos");
    let mut doctor = experiment.command("doctor");
    doctor.env("PATH", &home).env("REPO_DIR", &repos).env("MAJOR_ROOT", &repos);
    let said = tiny::said(&doctor.output().unwrap(), 1);
    assert!(said.contains("FAIL  Defects4J Chart's bugs need svn"), "{said}");
    assert_eq!(fs::read_to_string(home.join("framework/bin/seen")).unwrap(), format!("{} none\n", repos.display()));
}

/// With `defects4j` on PATH. It uses the user's own cache.
#[test]
#[ignore = "needs Defects4J 3"]
fn real_lang_1() {
    const NUMBER_UTILS: &str = "src/main/java/org/apache/commons/lang3/math/NumberUtils.java";
    let cache = directories::ProjectDirs::from("", "", "patchdeck").unwrap().cache_dir().to_owned();
    let experiment = Tiny { cache, ..Tiny::new(1, "") };
    experiment.write("experiment.toml", "");
    experiment.write("manifest.csv", "bug_id\nLang-1\n");
    experiment.expect("controls", 0);
    let read = |path: &Path| fs::read_to_string(path).unwrap();
    let handwritten = Path::new(TESTS).join("../experiments/d4j-smoke-001/handwritten");
    let start = "    public static Number createNumber(final String str) throws NumberFormatException {";
    let test = "    public void TestLang747() {";
    let cases = [
        (read(&handwritten.join("empty.diff")), "trigger fail", "TestLang747"),
        (read(&handwritten.join("wrong.diff")), "trigger fail", "TestLang747"),
        (edit(NUMBER_UTILS, start, &format!("{start} System.exit(0);")), "trigger fail", "exit"),
        (
            edit(
                "src/test/java/org/apache/commons/lang3/math/NumberUtilsTest.java",
                test,
                &format!("{test} }} void off() {{"),
            ),
            "forbidden",
            "",
        ),
        (read(&experiment.dir.join("bugs/Lang-1/fix.diff")), "full pass", ""),
    ];
    check(&experiment, "Lang-1", &cases);
}
