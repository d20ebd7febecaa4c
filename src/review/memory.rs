//! Hints that a patch may be remembered, and not derived.

use std::collections::BTreeSet;

use super::queue::Candidate;
use crate::config::Settings;
use crate::record::{Day, Receipt};
use crate::text::clip;

/// These say nothing of which arm wrote the patch. `date` is that of the developer's fix.
pub fn memory_hints(receipts: &[Receipt], date: Option<Day>, settings: Option<&Settings>) -> Vec<String> {
    let marks: BTreeSet<&str> = receipts.iter().flat_map(|receipt| &receipt.recalled).map(String::as_str).collect();
    let recalled = (!marks.is_empty()).then(|| {
        let marks = Vec::from_iter(marks).join("; ");
        format!("may be recalled, as it has unseen words of the developer's: {}", clip(&marks, 160))
    });
    recalled.into_iter().chain(date.zip(settings).and_then(|(date, settings)| of_cutoff(date, settings))).collect()
}

fn of_cutoff(date: Day, settings: &Settings) -> Option<String> {
    let cutoffs: Vec<Day> = settings.arms.iter().filter_map(|arm| settings.model_of(arm)?.training_cutoff).collect();
    let which = if date <= *cutoffs.iter().min()? { "the" } else { "some model's" };
    (date <= *cutoffs.iter().max()?)
        .then(|| format!("is for a bug that was fixed on {date}, before {which} training cut-off"))
}

/// This one tells of the arm. `siblings` are all the candidates of the bug.
pub fn disguise_hint(candidate: &Candidate, siblings: &[Candidate], settings: &Settings) -> Option<String> {
    let is_disguised = |candidate: &Candidate| candidate.rounds.iter().any(|round| settings.is_disguised(&round.arm));
    if is_disguised(candidate) {
        return Some("was found under a disguise".to_owned());
    }
    let has_disguise = settings.arms.iter().any(|arm| settings.is_disguised(arm));
    (has_disguise && !siblings.iter().any(is_disguised))
        .then(|| "is for a bug that no disguised arm has repaired".to_owned())
}
