//! `verify`, `export` and `report` on a folder that the first release wrote, and that every later
//! one must open. Never write `fixtures/format-1` again: a new format gets a fixture beside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::tiny::{self, Tiny, files, said};

const KEY: &str = "sk-test-0123456789abcdef";
const FAILED: &str = "receipts/Demo-1/vanilla.s1.a1.r1.json";
const FIXED: &str = "receipts/Demo-1/vanilla.s1.a1.r2.json";
const PATCH: &str = "patches/Demo-1/vanilla.s1.a1.r1.diff";
const PROMPT: &str = "prompts/Demo-1/vanilla.s1.a1.r1.prompt.json";
const REPLY: &str = "prompts/Demo-1/vanilla.s1.a1.r1.reply.json";
const LOG: &str = "logs/Demo-2/control.empty.plain.trigger.log";

/// A copy of the fixture.
struct Copy {
    dir: PathBuf,
    top: tempfile::TempDir,
}

impl Copy {
    fn new() -> Self {
        let top = tempfile::tempdir().unwrap();
        let copy = Self { dir: top.path().canonicalize().unwrap().join("my run"), top };
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
        for file in files(&fixture) {
            copy.write(file.strip_prefix(&fixture).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        }
        copy
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.dir.join(path).parent().unwrap()).unwrap();
        fs::write(self.dir.join(path), bytes).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.dir.join(path)).unwrap()
    }

    fn edit(&self, path: &str, from: &str, to: &str) {
        assert!(self.read(path).contains(from), "{path} lacks {from}");
        self.write(path, self.read(path).replace(from, to));
    }

    fn remove(&self, path: &str) {
        fs::remove_file(self.dir.join(path)).unwrap();
    }

    fn first_in(&self, folder: &str) -> String {
        files(&self.dir.join(folder))[0].strip_prefix(&self.dir).unwrap().to_str().unwrap().to_owned()
    }

    /// With no Java at hand.
    fn expect(&self, words: &str, code: i32) -> String {
        let mut words = words.split(' ');
        let mut command = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
        command.args(words.next()).arg(&self.dir).args(words).current_dir(self.top.path());
        said(&command.env_clear().env("LAB_API_KEY", KEY).output().unwrap(), code)
    }
}

#[test]
fn a_format_1_folder_opens_verifies_and_reports() {
    let copy = Copy::new();
    assert!(copy.expect("status", 0).contains("4 finished"));
    assert!(copy.expect("show Demo-1/vanilla/1/2", 0).contains("% 10"));
    assert!(copy.expect("verify", 0).starts_with("9 receipts, 3 reviews and "));
    let report: Value = serde_json::from_str(&copy.expect("report --format json", 0)).unwrap();
    assert_eq!(
        report["tables"]["arms"]["rows"][1],
        json!({ "arm": "ochiai", "tried": 2, "plausible": 2, "correct_min": 1, "correct_max": 1, "incorrect": 1,
                "unsure": 0, "not_reviewed": 0, "not_finished": 0 })
    );
    assert_eq!(report["tables"]["apart"]["rows"][0]["kind"], "manual");
    assert!(copy.expect("report --table nope", 2).contains("choose one of arms, "));
}

#[test]
fn verify_names_each_kind_of_damage() {
    type Damage<'a> = &'a dyn Fn(&Copy);
    let cases: [(Damage, &str); 18] = [
        (&|c| c.edit(PATCH, "? 3", "? 4"), "r1.diff: altered"),
        (&|c| c.edit(PROMPT, "Isbn", "Ibsn"), "r1.prompt.json: altered"),
        (&|c| c.remove(REPLY), "r1.reply.json: missing"),
        (&|c| c.remove(LOG), "trigger.log: missing"),
        (&|c| c.remove(FAILED), "r1.json: missing, which leaves a gap"),
        (&|c| c.remove(FIXED), "r2.json: missing, though an engine committed it"),
        (&|c| c.write(FAILED, "{"), "r1.json: damaged"),
        (&|c| c.write(FAILED, c.read(FIXED)), "holds the receipt of Demo-1/vanilla/1/2"),
        (&|c| c.edit(FAILED, "\"plausible\": false", "\"plausible\": true"), "plausible does not follow"),
        (&|c| c.edit(FAILED, "\"input_tokens\": null", "\"input_tokens\": 1"), "input_tokens does not agree"),
        (&|c| c.edit(FAILED, "Assertion failed", "All is well"), "failure_summary does not agree"),
        (&|c| c.edit(FAILED, PATCH, "../elsewhere.diff"), "it should name patches/"),
        (&|c| c.edit("bugs/Demo-1/originals/src/main/java/shelf/Isbn.java", "hyphens", "dashes"), "result_hash"),
        (&|c| c.edit("bugs/Demo-2/fix.diff", "- WEEK", "+ WEEK"), "fix.diff: altered"),
        (&|c| c.write("patches/Demo-1/mine.diff", ""), "mine.diff: stray"),
        (&|c| c.edit(&c.first_in("reviews/a"), "\"reviewer\": \"a\"", "\"reviewer\": \"b\""), "altered: its reviewer"),
        (&|c| c.edit("results.csv", ",incorrect,", ",correct,"), "correct_review_status in row"),
        (&|c| c.remove("results.csv"), "results.csv: missing"),
    ];
    for (damage, expected) in cases {
        let copy = Copy::new();
        damage(&copy);
        let found = copy.expect("verify", 1);
        assert!(found.contains(expected), "{expected} is not in:\n{found}");
    }
}

#[test]
fn an_unfinished_round_is_no_fault_and_stale_results_can_be_rebuilt() {
    let copy = Copy::new();
    copy.write("prompts/Demo-1/vanilla.s2.a1.r1.prompt.json", "[]");
    assert!(copy.expect("verify", 0).contains("Demo-1/vanilla/2/1 has begun"));
    copy.write("results.csv", "");
    copy.expect("verify", 1);
    copy.expect("verify --rebuild", 0);
}

#[test]
fn results_of_release_1_may_hold_control_characters_and_mark_removes_them() {
    let copy = Copy::new();
    let summary = serde_json::from_str::<Value>(&copy.read(FAILED)).unwrap()["failure_summary"].take();
    let with_control = format!("{}\x0b", summary.as_str().unwrap());
    copy.edit(FAILED, &summary.to_string(), &json!(with_control).to_string());
    let rows = csv::ReaderBuilder::new().has_headers(false).from_path(copy.dir.join("results.csv")).unwrap();
    let mut table = csv::Writer::from_writer(Vec::new());
    for row in rows.into_records().map(Result::unwrap) {
        let is_its_row = row.iter().any(|cell| cell == PATCH);
        table
            .write_record(row.iter().map(|cell| if is_its_row && summary == cell { &with_control } else { cell }))
            .unwrap();
    }
    copy.write("results.csv", table.into_inner().unwrap());
    assert!(copy.read("results.csv").contains('\x0b'));
    copy.expect("verify", 0);

    copy.expect("mark demo-1/vanilla unsure --reviewer z", 0);
    assert!(!copy.read("results.csv").contains('\x0b') && copy.read("results.csv").contains(",true,disputed,"));
    copy.expect("verify", 0);
    assert!(copy.expect("mark Demo-1/vanila correct", 2).contains("did you mean vanilla?"));
    assert!(copy.expect("mark Demo-1/vanilla/1/1 correct", 2).contains("has no plausible patch"));
}

#[test]
fn a_package_gives_the_same_tables_and_holds_nothing_private() {
    let copy = Copy::new();
    let home = copy.dir.to_str().unwrap();
    copy.write(".env", KEY);
    copy.write("project/.env", KEY);
    copy.write("experiment.toml", format!("# {KEY}\nnotify = ['/home/ann/ring']\n{}", copy.read("experiment.toml")));
    copy.write(LOG, format!("{KEY} in {home}/x and /home/ann/y"));
    let paused = json!({ "at": "2026-01-01T00:00:00Z", "event": "paused", "reason": "cannot write /scratch/ann/z" });
    copy.write("events/anns-laptop.jsonl", format!("{paused}\n"));
    let hash_of = |path| {
        use sha2::Digest;
        sha2::Sha256::digest(copy.read(path)).iter().map(|byte| format!("{byte:02x}")).collect::<String>()
    };
    let old_hash = hash_of(REPLY);
    copy.edit(REPLY, "swapped", home);
    copy.edit(FAILED, &old_hash, &hash_of(REPLY));

    assert!(copy.expect("export out", 0).contains(&format!("{REPLY} was changed")));
    assert!(copy.expect("export out", 2).contains("exists already"));
    let package = Copy { dir: copy.top.path().join("out"), top: tempfile::tempdir().unwrap() };
    for file in files(&package.dir) {
        let text = format!("{} {}", file.file_name().unwrap().display(), fs::read_to_string(&file).unwrap());
        assert!(![KEY, home, "/ann/", "anns"].iter().any(|private| text.contains(private)), "{}", file.display());
    }
    package.expect("verify", 0);
    for (format, file) in [("md", "md"), ("csv", "csv"), ("latex", "tex"), ("json", "json")] {
        let words = format!("report --format {format}");
        assert_eq!(package.expect(&words, 0), copy.expect(&words, 0));
        assert_eq!(package.expect(&words, 0), package.read(&format!("tables/report.{file}")));
    }
    package.edit(FAILED, "\"dropped_rounds\": 0", "\"dropped_rounds\": 1");
    assert!(package.expect("verify", 1).contains("not the one in SHA256SUMS"));
}

#[test]
fn nothing_is_exported_from_a_damaged_folder_or_with_a_key_in_its_code() {
    for (path, expected) in [(PATCH, "does not verify"), ("project/src/main/java/Keys.java", "holds a key")] {
        let copy = Copy::new();
        copy.write(path, KEY);
        assert!(copy.expect("export out", 1).contains(expected));
        assert_eq!(fs::read_dir(copy.top.path()).unwrap().count(), 1);
    }
}

#[test]
fn revalidating_a_package_lists_the_outcome_that_differs() {
    let tiny = Tiny::new(1, "");
    let flag = tiny.top.path().join("flag");
    let fickle = format!("return new java.io.File({flag:?}).exists() ? 0 : 1;");
    for (name, body) in [("fickle", fickle.as_str()), ("wrong", "return 2;")] {
        tiny.write(name, &tiny::reply("ant", body));
    }
    said(&tiny.command("try ant fickle wrong").current_dir(&tiny.dir).output().unwrap(), 0);
    said(&tiny.command("export out").current_dir(tiny.top.path()).output().unwrap(), 0);
    fs::write(flag, "").unwrap();
    let mut package = tiny;
    package.dir = package.top.path().join("out");
    let found = package.expect("verify --revalidate", 1);
    assert!(found.contains(": 0 faults\nant/manual/1/1: was plausible, and is now trigger fail\n"), "{found}");
    assert!(found.contains("2 rounds revalidated: 1 with another outcome\n"), "{found}");
}
