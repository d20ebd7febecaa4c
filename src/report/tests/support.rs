//! Small experiments for the report's tests, and short ways to read their tables.

use jiff::Timestamp;

use crate::board::Board;
use crate::board::fixture::{Fixture, receipt, trial};
use crate::record::*;
use crate::report::{Comparison, Format, Report};

pub const TWO_ARMS: &str = "arms = ['vanilla', 'ochiai']\nmax_rounds = 2";

pub fn experiment(bugs: &[&str], settings: &str) -> Fixture {
    let fixture = Fixture::new(bugs);
    fixture.plan(bugs, settings);
    fixture
}

/// One round for each letter: `P` is plausible, and `x` fails a trigger. Gives the last receipt.
pub fn play(fixture: &Fixture, trial: &TrialKey, script: &str) -> Receipt {
    let round = |(round, letter)| {
        let stop = (letter != 'P').then_some(Rung::Trigger);
        let receipt = Receipt { cost_usd: Some(0.1), ..receipt(&trial.round(1, round), stop) };
        fixture.commit(&receipt);
        receipt
    };
    (1..).zip(script.chars()).map(round).collect::<Vec<_>>().remove(script.len() - 1)
}

pub fn review(receipt: &Receipt, reviewer: &str, verdict: Verdict) -> Review {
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

pub fn judge(fixture: &Fixture, receipt: &Receipt, reviewer: &str, verdict: Verdict) {
    fixture.folder.publish_review(&review(receipt, reviewer, verdict)).unwrap();
}

pub fn render(fixture: &Fixture, format: Format, table: Option<&str>) -> String {
    format.render(&Report::of(&fixture.folder).unwrap(), table).unwrap()
}

pub fn rows(fixture: &Fixture, name: &str) -> Vec<String> {
    rows_of(&Report::of(&fixture.folder).unwrap(), name)
}

/// Each row as people see it, with spaces between its cells.
pub fn rows_of(report: &Report, name: &str) -> Vec<String> {
    let table = report.tables.iter().find(|table| table.name == name).unwrap();
    (0..table.rows.len()).map(|at| table.texts(at).join(" ").trim().to_owned()).collect()
}

pub fn import(fixture: &Fixture, bug: &str, tool: &str) -> Receipt {
    let receipt = Receipt { origin: Origin::Imported, ..receipt(&trial(bug, tool).round(1, 1), None) };
    fixture.commit(&receipt);
    receipt
}

pub fn comparison(fixture: &Fixture) -> Comparison {
    Comparison::of(&Board::load(&fixture.folder).unwrap())
}
