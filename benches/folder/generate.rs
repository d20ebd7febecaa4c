//! Writes a finished experiment that verifies, in release 1's format, with no Java and no model.
//!
//! Each bug has 3 arms × 5 rounds and a source file of 1,000 lines. Every patch is different. A prompt holds 16 KB
//! of code. One trial in five ends plausible, and one such patch in two has a review.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const ARMS: [&str; 3] = ["vanilla", "ochiai", "diagnostic_advice"];
const ROUNDS: usize = 5;
const FILE: &str = "src/main/java/org/example/Numbers.java";
const METHODS: usize = 100;
const PROMPT_CODE_BYTES: usize = 16_000;
const AT: &str = "2026-01-01T00:00:00Z";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Everything,
    /// And the reviews.
    ReceiptsOnly,
}

struct Round<'a> {
    bug: &'a str,
    arm: &'a str,
    number: usize,
    is_plausible: bool,
    /// Tells its patch from all others of its bug.
    constant: usize,
}

/// Returns a selector for each plausible patch.
pub fn experiment(dir: &Path, receipts: usize, contents: Contents) -> Vec<String> {
    let bugs: Vec<String> = (1..=receipts.div_ceil(ARMS.len() * ROUNDS)).map(|bug| format!("Lang-{bug}")).collect();
    let settings = json!({ "model": { "provider": "openai", "name": "bench" } });
    write(
        dir,
        "settings.json",
        &json!({ "format": 1, "settings": settings, "templates": {}, "bugs": bugs }).to_string(),
    );

    let mut events = String::new();
    let mut plausible = Vec::new();
    for (at, bug) in bugs.iter().enumerate() {
        if contents == Contents::Everything {
            write_bug(dir, bug);
        }
        for (place, arm) in ARMS.into_iter().enumerate() {
            for number in 1..=ROUNDS {
                let is_plausible = number == ROUNDS && (at + place).is_multiple_of(5);
                let round = Round { bug, arm, number, is_plausible, constant: 1000 + 10 * place + number };
                let receipt = round.write(dir, contents);
                if is_plausible {
                    plausible.push(format!("{bug}/{arm}"));
                }
                if is_plausible && at.is_multiple_of(2) {
                    write_review(dir, bug, receipt["tokens_hash"].as_str().unwrap());
                }
                if contents == Contents::Everything {
                    events += &round.events();
                }
            }
        }
    }
    write(dir, "events/bench.jsonl", &events);
    plausible
}

/// Returns the file's hash.
fn write(dir: &Path, path: &str, text: &str) -> String {
    let path = dir.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    sha256(text)
}

fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().fold(String::new(), |mut hex, byte| {
        write!(hex, "{byte:02x}").unwrap();
        hex
    })
}

/// A space stands between each two tokens, and each comment has a line of its own.
fn source() -> String {
    let method = |n: usize| {
        format!(
            "    /** Reads number {n} from the text, in the given radix, and refuses what is too long. */\n    \
             static long read{n} ( String text , int radix ) {{\n        \
             int digits = text . length ( ) - {n} ;\n        \
             if ( digits > 8 ) {{\n            throw new NumberFormatException ( text ) ;\n        }}\n        \
             return Long . parseLong ( text , radix ) ;\n    }}\n\n\n"
        )
    };
    format!("class Numbers {{\n{}}}\n", (0..METHODS).map(method).collect::<String>())
}

fn tokens(source: &str) -> String {
    let code = source.lines().filter(|line| !line.contains("/**"));
    code.flat_map(str::split_whitespace).collect::<Vec<_>>().join("\n")
}

/// `result_hash` of a file's text, and `tokens_hash` of its tokens.
fn patch_hash(file: &str) -> String {
    sha256(&format!("{} {FILE}\n", sha256(file)))
}

fn write_bug(dir: &Path, bug: &str) {
    let record = json!({
        "format": 1, "bug_id": bug, "triggers": [], "trigger_files": [], "controls": [], "environment_failures": [],
        "runner": "warm", "versions": { "patchdeck": "0.1.0", "jdk": "11" },
        "environment": { "locale": "C", "time_zone": "UTC", "heap": "1g", "timeouts_ms": [1, 1, 1, 1] },
    });
    write(dir, &format!("bugs/{bug}/bug.json"), &format!("{record:#}"));
    write(dir, &format!("bugs/{bug}/originals/{FILE}"), &source());
}

fn write_review(dir: &Path, bug: &str, hash: &str) {
    let review = json!({
        "format": 1, "bug_id": bug, "tokens_hash": hash, "reviewer": "a", "verdict": "incorrect", "blind": true,
        "automatic": false, "tie_break": false, "reasons": [], "note": "", "at": "1970-01-01T00:00:01Z",
    });
    write(dir, &format!("reviews/a/{bug}.{hash:.12}.1000000000.json"), &format!("{review:#}"));
}

/// About as long as the median summary of Defects4J's own failures.
fn failure_summary(round: usize) -> String {
    format!("Round {round}: expected \"8\", but was \"9\"\n{}", "  at Numbers.read(Numbers.java:504)\n".repeat(9))
}

impl Round<'_> {
    fn key(&self) -> Value {
        json!({ "bug_id": self.bug, "arm": self.arm, "sample": 1, "attempt": 1, "round": self.number })
    }

    fn path(&self, top: &str, end: &str) -> String {
        format!("{top}/{}/{}.s1.a1.r{}.{end}", self.bug, self.arm, self.number)
    }

    fn events(&self) -> String {
        let name = self.path("", "");
        let key = self.key();
        let call = |kind| json!({ "at": AT, "event": kind, "call": name, "key": key, "tokens": 4300, "dollars": 0.02 });
        let committed = json!({ "at": AT, "event": "committed", "key": key });
        format!("{}\n{}\n{committed}\n", call("reserved"), call("spent"))
    }

    /// Returns the receipt.
    fn write(&self, dir: &Path, contents: Contents) -> Value {
        let hashes = match contents {
            Contents::Everything => self.write_files(dir),
            Contents::ReceiptsOnly => {
                let hash = sha256(&self.path("", ""));
                json!({
                    "prompt_hash": hash, "reply_hash": hash, "patch_hash": hash, "result_hash": hash,
                    "tokens_hash": hash,
                })
            }
        };
        let mut receipt = self.key();
        for fields in [self.call_fields(), self.outcome_fields(), hashes] {
            receipt.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        }
        write(dir, &self.path("receipts", "json"), &format!("{receipt:#}"));
        receipt
    }

    /// Returns the receipt's hashes.
    fn write_files(&self, dir: &Path) -> Value {
        let before = source();
        let after = before.replace("( ) - 50 ;", &format!("( ) - {} ;", self.constant));
        let [old, new] = ["a", "b"].map(|side| format!("{side}/{FILE}"));
        let hunks = similar::TextDiff::from_lines(&before, &after).unified_diff().header(&old, &new).to_string();
        let diff = format!("diff --git {old} {new}\n{hunks}");

        let mut messages = vec![json!({ "role": "user", "content": before[..PROMPT_CODE_BYTES] })];
        for earlier in 1..self.number {
            messages.push(json!({ "role": "assistant", "content": diff }));
            messages.push(json!({ "role": "user", "content": failure_summary(earlier) }));
        }
        let reply = json!({
            "text": diff, "origin": "model", "model": "bench", "temperature": 0.8, "seed": 1, "input_tokens": 4000,
            "output_tokens": 300, "truncated": false, "millis": 9000,
        });

        write(dir, &self.path("logs", "trigger.log"), &failure_summary(self.number).repeat(4));
        json!({
            "prompt_hash": write(dir, &self.path("prompts", "prompt.json"), &format!("{:#}", json!(messages))),
            "reply_hash": write(dir, &self.path("prompts", "reply.json"), &format!("{reply:#}")),
            "patch_hash": write(dir, &self.path("patches", "diff"), &diff),
            "result_hash": patch_hash(&after),
            "tokens_hash": patch_hash(&tokens(&after)),
        })
    }

    fn call_fields(&self) -> Value {
        let section = |name| json!({ "name": name, "source": "what the triggers run", "bytes": 4000, "oracle": false });
        json!({
            "format": 1, "origin": "model", "model": "bench", "temperature": 0.8, "seed": 1, "input_tokens": 4000,
            "output_tokens": 300, "cost_usd": 0.02, "prompt_file": self.path("prompts", "prompt.json"),
            "reply_file": self.path("prompts", "reply.json"), "patch_file": self.path("patches", "diff"),
            "rationale": "The count of digits was off by one. ".repeat(8), "fault_location": "none",
            "prompt_sections": (["triggering_tests", "code_context", "earlier_rounds"].map(section)),
            "dropped_rounds": 0, "versions": { "patchdeck": "0.1.0", "jdk": "11" }, "finished_at": AT,
        })
    }

    fn outcome_fields(&self) -> Value {
        let statuses = if self.is_plausible { ["pass"; 4] } else { ["pass", "fail", "skipped", "skipped"] };
        let rung = |(rung, status): (&str, &str)| {
            let log = (rung == "trigger").then(|| self.path("logs", "trigger.log"));
            json!({
                "rung": rung, "status": status, "runner": "warm", "millis": 40, "tests_run": 1, "tests_failed": 0,
                "log_file": log,
            })
        };
        let climbed = ["compile", "trigger", "relevant", "full"].into_iter().zip(statuses);
        let rungs: Vec<Value> = climbed.filter(|(_, status)| *status != "skipped").map(rung).collect();
        json!({
            "changed_files": [FILE], "changed_lines": 2, "apply_status": "applied", "compile_status": statuses[0],
            "triggering_status": statuses[1], "relevant_status": statuses[2], "full_status": statuses[3],
            "plausible": self.is_plausible, "rungs": rungs, "repairs": [], "environment_failures": [],
            "correct_review_status": if self.is_plausible { "queued" } else { "not_applicable" },
            "failure_summary": if self.is_plausible { String::new() } else { failure_summary(self.number) },
            "times": { "model_ms": 9000, "apply_ms": 1, "ladder_ms": 80 },
        })
    }
}
