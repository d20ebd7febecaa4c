//! `SEL`, which names rounds on the command line: `BUG[/ARM[/SAMPLE[/ROUND]]]`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};

use crate::board::{Board, Bug};
use crate::config::UsageError;
use crate::record::{RoundKey, TrialKey};
use crate::text;

/// A part that is left out matches everything. Names match in any letter case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    pub bug: String,
    pub arm: Option<String>,
    pub sample: Option<u32>,
    pub round: Option<u32>,
    /// From `--attempt`.
    pub attempt: Option<u32>,
}

impl Selector {
    pub fn matches_trial(&self, trial: &TrialKey) -> bool {
        self.bug.eq_ignore_ascii_case(trial.bug_id.as_str())
            && self.arm.as_ref().is_none_or(|arm| arm.eq_ignore_ascii_case(&trial.arm))
            && self.sample.is_none_or(|sample| sample == trial.sample)
    }

    pub fn matches(&self, key: &RoundKey) -> bool {
        self.matches_trial(&key.trial())
            && self.round.is_none_or(|round| round == key.round)
            && self.attempt.is_none_or(|attempt| attempt == key.attempt)
    }

    /// The bug that it names. A bug or an arm that the experiment lacks is wrong usage.
    pub fn bug_in<'a>(&self, board: &'a Board) -> Result<&'a Bug> {
        let Some(bug) = board.bugs.iter().find(|bug| self.bug.eq_ignore_ascii_case(bug.id.as_str())) else {
            bail!(unknown("bug", &self.bug, board.bugs.iter().map(|bug| bug.id.as_str()).collect()));
        };
        match &self.arm {
            Some(arm) if !board.arms.iter().any(|known| known.eq_ignore_ascii_case(arm)) => {
                bail!(unknown("arm", arm, board.arms.iter().map(String::as_str).collect()))
            }
            _ => Ok(bug),
        }
    }
}

fn unknown(what: &str, name: &str, known: Vec<&str>) -> UsageError {
    let mend = match text::closest(name, known.iter().copied()) {
        Some(close) => format!("did you mean {close}?"),
        None if known.is_empty() => "nothing has run in it yet".to_owned(),
        None => format!("it has {}", text::clip(&known.join(", "), 200)),
    };
    UsageError(format!("the experiment has no {what} {name}; {mend}"))
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Vec<&str> = text.trim_end_matches('/').split('/').collect();
        if parts.len() > 4 || parts.contains(&"") {
            return Err("expected BUG[/ARM[/SAMPLE[/ROUND]]], such as Lang-1/ochiai/1/2".to_owned());
        }
        let number = |at: usize, what: &str| {
            let parse = |part: &&str| {
                part.parse()
                    .ok()
                    .filter(|n| *n > 0)
                    .ok_or_else(|| format!("the {what} is a number from 1, not `{part}`"))
            };
            parts.get(at).map(parse).transpose()
        };
        Ok(Self {
            bug: parts[0].to_owned(),
            arm: parts.get(1).map(|arm| (*arm).to_owned()),
            sample: number(2, "sample")?,
            round: number(3, "round")?,
            attempt: None,
        })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.bug)?;
        self.arm.iter().try_for_each(|arm| write!(f, "/{arm}"))?;
        self.sample.iter().chain(&self.round).try_for_each(|number| write!(f, "/{number}"))?;
        self.attempt.iter().try_for_each(|attempt| write!(f, " --attempt {attempt}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::BugId;

    #[test]
    fn each_part_narrows() {
        let key = TrialKey { bug_id: BugId::new("Lang-1"), arm: "ochiai".into(), sample: 2 }.round(1, 3);
        let matches = |text: &str| text.parse::<Selector>().unwrap().matches(&key);
        for text in ["Lang-1", "lang-1/", "Lang-1/ochiai", "Lang-1/ochiai/2", "Lang-1/ochiai/2/3"] {
            assert!(matches(text), "{text}");
        }
        for text in ["Lang-10", "Lang-1/vanilla", "Lang-1/ochiai/1", "Lang-1/ochiai/2/1"] {
            assert!(!matches(text), "{text}");
        }
        assert!(!Selector { attempt: Some(2), .."Lang-1".parse().unwrap() }.matches(&key));
    }

    #[test]
    fn a_malformed_selector_is_refused() {
        for text in ["", "/ochiai", "Lang-1//1", "Lang-1/ochiai/0", "Lang-1/ochiai/x", "Lang-1/a/1/1/1"] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }
}
