//! The trait that each part of guidance implements, and what a part is given to go by.

use std::collections::BTreeSet;

use crate::record::{MethodKey, TestId};

/// Stands in the ledger. Raise it whenever a rule or a wording of `advice` or `progress` changes.
pub const RULES_VERSION: u32 = 1;

pub trait Part {
    /// What the ledger says that the part is derived from.
    fn source(&self) -> String;

    /// Whether the first round's text depends on the shared context. If so, it is oracle whenever that is.
    fn follows_context(&self) -> bool;

    fn first_round(&self) -> FirstRound;

    /// What it adds to the message that answers a failed round. Lines that do not fit the budget are cut off.
    fn follow_up(&self, _history: &History) -> String {
        String::new()
    }
}

/// How a part makes its text for the first prompt.
pub enum FirstRound {
    Nothing,
    /// It is served first from the budget, and lines that do not fit are cut off.
    Short(fn(&Evidence) -> String),
    /// It fits itself to the tokens that it is given: its share of what the short parts leave.
    Fitted(fn(&Evidence, usize) -> Result<Passage, Unavailable>),
}

/// Why a part cannot be had for a bug, and so neither can an arm that needs it.
pub type Unavailable = String;

/// A part's text in the first prompt.
#[derive(Debug, Default)]
pub struct Passage {
    pub text: String,
    /// The methods that it shows whole.
    pub methods: BTreeSet<MethodKey>,
}

impl From<String> for Passage {
    fn from(text: String) -> Self {
        Self { text, methods: BTreeSet::new() }
    }
}

/// What is known of a bug before the first round.
pub struct Evidence<'a> {
    pub triggers: &'a [TestId],
    /// How the triggers fail on the buggy version.
    pub failure_summary: &'a str,
    /// The shared context. It and the two fields below are for parts that follow the context.
    pub code_context: &'a str,
    /// The Ochiai ranking, with the suspicious methods that the context lacks.
    pub ranking: Measured<'a>,
    /// What the methods in the context were given, and what they made of it.
    pub runtime_values: Measured<'a>,
}

/// Writes what was measured under coverage, in at most so many tokens.
pub type Measured<'a> = &'a dyn Fn(usize) -> Result<Passage, Unavailable>;

/// The failure summaries of a trial so far. Nothing else shapes a follow-up.
pub struct History<'a> {
    /// That of the buggy version.
    pub baseline: &'a str,
    /// Those of the rounds before the last, in order.
    pub earlier: &'a [&'a str],
    pub last: &'a str,
}
