//! Checks one receipt against itself, its files and the rounds around it.

use std::collections::BTreeMap;

use super::inspector::Inspector;
use super::replay::Replayer;
use crate::disguise::Disguise;
use crate::record::{
    ApplyStatus, FORMAT, Message, Origin, Receipt, Reply, ReviewStatus, RoundKey, Rung, Status, Trajectory, status_of,
};
use crate::store::paths;

/// `all` holds the bug's receipts that could be read.
pub fn check(
    inspector: &mut Inspector,
    replayer: &mut Replayer,
    key: &RoundKey,
    receipt: &Receipt,
    all: &BTreeMap<RoundKey, Receipt>,
) {
    let path = paths::receipt(key);
    if receipt.format > FORMAT {
        return inspector.fault(&path, format_args!("has format {}: upgrade patchdeck to read it", receipt.format));
    }
    if receipt.key() != *key {
        return inspector.fault(&path, format_args!("altered or moved: it holds the receipt of {}", receipt.key()));
    }

    // A twin that is missing or damaged is a fault of its own.
    let twin = receipt.duplicate_of.as_ref().and_then(|twin| all.get(twin));
    let same_bytecode = receipt.same_bytecode_as.as_ref().and_then(|twin| all.get(twin));
    if same_bytecode.is_some_and(|twin| !shares_late_rungs(receipt, twin)) {
        inspector.fault(&path, "altered: it differs from the round whose bytecode it has");
    }
    for problem in contradictions(receipt, twin) {
        inspector.fault(&path, format_args!("altered: {problem}"));
    }
    let previous = all.get(&key.trial().round(key.attempt, key.round.saturating_sub(1)));
    if previous.is_some_and(|previous| previous.plausible) {
        inspector.fault(&path, "stray: its trial had already ended with a plausible patch");
    }

    for log in receipt.rungs.iter().filter_map(|rung| rung.log_file.as_ref()) {
        inspector.require(log);
    }
    check_prompt(inspector, receipt, previous);
    check_trajectory(inspector, receipt);
    check_reply(inspector, receipt);
    check_patch(inspector, replayer, receipt);
}

/// The bytes of the file that belongs at `path`, which the receipt names as `file`, with `hash`.
fn read_named(
    inspector: &mut Inspector,
    receipt: &Receipt,
    path: &str,
    file: &Option<String>,
    hash: &Option<String>,
) -> Option<Vec<u8>> {
    match (file, hash) {
        (None, None) => None,
        (Some(file), Some(hash)) if file == path => inspector.read_hashed(path, hash, "its receipt"),
        _ => {
            let problem = format!("altered: it should name {path} and its hash");
            inspector.fault(&paths::receipt(&receipt.key()), problem);
            None
        }
    }
}

/// Each of the receipt's `fields` comes with whether it agrees with `witness`.
fn compare(inspector: &mut Inspector, receipt: &Receipt, witness: &str, fields: &[(&str, bool)]) {
    for (field, _) in fields.iter().filter(|(_, agrees)| !agrees) {
        inspector.fault(&paths::receipt(&receipt.key()), format_args!("its {field} does not agree with {witness}"));
    }
}

fn check_prompt(inspector: &mut Inspector, receipt: &Receipt, previous: Option<&Receipt>) {
    let path = paths::prompt(&receipt.key());
    let Some(bytes) = read_named(inspector, receipt, &path, &receipt.prompt_file, &receipt.prompt_hash) else { return };
    let Some(messages) = inspector.parse::<Vec<Message>>(&path, &bytes) else { return };

    let has_feedback = receipt.prompt_sections.iter().any(|section| section.name == "earlier_rounds");
    if let Some(previous) = previous.filter(|_| has_feedback && receipt.origin != Origin::Edited) {
        let summary = previous.failure_summary.trim();
        let disguise = disguise_of(inspector, receipt);
        let was_told = messages.iter().rev().any(|message| disguise.swap(&message.content).contains(summary));
        compare(inspector, previous, &path, &[("failure_summary", was_told)]);
    }
}

/// A file that is missing or damaged is the fault of its bug.
fn disguise_of(inspector: &Inspector, receipt: &Receipt) -> Disguise {
    let stored = || inspector.folder.read_json(&paths::disguise(&receipt.bug_id)).ok()?;
    receipt.disguised.then(stored).flatten().unwrap_or_default()
}

fn check_trajectory(inspector: &mut Inspector, receipt: &Receipt) {
    let path = paths::trajectory(&receipt.key());
    let bytes = read_named(inspector, receipt, &path, &receipt.trajectory_file, &receipt.trajectory_hash);
    let trajectory = bytes.and_then(|bytes| inspector.parse::<Trajectory>(&path, &bytes));
    let Some(run) = &receipt.agent else { return };

    let is_named = receipt.trajectory_file.is_some();
    let agrees = trajectory.is_none_or(|trajectory| trajectory.test_runs() == run.test_runs);
    compare(inspector, receipt, &path, &[("agent", is_named && agrees)]);
}

fn check_reply(inspector: &mut Inspector, receipt: &Receipt) {
    let path = paths::reply(&receipt.key());
    let Some(bytes) = read_named(inspector, receipt, &path, &receipt.reply_file, &receipt.reply_hash) else { return };
    let Some(reply) = inspector.parse::<Reply>(&path, &bytes) else { return };

    let fields = [
        ("origin", [reply.origin, Origin::Edited].contains(&receipt.origin)),
        ("model", receipt.model == reply.model),
        ("temperature", receipt.temperature == reply.temperature),
        ("agent", receipt.agent == reply.agent),
        ("seed", receipt.seed == reply.seed),
        ("input_tokens", receipt.input_tokens == reply.input_tokens),
        ("output_tokens", receipt.output_tokens == reply.output_tokens),
    ];
    compare(inspector, receipt, &path, &fields);
}

fn check_patch(inspector: &mut Inspector, replayer: &mut Replayer, receipt: &Receipt) {
    let path = paths::patch(&receipt.key());
    let Some(diff) = read_named(inspector, receipt, &path, &receipt.patch_file, &receipt.patch_hash) else { return };
    let Some(patch) = replayer.replay(inspector, &path, &diff) else { return };

    let mut changed_files = receipt.changed_files.clone();
    changed_files.sort();
    let apply_status = if patch.changed_files.is_empty() { ApplyStatus::Empty } else { ApplyStatus::Applied };
    let fields = [
        ("result_hash", receipt.result_hash == Some(patch.result_hash)),
        ("tokens_hash", receipt.tokens_hash == Some(patch.tokens_hash)),
        ("changed_files", changed_files == patch.changed_files),
        ("changed_lines", receipt.changed_lines == patch.changed_lines),
        ("apply_status", receipt.apply_status == apply_status),
    ];
    inspector.findings.hashes += 2;
    let witness = format!("its patch and the files in {}", paths::original(&receipt.bug_id, ""));
    compare(inspector, receipt, &witness, &fields);
}

/// The rules that every receipt keeps, of those that this one breaks. `twin` is the round that it duplicates.
fn contradictions(receipt: &Receipt, twin: Option<&Receipt>) -> Vec<&'static str> {
    let is_applied = receipt.apply_status == ApplyStatus::Applied;
    let review_status = if receipt.plausible { ReviewStatus::Queued } else { ReviewStatus::NotApplicable };
    let rules = [
        (
            Rung::ALL.iter().all(|&rung| receipt.status(rung) == status_of(&receipt.rungs, rung)),
            "its statuses are not those of its rungs",
        ),
        (stops_at_first_failure(receipt), "its rungs do not end at the first that did not pass"),
        (
            receipt.plausible == (is_applied && receipt.full_status == Status::Pass),
            "plausible does not follow from full_status",
        ),
        (
            receipt.plausible == receipt.failure_summary.is_empty(),
            "failure_summary must be empty if, and only if, it is plausible",
        ),
        (
            receipt.correct_review_status == review_status,
            "a receipt holds no verdict, but only queued or not_applicable",
        ),
        (receipt.patch_file.is_some() || !is_applied, "it is applied, and names no patch"),
        (
            twin.is_none_or(|twin| twin.result_hash == receipt.result_hash && twin.rungs == receipt.rungs),
            "it differs from the round that it is a duplicate of",
        ),
        (
            twin.is_none_or(|twin| twin.fingerprint == receipt.fingerprint),
            "it reuses an outcome that has another fingerprint",
        ),
    ];
    rules.into_iter().filter(|(holds, _)| !holds).map(|(_, problem)| problem).collect()
}

fn shares_late_rungs(receipt: &Receipt, twin: &Receipt) -> bool {
    let late =
        |receipt: &Receipt| receipt.rungs.iter().filter(|it| it.rung > Rung::Trigger).cloned().collect::<Vec<_>>();
    twin.bytecode_hash == receipt.bytecode_hash
        && twin.fingerprint == receipt.fingerprint
        && late(twin) == late(receipt)
}

fn stops_at_first_failure(receipt: &Receipt) -> bool {
    let Some((last, earlier)) = receipt.rungs.split_last() else {
        return receipt.apply_status != ApplyStatus::Applied;
    };
    let climbed = receipt.rungs.iter().map(|record| record.rung);
    climbed.eq(Rung::ALL.into_iter().take(receipt.rungs.len()))
        && earlier.iter().all(|record| record.status == Status::Pass)
        && (last.status != Status::Pass || last.rung == Rung::Full)
}
