//! The outcomes of one bug that need not be found again.
//!
//! One is reused only under the same fingerprint, and only if the harness cannot have caused it.

use std::collections::{HashMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use crate::process;
use crate::record::{ApplyStatus, Receipt, RoundKey, Rung, Status};

/// Where the ladder stopped a patch; `None` where it is plausible.
type Stop = Option<(Rung, Status)>;

/// What is known of the patches that give one result.
#[derive(Clone, Debug, PartialEq)]
pub enum Known {
    Nothing,
    /// A trigger's failure may have been believed at first sight, so the next twin must repeat it.
    Unconfirmed {
        twin: RoundKey,
        stop: Stop,
    },
    Confirmed {
        twin: RoundKey,
        stop: Stop,
    },
    /// Its runs have disagreed.
    Flaky,
}

#[derive(Default)]
struct State {
    /// By `result_hash`.
    known: HashMap<String, Known>,
    /// The first round that was surely plausible, by `bytecode_hash`.
    plausible: HashMap<String, RoundKey>,
    /// The rounds under way for each hash of either kind, in order. Only the first may climb.
    turns: HashMap<String, VecDeque<RoundKey>>,
}

pub struct KnownOutcomes {
    fingerprint: String,
    state: Mutex<State>,
    changed: Condvar,
}

impl KnownOutcomes {
    pub fn new(fingerprint: &str, mut earlier: Vec<Receipt>) -> Self {
        let outcomes = Self { fingerprint: fingerprint.to_owned(), state: Mutex::default(), changed: Condvar::new() };
        earlier.sort_by_key(|receipt| receipt.finished_at);
        earlier.iter().for_each(|receipt| outcomes.remember(receipt));
        outcomes
    }

    /// Lines a round up behind those with the same result, or the same bytecode.
    pub fn line_up(&self, hash: &str, key: &RoundKey) -> Turn<'_> {
        self.state().turns.entry(hash.to_owned()).or_default().push_back(key.clone());
        Turn { outcomes: self, hash: hash.to_owned(), key: key.clone() }
    }

    pub fn remember(&self, receipt: &Receipt) {
        let stop = receipt.stopped_at();
        let counts = receipt.apply_status == ApplyStatus::Applied
            && receipt.fingerprint.as_ref() == Some(&self.fingerprint)
            && !matches!(stop, Some((_, Status::Timeout)));
        let Some(hash) = receipt.result_hash.as_ref().filter(|_| counts) else { return };

        let mut state = self.state();
        if let Some(bytecode) = &receipt.bytecode_hash
            && receipt.plausible
            && receipt.flaky_tests.is_empty()
            && receipt.same_bytecode_as.is_none()
        {
            state.plausible.entry(bytecode.clone()).or_insert_with(|| receipt.key());
        }
        let known = match state.known.remove(hash).unwrap_or(Known::Nothing) {
            _ if !receipt.flaky_tests.is_empty() => Known::Flaky,
            Known::Nothing if matches!(stop, Some((Rung::Trigger, _))) => {
                Known::Unconfirmed { twin: receipt.key(), stop }
            }
            Known::Nothing => Known::Confirmed { twin: receipt.key(), stop },
            Known::Unconfirmed { twin, stop: earlier } | Known::Confirmed { twin, stop: earlier }
                if earlier == stop =>
            {
                Known::Confirmed { twin, stop }
            }
            _ => Known::Flaky,
        };
        state.known.insert(hash.clone(), known);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A round's place among its twins. It is kept until the receipt is remembered.
pub struct Turn<'a> {
    outcomes: &'a KnownOutcomes,
    hash: String,
    key: RoundKey,
}

impl Turn<'_> {
    pub fn is_first(&self) -> bool {
        self.is_first_in(&self.outcomes.state())
    }

    /// Of a turn among the patches with one bytecode.
    pub fn plausible_twin(&self) -> Option<RoundKey> {
        self.outcomes.state().plausible.get(&self.hash).cloned()
    }

    /// Waits for the twins before it, and gives what they have found. `on_wait` is called if there are any.
    pub fn wait(&self, on_wait: impl FnOnce()) -> Result<Known> {
        let mut on_wait = Some(on_wait);
        let mut state = self.outcomes.state();
        while !self.is_first_in(&state) {
            if let Some(tell) = on_wait.take() {
                tell();
            }
            process::check_stop()?;
            state = self.outcomes.changed.wait_timeout(state, process::TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
        Ok(state.known.get(&self.hash).cloned().unwrap_or(Known::Nothing))
    }

    fn is_first_in(&self, state: &State) -> bool {
        state.turns.get(&self.hash).and_then(VecDeque::front) == Some(&self.key)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = self.outcomes.state();
        state.turns.retain(|hash, keys| {
            keys.retain(|key| *hash != self.hash || *key != self.key);
            !keys.is_empty()
        });
        self.outcomes.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{BugId, Origin, TestId, TrialKey};

    fn receipt(sample: u32, triggering_status: Status) -> Receipt {
        let key = TrialKey { bug_id: BugId::new("A-1"), arm: "manual".into(), sample }.round(1, 1);
        Receipt {
            apply_status: ApplyStatus::Applied,
            result_hash: Some("same".into()),
            fingerprint: Some("now".into()),
            triggering_status,
            ..Receipt::blank(&key, Origin::Manual)
        }
    }

    fn known_after(earlier: &[Receipt]) -> &'static str {
        let outcomes = KnownOutcomes::new("now", earlier.to_vec());
        match outcomes.line_up("same", &receipt(9, Status::Pass).key()).wait(|| ()).unwrap() {
            Known::Nothing => "nothing",
            Known::Unconfirmed { .. } => "unconfirmed",
            Known::Confirmed { twin, .. } if twin.sample == 1 => "confirmed",
            Known::Confirmed { .. } => "confirmed, but not of the first",
            Known::Flaky => "flaky",
        }
    }

    #[test]
    fn only_a_sure_outcome_under_the_same_fingerprint_is_reused() {
        let passes = |sample| receipt(sample, Status::Pass);
        let fails = |sample| receipt(sample, Status::Fail);
        assert_eq!(known_after(&[passes(1)]), "confirmed");
        assert_eq!(known_after(&[Receipt { fingerprint: Some("before".into()), ..passes(1) }]), "nothing");
        assert_eq!(known_after(&[Receipt { fingerprint: None, ..passes(1) }]), "nothing");
        assert_eq!(known_after(&[receipt(1, Status::Timeout)]), "nothing");
        assert_eq!(known_after(&[fails(1)]), "unconfirmed");
        assert_eq!(known_after(&[fails(1), fails(2)]), "confirmed");
        assert_eq!(known_after(&[fails(1), passes(2), passes(3)]), "flaky");
        assert_eq!(known_after(&[Receipt { flaky_tests: vec![TestId::new("A::a")], ..passes(1) }]), "flaky");
    }
}
