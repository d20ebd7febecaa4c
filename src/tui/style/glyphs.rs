//! The signs for outcomes and states. Each differs in shape as well as in colour, in ASCII too.

use super::ink::Ink;
use crate::board::{Outcome, TrialState};
use crate::record::{ReviewStatus, Stage, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Glyph {
    pub sign: &'static str,
    pub ink: Ink,
    /// For the legend above the manifest.
    pub label: &'static str,
    /// For the help page.
    pub meaning: &'static str,
}

const fn glyph(sign: &'static str, ink: Ink, label: &'static str, meaning: &'static str) -> Glyph {
    Glyph { sign, ink, label, meaning }
}

pub const PLAUSIBLE: Glyph = glyph("✔", Ink::Pass, "plausible", "every test passed, which is not to say correct");
const FAILED: Glyph = glyph("✗", Ink::Fail, "failed", "the patch failed at a rung");
const TIMEOUT: Glyph = glyph("◷", Ink::Fail, "timed out", "the patch timed out at a rung");
const NO_PATCH: Glyph = glyph("○", Ink::Fail, "no patch", "the reply held no patch that could be applied");
const QUEUED: Glyph = glyph("?", Ink::Warn, "to review", "waits for your verdict");
const CORRECT: Glyph = glyph("★", Ink::Pass, "correct", "judged correct");
const INCORRECT: Glyph = glyph("≠", Ink::Fail, "incorrect", "judged incorrect");
const UNSURE: Glyph = glyph("~", Ink::Warn, "unsure", "judged unsure");
const DISPUTED: Glyph = glyph("±", Ink::Warn, "disputed", "waits for a tie-break");
pub const PENDING: Glyph = glyph("·", Ink::Dim, "pending", "still to run");
pub const RUNNING: Glyph = glyph("◐", Ink::Accent, "running", "an engine works on it");
const HELD: Glyph = glyph("‖", Ink::Warn, "held", "step mode holds it before its call");
const BACKOFF: Glyph = glyph("↻", Ink::Warn, "backoff", "waits to call the provider again");
const ERROR: Glyph = glyph("!", Ink::Error, "error", "a machine, network or provider failed, not the model");
const LIMIT: Glyph = glyph("$", Ink::Warn, "limit", "ended by a limit");
const UNAVAILABLE: Glyph = glyph("–", Ink::Dim, "unavailable", "the arm needs what this bug cannot give");
pub const UNREPRODUCIBLE: Glyph = glyph("⊘", Ink::Warn, "unreproducible", "the bug's controls failed");
const BLANK: Glyph = glyph("", Ink::Dim, "", "");

#[rustfmt::skip]
pub const ALL: [Glyph; 17] = [
    PLAUSIBLE, FAILED, TIMEOUT, NO_PATCH,
    QUEUED, CORRECT, INCORRECT, UNSURE, DISPUTED,
    RUNNING, HELD, BACKOFF, ERROR, LIMIT, UNAVAILABLE, UNREPRODUCIBLE, PENDING,
];

pub fn outcome(outcome: Outcome) -> Glyph {
    match outcome {
        Outcome::Plausible => PLAUSIBLE,
        Outcome::Failed => FAILED,
        Outcome::Timeout => TIMEOUT,
        Outcome::NotApplied => NO_PATCH,
    }
}

pub fn status(status: Status) -> Glyph {
    match status {
        Status::Pass => PLAUSIBLE,
        Status::Fail => FAILED,
        Status::Timeout => TIMEOUT,
        Status::Skipped => PENDING,
    }
}

pub fn review(status: ReviewStatus) -> Glyph {
    match status {
        ReviewStatus::NotApplicable => BLANK,
        ReviewStatus::Queued => QUEUED,
        ReviewStatus::Correct => CORRECT,
        ReviewStatus::Incorrect => INCORRECT,
        ReviewStatus::Unsure => UNSURE,
        ReviewStatus::Disputed => DISPUTED,
    }
}

pub fn state(state: TrialState) -> Glyph {
    match state {
        TrialState::Pending => PENDING,
        TrialState::Running => RUNNING,
        TrialState::Finished => BLANK,
        TrialState::Error => ERROR,
        TrialState::Limit => LIMIT,
        TrialState::Unavailable => UNAVAILABLE,
        TrialState::Unreproducible => UNREPRODUCIBLE,
    }
}

pub fn stage(stage: &Stage) -> Glyph {
    match stage {
        Stage::Step { .. } => HELD,
        Stage::Backoff { .. } => BACKOFF,
        _ => RUNNING,
    }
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
        "·" | "░" | "…" | "▂" | "▃" => ".",
        "◐" | "▸" | "→" | "›" => ">",
        "←" | "‹" => "<",
        "↑" => "^",
        "↓" => "v",
        "▁" => "_",
        "–" | "−" | "─" | "—" | "▄" | "▅" => "-",
        "⊘" | "█" | "■" | "┃" | "┏" | "┓" | "┗" | "┛" => "#",
        "‖" | "━" | "▆" | "▇" => "=",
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
        let plain = ALL.map(|glyph| if glyph.sign.is_ascii() { glyph.sign } else { ascii(glyph.sign) });
        assert_eq!(HashSet::from(plain).len(), ALL.len());
    }
}
