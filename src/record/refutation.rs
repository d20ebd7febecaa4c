//! Searches for counterexamples: the files under `counterexamples/`. They are evidence, never a verdict.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{BugId, TestId};
use crate::text;

/// What came of the latest search, for every plausible patch of a bug that has these Java tokens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refutation {
    pub format: u32,
    pub bug_id: BugId,
    pub tokens_hash: String,
    #[serde(flatten)]
    pub finding: Finding,
    pub seed: u64,
    pub tried: Tried,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "finding", rename_all = "snake_case")]
pub enum Finding {
    Refuted {
        counterexample: Counterexample,
    },
    NothingFound,
    /// The patch compiles to the fix's own code.
    SameAsFix,
    NoKnownFix,
    /// The search could not be made. The next `refute` tries again.
    Error {
        message: String,
    },
}

/// A JUnit test that was run: the developer's fix passes it, and the patch fails it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counterexample {
    pub file: String,
    pub hash: String,
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// What a reviewer is shown of a counterexample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub test: TestId,
    /// The test's statements, and last the expression on which the two versions part.
    pub call: Vec<String>,
    /// What that does on the fix: `returns 3`, `throws IllegalStateException`.
    pub fix: String,
    pub patch: String,
    pub buggy_passes: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tried {
    pub inputs: u64,
    /// Those that ran a method in which the patch and the fix differ.
    pub reaching: u64,
    /// Of CPU time.
    pub seconds: f64,
}

impl Refutation {
    pub fn counterexample(&self) -> Option<&Counterexample> {
        match &self.finding {
            Finding::Refuted { counterexample } => Some(counterexample),
            _ => None,
        }
    }

    pub fn is_error(&self) -> bool {
        matches!(self.finding, Finding::Error { .. })
    }

    /// A heading, and below it the whole of a counterexample.
    pub fn lines(&self) -> Vec<String> {
        let Some(Counterexample { file, evidence, .. }) = self.counterexample() else { return vec![self.summary()] };
        let heading = format!("found; {}", evidence.diagnosis());
        let results = [format!("  fix    {}", evidence.fix), format!("  patch  {}", evidence.patch), file.clone()];
        [&[heading], &evidence.call[..], &results].concat()
    }

    /// In one sentence, which follows the word "counterexample".
    pub fn summary(&self) -> String {
        let Tried { inputs, reaching, seconds } = self.tried;
        match &self.finding {
            Finding::Refuted { counterexample } => counterexample.evidence.summary(),
            Finding::NothingFound => format!(
                "none in {} ({reaching} ran the change, {seconds:.0} s). That proves nothing",
                text::count(inputs as usize, "input")
            ),
            Finding::SameAsFix => "none: it compiles to the developer's fix".to_owned(),
            Finding::NoKnownFix => "none: the bug has no known fix to compare with".to_owned(),
            Finding::Error { message } => format!("the search failed: {message}"),
        }
    }
}

impl Evidence {
    /// What the buggy version's result says of the patch.
    pub fn diagnosis(&self) -> &'static str {
        if self.buggy_passes {
            "the buggy version passes it: the patch broke something"
        } else {
            "the buggy version fails it too: the repair is incomplete"
        }
    }

    pub fn summary(&self) -> String {
        let clipped = |words: &str| text::clip(words, 200).into_owned();
        let call = clipped(self.call.last().map_or("", String::as_str));
        format!("{call} {} on the fix, but {} on the patch", clipped(&self.fix), clipped(&self.patch))
    }
}
