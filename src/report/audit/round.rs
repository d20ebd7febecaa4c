//! Checks one receipt against itself, its files and the rounds around it.

use std::collections::BTreeMap;

use super::Audit;
use crate::record::{
    ApplyStatus, FORMAT, Message, Origin, Receipt, Reply, ReviewStatus, RoundKey, Rung, Status, status_of,
};
use crate::store::paths;

impl Audit {
    /// `all` holds the bug's receipts that could be read.
    pub(super) fn check_round(&mut self, key: &RoundKey, receipt: &Receipt, all: &BTreeMap<RoundKey, Receipt>) {
        let path = paths::receipt(key);
        if receipt.format > FORMAT {
            return self.fault(&path, format_args!("has format {}: upgrade patchdeck to read it", receipt.format));
        }
        if receipt.key() != *key {
            return self.fault(&path, format_args!("altered or moved: it holds the receipt of {}", receipt.key()));
        }
        for problem in contradictions(receipt, all) {
            self.fault(&path, format_args!("altered: {problem}"));
        }
        for log in receipt.rungs.iter().filter_map(|rung| rung.log_file.as_ref()) {
            self.require(log);
        }
        let previous = all.get(&key.trial().round(key.attempt, key.round.saturating_sub(1)));
        if previous.is_some_and(|previous| previous.plausible) {
            self.fault(&path, "stray: its trial had already ended with a plausible patch");
        }
        self.check_prompt(receipt, previous);
        self.check_reply(receipt);
        self.check_patch(receipt);
    }

    /// The bytes of one of a round's files, which belongs at `path`.
    fn read_named(
        &mut self,
        receipt: &Receipt,
        path: &str,
        file: &Option<String>,
        hash: &Option<String>,
    ) -> Option<Vec<u8>> {
        match (file, hash) {
            (None, None) => None,
            (Some(file), Some(hash)) if file == path => self.read_hashed(path, hash, "its receipt"),
            _ => {
                self.fault(
                    &paths::receipt(&receipt.key()),
                    format_args!("altered: it should name {path} and its hash"),
                );
                None
            }
        }
    }

    fn compare(&mut self, receipt: &Receipt, witness: &str, fields: &[(&str, bool)]) {
        for (field, _) in fields.iter().filter(|(_, agrees)| !agrees) {
            self.fault(&paths::receipt(&receipt.key()), format_args!("its {field} does not agree with {witness}"));
        }
    }

    fn check_prompt(&mut self, receipt: &Receipt, previous: Option<&Receipt>) -> Option<()> {
        let path = paths::prompt(&receipt.key());
        let bytes = self.read_named(receipt, &path, &receipt.prompt_file, &receipt.prompt_hash)?;
        let messages: Vec<Message> = self.parse(&path, &bytes)?;
        let has_feedback = receipt.prompt_sections.iter().any(|section| section.name == "earlier_rounds");
        let previous = previous.filter(|_| has_feedback && receipt.origin != Origin::Edited)?;
        let was_told = messages.iter().any(|message| message.content.contains(previous.failure_summary.trim()));
        self.compare(previous, &path, &[("failure_summary", was_told)]);
        Some(())
    }

    fn check_reply(&mut self, receipt: &Receipt) -> Option<()> {
        let path = paths::reply(&receipt.key());
        let bytes = self.read_named(receipt, &path, &receipt.reply_file, &receipt.reply_hash)?;
        let reply: Reply = self.parse(&path, &bytes)?;
        let fields = [
            ("origin", [reply.origin, Origin::Edited].contains(&receipt.origin)),
            ("model", receipt.model == reply.model),
            ("temperature", receipt.temperature == reply.temperature),
            ("seed", receipt.seed == reply.seed),
            ("input_tokens", receipt.input_tokens == reply.input_tokens),
            ("output_tokens", receipt.output_tokens == reply.output_tokens),
        ];
        self.compare(receipt, &path, &fields);
        Some(())
    }

    fn check_patch(&mut self, receipt: &Receipt) -> Option<()> {
        let path = paths::patch(&receipt.key());
        let diff = self.read_named(receipt, &path, &receipt.patch_file, &receipt.patch_hash)?;
        let patch = self.replay(&receipt.bug_id, &path, &diff)?;
        let mut files =
            [patch.changes.iter().map(|change| &change.path).collect(), Vec::from_iter(&receipt.changed_files)];
        files.iter_mut().for_each(|files| files.sort());
        self.hashes += 2;
        let fields = [
            ("result_hash", receipt.result_hash == Some(patch.result_hash())),
            ("tokens_hash", receipt.tokens_hash == Some(patch.tokens_hash())),
            ("changed_files", files[0] == files[1]),
            ("changed_lines", receipt.changed_lines == patch.changed_lines()),
            (
                "apply_status",
                receipt.apply_status == if patch.is_empty() { ApplyStatus::Empty } else { ApplyStatus::Applied },
            ),
        ];
        self.compare(receipt, &format!("its patch and the files in {}", paths::original(&receipt.bug_id, "")), &fields);
        Some(())
    }
}

/// The rules that every receipt keeps, of those that this one breaks.
fn contradictions(receipt: &Receipt, all: &BTreeMap<RoundKey, Receipt>) -> Vec<&'static str> {
    let Receipt { rungs, plausible, .. } = receipt;
    let is_applied = receipt.apply_status == ApplyStatus::Applied;
    let stops_in_order = rungs.len() <= Rung::ALL.len()
        && rungs.iter().zip(Rung::ALL).all(|(record, rung)| record.rung == rung)
        && rungs.iter().rev().skip(1).all(|record| record.status == Status::Pass)
        && rungs.last().map_or(!is_applied, |last| last.status != Status::Pass || last.rung == Rung::Full);
    let review = if *plausible { ReviewStatus::Queued } else { ReviewStatus::NotApplicable };
    // A twin that is missing or damaged is a fault of its own.
    let twin = receipt.duplicate_of.as_ref().and_then(|twin| all.get(twin));
    let rules = [
        (
            Rung::ALL.iter().all(|&rung| receipt.status(rung) == status_of(rungs, rung)),
            "its statuses are not those of its rungs",
        ),
        (stops_in_order, "its rungs do not end at the first that did not pass"),
        (
            *plausible == (is_applied && receipt.full_status == Status::Pass),
            "plausible does not follow from full_status",
        ),
        (
            *plausible == receipt.failure_summary.is_empty(),
            "failure_summary must be empty if, and only if, it is plausible",
        ),
        (receipt.correct_review_status == review, "a receipt holds no verdict, but only queued or not_applicable"),
        (receipt.patch_file.is_some() || !is_applied, "it is applied, and names no patch"),
        (
            twin.is_none_or(|twin| twin.result_hash == receipt.result_hash && twin.rungs == *rungs),
            "it differs from the round that it is a duplicate of",
        ),
    ];
    rules.into_iter().filter(|(holds, _)| !holds).map(|(_, problem)| problem).collect()
}
