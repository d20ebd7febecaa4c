//! `SEL`, which names rounds on the command line: `BUG[/ARM[/SAMPLE[/ROUND]]]`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};

use crate::board::{Board, Bug};
use crate::config::UsageError;
use crate::record::{BugId, Receipt, RoundKey, TrialKey};
use crate::store::{Folder, paths};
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
        self.matches_bug(&trial.bug_id)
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
        let Some(bug) = board.bugs.iter().find(|bug| self.matches_bug(&bug.id)) else {
            bail!(unknown("bug", &self.bug, board.bugs.iter().map(|bug| bug.id.as_str()).collect()));
        };
        match &self.arm {
            Some(arm) if !board.arms.iter().any(|known| known.eq_ignore_ascii_case(arm)) => {
                bail!(unknown("arm", arm, board.arms.iter().map(String::as_str).collect()))
            }
            _ => Ok(bug),
        }
    }

    /// The receipts that it names, found without reading those of other bugs.
    pub fn receipts_in(&self, folder: &Folder) -> Result<Vec<Receipt>> {
        let mut bugs = folder.list(paths::RECEIPTS)?.into_iter().map(BugId::new);
        let Some(bug) = bugs.find(|bug| self.matches_bug(bug)) else { return Ok(Vec::new()) };
        folder.rounds(&bug)?.iter().filter(|key| self.matches(key)).map(|key| folder.receipt(key)).collect()
    }

    fn matches_bug(&self, bug: &BugId) -> bool {
        self.bug.eq_ignore_ascii_case(bug.as_str())
    }
}

fn unknown(what: &str, name: &str, known: Vec<&str>) -> UsageError {
    let advice = match text::closest(name, known.iter().copied()) {
        Some(close) => format!("did you mean {close}?"),
        None if known.is_empty() => "nothing has run in it yet".to_owned(),
        None => format!("it has {}", text::clip(&known.join(", "), 200)),
    };
    UsageError(format!("the experiment has no {what} {name}; {advice}"))
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Vec<&str> = text.trim_end_matches('/').split('/').collect();
        if parts.len() > 4 || parts.contains(&"") {
            return Err("expected BUG[/ARM[/SAMPLE[/ROUND]]], such as Lang-1/ochiai/1/2".to_owned());
        }
        Ok(Self {
            bug: parts[0].to_owned(),
            arm: parts.get(1).map(|arm| (*arm).to_owned()),
            sample: parts.get(2).map(|part| number_from_1(part, "sample")).transpose()?,
            round: parts.get(3).map(|part| number_from_1(part, "round")).transpose()?,
            attempt: None,
        })
    }
}

fn number_from_1(part: &str, what: &str) -> Result<u32, String> {
    let number = part.parse().ok().filter(|number| *number > 0);
    number.ok_or_else(|| format!("the {what} is a number from 1, not `{part}`"))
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
