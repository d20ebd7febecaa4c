//! Reports of small experiments whose figures are worked out by hand.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;
use crate::board::fixture::{Fixture, receipt, trial};
use crate::record::*;

const TWO_ARMS: &str = "arms = ['vanilla', 'ochiai']\nmax_rounds = 2";

fn experiment(bugs: &[&str], settings: &str) -> Fixture {
    let fixture = Fixture::new(bugs);
    fixture.plan(bugs, settings);
    fixture
}

/// One round for each letter: `P` is plausible, and `x` fails a trigger. Gives the last receipt.
fn play(fixture: &Fixture, trial: &TrialKey, script: &str) -> Receipt {
    let round = |(round, letter)| {
        let stop = (letter != 'P').then_some(Rung::Trigger);
        let receipt = Receipt { cost_usd: Some(0.1), ..receipt(&trial.round(1, round), stop) };
        fixture.commit(&receipt);
        receipt
    };
    (1..).zip(script.chars()).map(round).collect::<Vec<_>>().remove(script.len() - 1)
}

fn review(receipt: &Receipt, reviewer: &str, verdict: Verdict) -> Review {
    Review {
        format: FORMAT,
        bug_id: receipt.bug_id.clone(),
        tokens_hash: receipt.tokens_hash.clone().unwrap(),
        reviewer: reviewer.into(),
        verdict: Some(verdict),
        blind: true,
        automatic: false,
        tie_break: false,
        reasons: Vec::new(),
        note: String::new(),
        at: Timestamp::now(),
    }
}

fn judge(fixture: &Fixture, receipt: &Receipt, reviewer: &str, verdict: Verdict) {
    fixture.folder.publish_review(&review(receipt, reviewer, verdict)).unwrap();
}

fn render(fixture: &Fixture, format: Format, table: Option<&str>) -> String {
    Report::build(&fixture.folder).unwrap().render(format, table).unwrap()
}

/// Each row as people see it, with spaces between its cells.
fn rows(fixture: &Fixture, name: &str) -> Vec<String> {
    let report = Report::build(&fixture.folder).unwrap();
    let table = report.tables.iter().find(|table| table.name == name).unwrap();
    table.rows.iter().map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")).collect()
}

fn comparison(fixture: &Fixture) -> Comparison {
    Comparison::of(&Board::load(&fixture.folder).unwrap())
}

#[test]
fn correct_is_a_range_until_the_reviews_are_in() {
    let fixture = experiment(&["Lang-1", "Lang-2", "Cli-1", "Cli-2"], "arms = ['vanilla']\nmax_rounds = 2");
    let [a, b, c] = ["Lang-1", "Lang-2", "Cli-1"].map(|bug| play(&fixture, &trial(bug, "vanilla"), "P"));
    play(&fixture, &trial("Cli-2", "vanilla"), "xx");
    assert_eq!(rows(&fixture, "arms"), ["vanilla 4 3 0–3 0 0 3 0"]);
    judge(&fixture, &a, "ann", Verdict::Correct);
    judge(&fixture, &b, "ann", Verdict::Incorrect);
    judge(&fixture, &c, "ann", Verdict::Correct);
    judge(&fixture, &c, "bob", Verdict::Incorrect);
    assert_eq!(rows(&fixture, "projects"), ["Cli vanilla 2 1 0–1 0 0 1 0", "Lang vanilla 2 2 1 1 0 0 0"]);
    assert!(comparison(&fixture).provisional);
    fixture.folder.publish_review(&Review { tie_break: true, ..review(&c, "cy", Verdict::Correct) }).unwrap();
    assert_eq!(rows(&fixture, "arms"), ["vanilla 4 3 2 1 0 0 0"]);
    assert!(!comparison(&fixture).provisional);

    judge(&fixture, &a, "bob", Verdict::Correct);
    judge(&fixture, &b, "bob", Verdict::Incorrect);
    assert_eq!(rows(&fixture, "agreement"), ["ann bob 3 2 0.400"]);
}

#[test]
fn arms_are_compared_only_on_the_bugs_that_all_finished() {
    let bugs: Vec<String> = (1..=9).map(|n| format!("Lang-{n}")).collect();
    let fixture = experiment(&bugs.iter().map(String::as_str).collect::<Vec<_>>(), TWO_ARMS);
    let mut fixes: Vec<Receipt> = bugs.iter().map(|bug| play(&fixture, &trial(bug, "ochiai"), "xP")).collect();
    for bug in &bugs[..5] {
        play(&fixture, &trial(bug, "vanilla"), "xx");
    }
    fixes.push(play(&fixture, &trial("Lang-6", "vanilla"), "P"));
    play(&fixture, &trial("Lang-7", "vanilla"), "x");
    fixture.halt(&trial("Lang-7", "vanilla"), HaltCause::Error, "the server is down");
    fixture.halt(&trial("Lang-8", "vanilla"), HaltCause::Unavailable, "no coverage");
    assert_eq!(rows(&fixture, "pairs"), ["plausible vanilla ochiai 0 5 0.0625 0.0625 too few bugs"]);
    assert!(render(&fixture, Format::Markdown, None).contains("Too few bugs for any conclusion"));

    // A limit ends a trial as a miss; an error does not.
    fixture.halt(&trial("Lang-9", "vanilla"), HaltCause::Limit, "out of tokens");
    fixes.iter().for_each(|fix| judge(&fixture, fix, "ann", Verdict::Incorrect));
    assert_eq!(
        rows(&fixture, "pairs"),
        [
            "plausible vanilla ochiai 0 6 0.0313 0.0313 ochiai is ahead",
            "correct vanilla ochiai 0 0 1.0000 1.0000 too few bugs"
        ]
    );
    assert_eq!(rows(&fixture, "arms"), ["vanilla 7 1 0 1 0 0 2", "ochiai 9 9 0 9 0 0 0"]);
    assert_eq!(rows(&fixture, "shares")[0], "vanilla 7 1 14.3% 2.6–51.3% 0 0.0% 0.0–35.4%");
    assert_eq!(rows(&fixture, "halts").len(), 3);
    assert_eq!((comparison(&fixture).only_one.len(), comparison(&fixture).warning()), (6, None));
}

#[test]
fn retries_edits_and_other_patches_improve_no_table() {
    let fixture = experiment(&["Lang-1", "Lang-2"], TWO_ARMS);
    play(&fixture, &trial("Lang-1", "vanilla"), "xx");
    play(&fixture, &trial("Lang-1", "ochiai"), "xx");
    play(&fixture, &trial("Lang-2", "ochiai"), "xx");
    let edited = trial("Lang-2", "vanilla");
    fixture.commit(&Receipt { origin: Origin::Edited, ..receipt(&edited.round(1, 1), Some(Rung::Compile)) });
    let scores = || ["arms", "shares", "pairs", "rounds", "tokens", "pass_at_k", "losses"].map(|t| rows(&fixture, t));
    let before = scores();

    fixture.commit(&receipt(&edited.round(1, 2), None));
    fixture.commit(&receipt(&trial("Lang-1", "vanilla").round(2, 1), None));
    fixture.halt(&trial("Lang-1", "ochiai"), HaltCause::Error, "a retry could not reach the server");
    for (arm, origin) in [("manual", Origin::Manual), ("tool", Origin::Imported)] {
        fixture.commit(&Receipt { origin, ..receipt(&trial("Lang-1", arm).round(1, 1), None) });
    }
    assert_eq!(scores(), before);
    assert_eq!(before[0][0], "vanilla 2 0 0 0 0 0 0");
    assert_eq!(
        rows(&fixture, "apart"),
        ["edited vanilla 2", "imported tool 1", "manual manual 1", "retry vanilla 1"]
            .map(|s| format!("{s} 1 1 0–1 0 0 1"))
    );
}

#[test]
fn samples_give_pass_at_k_and_share_one_budget() {
    let fixture = experiment(&["Lang-1", "Lang-2"], "arms = ['vanilla']\nmax_rounds = 2\nsamples = 3");
    let sample = |bug, sample, script| play(&fixture, &TrialKey { sample, ..trial(bug, "vanilla") }, script);
    sample("Lang-1", 1, "xx");
    judge(&fixture, &sample("Lang-1", 2, "P"), "ann", Verdict::Incorrect);
    judge(&fixture, &sample("Lang-1", 3, "xP"), "ann", Verdict::Correct);
    sample("Lang-2", 1, "P");
    assert_eq!(
        rows(&fixture, "pass_at_k"),
        ["vanilla 1 66.7% 33.3%", "vanilla 2 100.0% 66.7%", "vanilla 3 100.0% 100.0%"]
    );
    assert_eq!(
        rows(&fixture, "bugs")[3..5],
        ["Lang-2 vanilla 1 1 0–1 1 100.0% 0.0–100.0%", "Lang-2 vanilla 1 1 0–1 2 n/a n/a"]
    );
    assert_eq!(rows(&fixture, "rounds")[1..], ["2 vanilla 0 0", "3 vanilla 1 0", "4 vanilla 1 0", "5 vanilla 1 1"]);
    assert_eq!(rows(&fixture, "dollars")[4..6], ["$0.25 vanilla 0 0", "$0.30 vanilla 1 0"]);
    assert_eq!(rows(&fixture, "tokens")[3..5], ["8000 vanilla 0 0", "10000 vanilla 1 0"]);
}

#[test]
fn an_unknown_cost_is_not_taken_for_nothing() {
    let fixture = experiment(&["Lang-1"], TWO_ARMS);
    play(&fixture, &trial("Lang-1", "vanilla"), "P");
    fixture.commit(&Receipt { input_tokens: None, ..receipt(&trial("Lang-1", "ochiai").round(1, 1), None) });
    assert_eq!(rows(&fixture, "tokens"), [""; 0]);
    assert!(render(&fixture, Format::Markdown, Some("tokens")).contains("1 bug with a round of unknown tokens"));
}

#[test]
fn each_lost_round_has_one_cause() {
    let fixture = experiment(&["Lang-1"], "arms = ['vanilla']\nmax_rounds = 9");
    let key = |round| trial("Lang-1", "vanilla").round(1, round);
    let stopped = |round, rung| Receipt { fix_in_prompt: Some(false), ..receipt(&key(round), Some(rung)) };
    for receipt in [
        Receipt { apply_status: ApplyStatus::Truncated, ..Receipt::blank(&key(1), Origin::Scripted) },
        Receipt { apply_status: ApplyStatus::Forbidden, ..Receipt::blank(&key(2), Origin::Scripted) },
        stopped(3, Rung::Compile),
        stopped(4, Rung::Trigger),
        stopped(5, Rung::Relevant),
        stopped(6, Rung::Full),
        Receipt { full_status: Status::Timeout, ..stopped(7, Rung::Full) },
        Receipt { tokens_hash: stopped(4, Rung::Trigger).tokens_hash, ..stopped(8, Rung::Trigger) },
        receipt(&key(9), None),
    ] {
        fixture.commit(&receipt);
    }
    assert_eq!(rows(&fixture, "losses"), ["vanilla 9 1 1 1 1 2 1 1 1"]);
    assert_eq!(rows(&fixture, "fault"), ["vanilla 0 0 1 1 100.0% 0"]);
}

const HOSTILE: &str = "=1+1 <script>x</script> | \\input{/etc/passwd} 100% [a](http://b) *c*\n\x1b[2J日";

fn hostile() -> Fixture {
    let fixture = experiment(&["Lang-1"], TWO_ARMS);
    let key = trial("Lang-1", "vanilla").round(1, 1);
    fixture.folder.write(&crate::store::paths::patch(&key), format!("@@\n+{HOSTILE}").as_bytes()).unwrap();
    let receipt = Receipt {
        origin: Origin::Model,
        model: Some(HOSTILE.into()),
        rationale: HOSTILE.into(),
        patch_file: Some(crate::store::paths::patch(&key)),
        fault_location: FaultLocation::Method,
        versions: Versions { defects4j: Some("3.0.1".into()), ..Versions::default() },
        ..receipt(&key, None)
    };
    fixture.commit(&receipt);
    fixture
        .folder
        .publish_review(&Review { note: HOSTILE.into(), ..review(&receipt, "ann", Verdict::Unsure) })
        .unwrap();
    fixture.halt(&trial("Lang-1", "ochiai"), HaltCause::Error, HOSTILE);
    fixture
}

#[test]
fn text_stays_text_in_every_format() {
    let fixture = hostile();
    let [markdown, latex, html, sheet] =
        [Format::Markdown, Format::Latex, Format::Html, Format::Csv].map(|format| render(&fixture, format, None));
    assert!(markdown.contains(r"\<script\>x\</script\> \| \\input{/etc/passwd} 100% \[a\](http\://b) \*c\* �"));
    assert!(
        latex.contains(r"\textbar{} \textbackslash{}input\{") && latex.contains(r"100\% {[}a]") && latex.is_ascii()
    );
    assert!(!latex.contains(r"\input") && !html.contains("<script"));
    assert!(html.contains("<ins>+=1+1 &lt;script&gt;") && html.contains("ann: unsure (blind): =1+1 &lt;script"));
    let cells: Vec<_> = csv::Reader::from_reader(sheet.as_bytes()).into_records().map(Result::unwrap).collect();
    assert!(cells.iter().flatten().all(|cell| !cell.starts_with('=')) && sheet.contains("'=1+1"));
    assert!(![markdown, latex, html, sheet].concat().contains('\x1b'));
}

#[test]
fn every_table_states_the_setting() {
    let fixture = hostile();
    let report = Report::build(&fixture.folder).unwrap();
    for table in report.tables.iter().filter(|table| !table.rows.is_empty()) {
        assert!(table.rows.iter().all(|row| row.len() == table.columns.len()));
        for format in Format::ALL {
            let text = report.render(format, Some(table.name)).unwrap();
            assert!(["=1+1", "method", "3.0.1"].iter().all(|part| text.contains(part)), "{} as {format}", table.name);
        }
    }
    let whole: Value = serde_json::from_str(&report.render(Format::Json, None).unwrap()).unwrap();
    assert_eq!(
        whole["tables"]["arms"]["rows"][0],
        json!({ "arm": "vanilla", "tried": 1, "plausible": 1, "correct_min": 0, "correct_max": 1, "incorrect": 0,
                "unsure": 1, "not_reviewed": 0, "not_finished": 0 })
    );
}

#[test]
fn a_damaged_receipt_stops_the_report() {
    let fixture = experiment(&["Lang-1"], TWO_ARMS);
    let path = crate::store::paths::receipt(&play(&fixture, &trial("Lang-1", "vanilla"), "P").key());
    fixture.folder.write(&path, b"{").unwrap();
    assert!(Report::build(&fixture.folder).err().unwrap().to_string().contains(&path));
}
