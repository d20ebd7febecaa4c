//! The signs for outcomes and states. Each differs in shape as well as in colour, in ASCII too.

use super::theme::Ink;
use crate::board::{Outcome, TrialState};
use crate::record::{ReviewStatus, Stage, Status};

pub type Glyph = (&'static str, Ink);

pub fn outcome(outcome: Outcome) -> Glyph {
    match outcome {
        Outcome::Plausible => ("✔", Ink::Pass),
        Outcome::Failed => ("✗", Ink::Fail),
        Outcome::Timeout => ("◷", Ink::Fail),
        Outcome::NotApplied => ("○", Ink::Fail),
    }
}

pub fn status(status: Status) -> Glyph {
    match status {
        Status::Pass => outcome(Outcome::Plausible),
        Status::Fail => outcome(Outcome::Failed),
        Status::Timeout => outcome(Outcome::Timeout),
        Status::Skipped => ("·", Ink::Dim),
    }
}

pub fn review(status: ReviewStatus) -> Glyph {
    match status {
        ReviewStatus::NotApplicable => (" ", Ink::Dim),
        ReviewStatus::Queued => ("?", Ink::Warn),
        ReviewStatus::Correct => ("★", Ink::Pass),
        ReviewStatus::Incorrect => ("≠", Ink::Fail),
        ReviewStatus::Unsure => ("~", Ink::Warn),
        ReviewStatus::Disputed => ("±", Ink::Warn),
    }
}

pub fn state(state: TrialState) -> Glyph {
    match state {
        TrialState::Pending => ("·", Ink::Dim),
        TrialState::Running => ("◐", Ink::Accent),
        TrialState::Finished => ("", Ink::Dim),
        TrialState::Error => ("!", Ink::Error),
        TrialState::Limit => ("$", Ink::Warn),
        TrialState::Unavailable => ("–", Ink::Dim),
        TrialState::Unreproducible => ("⊘", Ink::Warn),
    }
}

pub fn stage(stage: &Stage) -> Glyph {
    match stage {
        Stage::Step { .. } => ("‖", Ink::Warn),
        Stage::Backoff { .. } => ("↻", Ink::Warn),
        _ => state(TrialState::Running),
    }
}

pub fn legend() -> Vec<(Glyph, &'static str)> {
    vec![
        (outcome(Outcome::Plausible), "plausible: the full rung passed, which is not to say correct"),
        (outcome(Outcome::Failed), "the patch failed at a rung"),
        (outcome(Outcome::Timeout), "the patch timed out at a rung"),
        (outcome(Outcome::NotApplied), "the reply held no patch that could be applied"),
        (review(ReviewStatus::Queued), "waits for your verdict"),
        (review(ReviewStatus::Correct), "judged correct"),
        (review(ReviewStatus::Incorrect), "judged incorrect"),
        (review(ReviewStatus::Unsure), "judged unsure"),
        (review(ReviewStatus::Disputed), "disputed: waits for a tie-break"),
        (state(TrialState::Pending), "pending"),
        (state(TrialState::Running), "running"),
        (stage(&Stage::Step { draft: String::new() }), "held by step mode"),
        (
            stage(&Stage::Backoff { until: Default::default(), reason: String::new() }),
            "waits to call the provider again",
        ),
        (state(TrialState::Error), "error of a machine, network or provider: not the model's failure"),
        (state(TrialState::Limit), "ended by a limit"),
        (state(TrialState::Unavailable), "the arm is unavailable for this bug"),
        (state(TrialState::Unreproducible), "unreproducible: the controls failed"),
    ]
}

/// What stands for a symbol on a terminal that shows only ASCII.
pub fn ascii(symbol: &str) -> &'static str {
    match symbol {
        "✔" | "╭" | "╮" | "╰" | "╯" => "+",
        "✗" | "×" => "x",
        "◷" => "t",
        "○" => "o",
        "★" | "●" => "*",
        "≠" => "/",
        "±" => "%",
        "·" | "░" | "…" => ".",
        "◐" | "▸" | "→" | "›" => ">",
        "←" | "‹" => "<",
        "↑" => "^",
        "↓" => "v",
        "–" | "−" | "─" | "—" => "-",
        "⊘" | "█" | "■" | "┃" | "┏" | "┓" | "┗" | "┛" => "#",
        "‖" | "━" => "=",
        "↻" => "@",
        "│" => "|",
        "\u{a0}" => " ",
        _ => "?",
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_two_states_share_a_shape() {
        let signs = || legend().into_iter().map(|((sign, _), _)| sign);
        let plain: HashSet<_> = signs().map(|sign| if sign.is_ascii() { sign } else { ascii(sign) }).collect();
        assert_eq!(plain.len(), signs().count());
    }
}
