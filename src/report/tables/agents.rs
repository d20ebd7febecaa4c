//! How the agents worked: their steps, calls and test runs, how their rounds ended, and how they were confined.

use std::collections::{BTreeMap, BTreeSet};

use super::receipts::BugReceipts;
use super::table::{Cell, Table};
use crate::record::{AgentEnding, AgentRun};
use crate::report::study::{BugRow, Study};

/// A round that counts, with the name of its arm.
pub type AgentRound = (String, AgentRun);

pub fn rounds_of(study: &Study, bug: &BugRow, receipts: &BugReceipts) -> Vec<AgentRound> {
    let mut rounds = Vec::new();
    for (at, arm) in study.model_arms() {
        let counted = bug.entries[at].iter().flat_map(|entry| receipts.counted_for(entry));
        rounds.extend(counted.filter_map(|receipt| Some((arm.name.clone(), receipt.agent.clone()?))));
    }
    rounds
}

pub fn table(study: &Study, rounds: &[AgentRound]) -> Table {
    let mut by_arm: BTreeMap<&str, Vec<&AgentRun>> = BTreeMap::new();
    for (arm, run) in rounds {
        by_arm.entry(arm).or_default().push(run);
    }
    let columns = [
        ("arm", "arm"),
        ("rounds", "rounds"),
        ("steps", "steps"),
        ("tool_calls", "tool calls"),
        ("test_runs", "test runs"),
        ("endings", "how they ended"),
        ("confinement", "confinement"),
    ];
    let row = |(arm, runs): (&str, Vec<&AgentRun>)| {
        vec![
            study.arm_cell_named(arm),
            Cell::Count(runs.len()),
            total(&runs, |run| run.steps),
            total(&runs, |run| run.tool_calls),
            total(&runs, |run| Some(run.test_runs)),
            Cell::Text(endings(&runs)),
            Cell::Text(confinement(&runs)),
        ]
    };
    let has = |ending| rounds.iter().any(|(_, run)| run.ending == ending);
    let as_text = "A call_as_text round points at the server's template or parser, and not at the model's skill.";
    let cut_short = "After a crash or a timeout, the changes made so far were judged.";
    Table::new("agents", "Agents", &columns, by_arm.into_iter().map(row).collect())
        .note_if_any(has(AgentEnding::CallAsText).then_some(as_text))
        .note_if_any((has(AgentEnding::Crashed) || has(AgentEnding::Timeout)).then_some(cut_short))
}

fn total(runs: &[&AgentRun], count: fn(&AgentRun) -> Option<u32>) -> Cell {
    let sum: Option<usize> = runs.iter().map(|run| count(run).map(|count| count as usize)).sum();
    sum.map_or(Cell::Share(None), Cell::Count)
}

fn endings(runs: &[&AgentRun]) -> String {
    let counted = AgentEnding::ALL.map(|ending| (ending, runs.iter().filter(|run| run.ending == ending).count()));
    let listed = counted.iter().filter(|(_, count)| *count > 0).map(|(ending, count)| format!("{count} {ending}"));
    listed.collect::<Vec<_>>().join(", ")
}

fn confinement(runs: &[&AgentRun]) -> String {
    let describe = |run: &&AgentRun| match &run.external {
        None => "tools".to_owned(),
        Some(external) if external.sandboxed => format!("sandbox, network {}", external.network),
        Some(_) => "no sandbox".to_owned(),
    };
    Vec::from_iter(runs.iter().map(describe).collect::<BTreeSet<_>>()).join("; ")
}
