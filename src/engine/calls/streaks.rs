//! Notices a model whose replies are useless time after time, which points at the settings.

use std::collections::BTreeMap;

use crate::record::{AgentEnding, ApplyStatus, Origin, Receipt};

/// This many in a row pause the run.
const LONGEST: u32 = 12;

/// By the model's name.
#[derive(Default)]
pub struct Streaks(BTreeMap<Option<String>, Streak>);

#[derive(Default)]
struct Streak {
    cut_off: u32,
    without_patch: u32,
}

impl Streaks {
    /// Gives a reason to pause when a streak has grown too long, and starts it afresh.
    pub fn note(&mut self, receipt: &Receipt) -> Option<String> {
        // An agent that uses up its steps has been at work.
        let was_at_work = receipt.agent.as_ref().is_some_and(|run| run.ending == AgentEnding::MaxSteps);
        if receipt.origin != Origin::Model || was_at_work {
            return None;
        }
        let streak = self.0.entry(receipt.model.clone()).or_default();
        match receipt.apply_status {
            ApplyStatus::Truncated => streak.cut_off += 1,
            ApplyStatus::NoPatch => streak.without_patch += 1,
            _ => *streak = Streak::default(),
        }
        (streak.cut_off + streak.without_patch >= LONGEST).then(|| std::mem::take(streak).reason())
    }
}

impl Streak {
    fn reason(&self) -> String {
        let (what, fix) = match self.cut_off >= self.without_patch {
            true => ("were mostly cut off", "raise `max_output_tokens` or the server's context"),
            false => ("mostly held no patch", "check the model, the template and `patch_format`"),
        };
        format!(
            "the last {LONGEST} replies {what}. Read one with `patchdeck show`; then resume, or {fix} in a new experiment"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{BugId, TrialKey};

    #[test]
    fn only_an_unbroken_streak_of_useless_replies_pauses() {
        let key = TrialKey { bug_id: BugId::new("Lang-1"), arm: "vanilla".into(), sample: 1 }.round(1, 1);
        let mut streaks = Streaks::default();
        let mut note = |apply_status| streaks.note(&Receipt { apply_status, ..Receipt::blank(&key, Origin::Model) });
        assert!((1..LONGEST).all(|_| note(ApplyStatus::NoPatch).is_none()));
        assert_eq!(note(ApplyStatus::Rejected), None);
        assert!((1..LONGEST).all(|_| note(ApplyStatus::Truncated).is_none()));
        assert!(note(ApplyStatus::Truncated).unwrap().contains("max_output_tokens"));
        assert_eq!(note(ApplyStatus::Truncated), None);
    }
}
