//! The names of bugs, trials, rounds, tests and methods.

use std::cmp::Ordering;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The arm of hand-written patches.
pub const MANUAL_ARM: &str = "manual";

/// A bug's name, such as `Lang-1`. `Lang-2` sorts before `Lang-10`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct BugId(String);

impl BugId {
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `Lang` of `Lang-1`; likewise of `lib-3f2a9c1`; the whole name where it ends in no number.
    pub fn project(&self) -> &str {
        let is_hash = |end: &str| end.len() >= 7 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
        self.0.rsplit_once('-').filter(|(_, end)| is_hash(end)).map_or(self.parts().0, |(project, _)| project)
    }

    pub fn number(&self) -> Option<u32> {
        self.parts().1
    }

    fn parts(&self) -> (&str, Option<u32>) {
        let numbered = self.0.rsplit_once('-').and_then(|(project, n)| Some((project, Some(n.parse().ok()?))));
        numbered.unwrap_or((&self.0, None))
    }
}

impl Ord for BugId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.parts().cmp(&other.parts()).then_with(|| self.0.cmp(&other.0))
    }
}

impl PartialOrd for BugId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for BugId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Whether a bug, arm or reviewer may bear this name, which becomes part of a path.
pub fn is_safe_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '+'))
}

/// One bug × arm × sample. Samples count from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TrialKey {
    pub bug_id: BugId,
    pub arm: String,
    pub sample: u32,
}

impl TrialKey {
    pub fn round(&self, attempt: u32, round: u32) -> RoundKey {
        RoundKey { bug_id: self.bug_id.clone(), arm: self.arm.clone(), sample: self.sample, attempt, round }
    }
}

impl fmt::Display for TrialKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.bug_id, self.arm, self.sample)
    }
}

/// One round of one attempt at a trial. Attempts and rounds count from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct RoundKey {
    pub bug_id: BugId,
    pub arm: String,
    pub sample: u32,
    pub attempt: u32,
    pub round: u32,
}

impl RoundKey {
    pub fn trial(&self) -> TrialKey {
        TrialKey { bug_id: self.bug_id.clone(), arm: self.arm.clone(), sample: self.sample }
    }

    /// The start of the name of each of the round's files, such as `ochiai.s1.a1.r2`.
    pub fn stem(&self) -> String {
        format!("{}.s{}.a{}.r{}", self.arm, self.sample, self.attempt, self.round)
    }

    /// The inverse of [`Self::stem`].
    pub fn from_stem(bug: &BugId, stem: &str) -> Option<Self> {
        let mut parts = stem.rsplitn(4, '.');
        let mut number = |letter: char| parts.next()?.strip_prefix(letter)?.parse().ok();
        let round = number('r')?;
        let attempt = number('a')?;
        let sample = number('s')?;
        Some(Self { bug_id: bug.clone(), arm: parts.next()?.to_owned(), sample, attempt, round })
    }
}

/// Spelled as `show` takes it.
impl fmt::Display for RoundKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}/{}", self.bug_id, self.arm, self.sample, self.round)?;
        if self.attempt > 1 {
            write!(f, " --attempt {}", self.attempt)?;
        }
        Ok(())
    }
}

/// `pkg.Class::method`, one of its cases as `pkg.Class::method[parameters]`, or `pkg.Class` for a whole class.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct TestId(String);

impl TestId {
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn class(&self) -> &str {
        self.0.split_once("::").map_or(&self.0, |(class, _)| class)
    }

    /// The class that a nested one lies in, or else the test's own.
    pub fn outer_class(&self) -> &str {
        self.class().split('$').next().unwrap_or_default()
    }

    /// With its `[parameters]`, if it has any.
    pub fn method(&self) -> Option<&str> {
        self.0.split_once("::").map(|(_, method)| method)
    }

    /// The test of which this is one case.
    pub fn without_parameters(&self) -> Self {
        Self::new(self.0.split('[').next().unwrap_or_default())
    }

    /// Without the package.
    pub fn short(&self) -> &str {
        &self.0[self.class().rfind('.').map_or(0, |dot| dot + 1)..]
    }
}

impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A method of the buggy version. It orders methods the same way on every run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MethodKey {
    pub path: String,
    pub first_byte: usize,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bugs_sort_by_number() {
        assert!(BugId::new("Lang-2") < BugId::new("Lang-10"));
        assert!(BugId::new("Cli-40") < BugId::new("Lang-1"));
    }

    #[test]
    fn a_stem_names_its_round_even_with_dots_in_the_arm() {
        let key = TrialKey { bug_id: BugId::new("Lang-1"), arm: "gpt-4.1".into(), sample: 3 }.round(2, 5);
        assert_eq!(RoundKey::from_stem(&key.bug_id, &key.stem()), Some(key));
    }
}
