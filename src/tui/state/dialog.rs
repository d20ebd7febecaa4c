//! What the cockpit may be asking the user.

use tui_input::Input;

use super::effect::Effect;
use super::triage::Draft;
use crate::record::Verdict;
use crate::review::Candidate;
use crate::tui::keys::Scope;

/// While one is open it has the keyboard. Those that take no text close at any key but their answers.
#[derive(Clone, Debug)]
pub enum Dialog {
    Question(Question),
    /// Whether to record this verdict.
    Verdict(PendingVerdict),
    /// Which verdict to give, before its note is written.
    Mark(Candidate),
    Input(Purpose, Input),
    /// The searchable list of actions. `selected` counts among those that match.
    Actions {
        query: Input,
        selected: usize,
    },
}

#[derive(Clone, Debug)]
pub struct Question {
    pub text: String,
    /// The first is also the answer "yes".
    pub answers: Vec<Answer>,
    pub scope: Scope,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub label: String,
    pub effect: Option<Effect>,
    /// What to say once it is given.
    pub notice: Option<String>,
}

impl Answer {
    pub fn new(label: &str, effect: Effect) -> Self {
        Self { label: label.to_owned(), effect: Some(effect), notice: None }
    }

    pub fn saying(self, notice: impl Into<String>) -> Self {
        Self { notice: Some(notice.into()), ..self }
    }
}

#[derive(Clone, Debug)]
pub struct PendingVerdict {
    pub candidate: Candidate,
    pub verdict: Verdict,
    pub draft: Draft,
}

/// What a line of text is typed for.
#[derive(Clone, Debug)]
pub enum Purpose {
    Filter,
    Search,
    AddBug,
    /// For the verdict that follows in the review queue.
    Note,
    /// For this verdict, which is recorded with it.
    VerdictNote(PendingVerdict),
}
