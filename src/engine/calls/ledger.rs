//! What all engines on a folder have reserved and spent, as their event logs tell it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::amount::Amount;
use crate::record::{EventKind, RoundKey, TrialKey};

#[derive(Default)]
pub struct Ledger {
    pub settled: Amount,
    /// Reserved and not settled, by call.
    pub open: HashMap<String, Amount>,
    /// The calls that are settled. Clocks differ, so events may come in any order.
    closed: BTreeSet<String>,
    /// Each attempt's tries, in order.
    attempts: HashMap<(TrialKey, u32), Vec<Try>>,
}

struct Try {
    call: String,
    /// Its round, and its step in that.
    place: (u32, u32),
    /// What it cost, or may cost.
    amount: Amount,
}

impl Ledger {
    pub fn record(&mut self, event: EventKind) {
        match event {
            EventKind::Reserved { call, key, step, tokens, dollars } if !self.closed.contains(&call) => {
                let amount = Amount::of_call(tokens, dollars);
                self.open.insert(call.clone(), amount);
                self.record_try(call, &key, step, amount);
            }
            EventKind::Spent { call, key, step, further_calls, tokens, dollars }
                if self.closed.insert(call.clone()) =>
            {
                let amount =
                    Amount::of_call(tokens, dollars) + Amount { calls: further_calls.into(), ..Amount::default() };
                self.open.remove(&call);
                self.settled = self.settled + amount;
                self.record_try(call, &key, step, amount);
            }
            _ => {}
        }
    }

    /// What the attempt has spent on all of its tries.
    pub fn of_attempt(&self, key: &RoundKey) -> Amount {
        self.tries(key).iter().map(|tried| tried.amount).sum()
    }

    /// What the attempt has spent on the replies before this step of this round.
    pub fn of_earlier_replies(&self, key: &RoundKey, step: u32) -> Amount {
        let earlier = self.tries(key).iter().filter(|tried| tried.place < (key.round, step));
        // The last try of a step is the one that was answered.
        let answered: BTreeMap<_, Amount> = earlier.map(|tried| (tried.place, tried.amount)).collect();
        answered.into_values().sum()
    }

    fn record_try(&mut self, call: String, key: &RoundKey, step: u32, amount: Amount) {
        let tries = self.attempts.entry((key.trial(), key.attempt)).or_default();
        match tries.iter_mut().find(|tried| tried.call == call) {
            Some(reserved) => reserved.amount = amount,
            None => tries.push(Try { call, place: (key.round, step), amount }),
        }
    }

    fn tries(&self, key: &RoundKey) -> &[Try] {
        self.attempts.get(&(key.trial(), key.attempt)).map_or(&[], Vec::as_slice)
    }
}
