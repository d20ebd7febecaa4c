//! Limits on tokens, calls and dollars, kept across engines through the event logs.
//!
//! A try is reserved at its worst case before it is sent, and settled afterwards. One that is never
//! settled, because its engine died, stays at its worst case. A try starts only while the settled
//! and the reserved together are under every limit, so a run overshoots by one call at most.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::caller::Refused;
use crate::config::{Limits, ModelSettings, Plan, Provider};
use crate::record::{EventKind, RoundKey, TrialKey};
use crate::store::{EventLog, EventReader, Folder, Lock};
use crate::text::count;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount {
    calls: u64,
    tokens: u64,
    dollars: f64,
}

impl Amount {
    /// One call. Without tokens it is none: the provider turned it away.
    fn new(tokens: u64, dollars: f64) -> Self {
        Self { calls: u64::from(tokens > 0), tokens, dollars }
    }

    pub fn of_call(model: &ModelSettings, input_tokens: u64, output_tokens: u64) -> Self {
        Self::new(input_tokens.saturating_add(output_tokens), model.dollars(input_tokens, output_tokens).unwrap_or(0.0))
    }

    fn plus(self, other: Self) -> Self {
        Self {
            calls: self.calls + other.calls,
            tokens: self.tokens.saturating_add(other.tokens),
            dollars: self.dollars + other.dollars,
        }
    }

    /// The first of the three limits that this reaches, in words.
    fn reaches(self, prefix: &str, calls: Option<u64>, tokens: Option<u64>, dollars: Option<f64>) -> Option<String> {
        let whole = |name, limit: Option<u64>, used: u64| {
            limit
                .filter(|&limit| used >= limit)
                .map(|limit| format!("{prefix}{name} = {limit} in [limits] ({used} used)"))
        };
        whole("calls", calls, self.calls).or_else(|| whole("tokens", tokens, self.tokens)).or_else(|| {
            let limit = dollars.filter(|&limit| self.dollars + 1e-9 >= limit)?;
            Some(format!("{prefix}dollars = {limit} in [limits] (${:.2} used)", self.dollars))
        })
    }
}

pub struct Budget {
    folder: Folder,
    events: Arc<EventLog>,
    limits: Limits,
    /// Starts the name of each of our calls, and names the lock by which others know that we live.
    name: String,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    reader: EventReader,
    presence: Option<Lock>,
    tries: u64,
    settled: Amount,
    /// Reserved and not settled, by call.
    open: HashMap<String, Amount>,
    /// The calls that are settled. Clocks differ, so events may come in any order.
    closed: BTreeSet<String>,
    /// Each attempt's tries, in order.
    attempts: HashMap<(TrialKey, u32), Vec<Try>>,
}

/// A call's name, its round, and what it cost or may cost.
type Try = (String, u32, Amount);

impl Ledger {
    fn catch_up(&mut self, folder: &Folder) -> Result<()> {
        for event in self.reader.read_new(folder)? {
            let (call, key, amount) = match event.kind {
                EventKind::Reserved { call, key, tokens, dollars } if !self.closed.contains(&call) => {
                    self.open.insert(call.clone(), Amount::new(tokens, dollars));
                    (call, key, Amount::new(tokens, dollars))
                }
                EventKind::Spent { call, key, tokens, dollars } if self.closed.insert(call.clone()) => {
                    self.open.remove(&call);
                    self.settled = self.settled.plus(Amount::new(tokens, dollars));
                    (call, key, Amount::new(tokens, dollars))
                }
                _ => continue,
            };
            let tries = self.attempts.entry((key.trial(), key.attempt)).or_default();
            tries.retain(|(other, ..)| *other != call);
            tries.push((call, key.round, amount));
        }
        Ok(())
    }
}

impl Budget {
    pub fn new(folder: &Folder, events: Arc<EventLog>, limits: Limits) -> Self {
        let name = format!("{:012x}", fastrand::u64(..1 << 48));
        Self { folder: folder.clone(), events, limits, name, ledger: Mutex::default() }
    }

    /// Waits while only the worst case of calls in flight stands in the way.
    pub async fn reserve(&self, key: &RoundKey, worst: Amount) -> Result<Reservation<'_>, Refused> {
        loop {
            if let Some(call) = self.try_reserve(key, worst)? {
                return Ok(Reservation { events: &self.events, call, key: key.clone(), unsettled: Some(worst) });
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    fn try_reserve(&self, key: &RoundKey, worst: Amount) -> Result<Option<String>, Refused> {
        let mut ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        if ledger.presence.is_none() {
            ledger.presence = Some(self.folder.lock(&format!("budget.{}", self.name))?);
        }
        let _lock = self.folder.lock("budget")?;
        if self.limits != Limits::default() {
            ledger.catch_up(&self.folder)?;
            self.check_trial(&ledger, key)?;
            if !self.run_has_room(&ledger)? {
                return Ok(None);
            }
        }
        ledger.tries += 1;
        let call = format!("{}-{}", self.name, ledger.tries);
        let Amount { tokens, dollars, .. } = worst;
        self.events.append(EventKind::Reserved { call: call.clone(), key: key.clone(), tokens, dollars })?;
        Ok(Some(call))
    }

    /// A trial that lost tries to faults has not had its fair share, so that is an error and not its end.
    fn check_trial(&self, ledger: &Ledger, key: &RoundKey) -> Result<(), Refused> {
        let Limits { trial_calls, trial_tokens, trial_dollars, .. } = self.limits;
        let reached = |used: Amount| used.reaches("trial_", trial_calls, trial_tokens, trial_dollars);
        let tries = ledger.attempts.get(&(key.trial(), key.attempt)).map_or(&[][..], Vec::as_slice);
        // The last try of each earlier round is the one that was answered.
        let answered: BTreeMap<u32, Amount> = tries
            .iter()
            .filter(|(_, round, _)| *round < key.round)
            .map(|(_, round, amount)| (*round, *amount))
            .collect();
        if let Some(limit) = reached(answered.into_values().fold(Amount::default(), Amount::plus)) {
            return Err(Refused::TrialLimit(format!("the trial has reached {limit}")));
        }
        match reached(tries.iter().map(|(.., amount)| *amount).fold(Amount::default(), Amount::plus)) {
            Some(limit) => Err(anyhow!("calls lost midway have used up {limit}. Raise it, and run again").into()),
            None => Ok(()),
        }
    }

    fn run_has_room(&self, ledger: &Ledger) -> Result<bool, Refused> {
        let reached = |used: Amount| used.reaches("", self.limits.calls, self.limits.tokens, self.limits.dollars);
        if reached(ledger.open.values().copied().fold(ledger.settled, Amount::plus)).is_none() {
            return Ok(true);
        }
        let mut certain = ledger.settled;
        for (call, amount) in &ledger.open {
            let owner = call.split('-').next().unwrap_or_default();
            if owner != self.name && !self.folder.is_locked(&format!("budget.{owner}"))? {
                certain = certain.plus(*amount);
            }
        }
        match reached(certain) {
            Some(limit) => {
                Err(Refused::Pause(format!("the run has reached {limit}. To go on, raise it and run again")))
            }
            None => Ok(false),
        }
    }
}

/// A try in flight. Dropped unsettled, it counts at its worst case.
pub struct Reservation<'a> {
    events: &'a EventLog,
    call: String,
    key: RoundKey,
    unsettled: Option<Amount>,
}

impl Reservation<'_> {
    pub fn settle(&mut self, Amount { tokens, dollars, .. }: Amount) -> Result<()> {
        self.events.append(EventKind::Spent { call: self.call.clone(), key: self.key.clone(), tokens, dollars })?;
        self.unsettled = None;
        Ok(())
    }
}

impl Drop for Reservation<'_> {
    /// Should this fail, the reservation stands in the log, at the same amount.
    fn drop(&mut self) {
        if let Some(worst) = self.unsettled {
            let _ = self.settle(worst);
        }
    }
}

/// The most that a prompt of this many bytes can count as.
pub fn most_input(model: &ModelSettings, bytes: u64) -> u64 {
    model.window().map_or(bytes, |window| bytes.min(window))
}

/// Room for the failure summary, the list of triggers and the words around them, in bytes.
const FEEDBACK_BYTES: u64 = 4000;

/// The most that the whole run can cost, as lines for `run --dry-run`.
pub fn worst_case(plan: &Plan) -> String {
    let settings = &plan.settings;
    let Limits { calls, tokens, dollars, trial_calls, trial_tokens, trial_dollars } = settings.limits;
    let trials = plan.bugs.len() as u64 * u64::from(settings.samples);
    let (mut total, mut largest, mut is_priced) = (Amount::default(), Amount::default(), true);
    let mut text = String::new();
    let describe = |amount: Amount, is_priced: bool| {
        let price = if is_priced { format!("${:.2}", amount.dollars) } else { "no prices set".to_owned() };
        format!("{}, {}, {price}", count(amount.calls as usize, "call"), count(amount.tokens as usize, "token"))
    };
    for arm in &settings.arms {
        let Some(model) = settings.model_of(arm).filter(|model| model.provider != Provider::Replay) else {
            let _ = writeln!(text, "{arm}: calls no model");
            continue;
        };
        let context =
            settings.arm.get(arm).and_then(|own| own.context_tokens).unwrap_or(settings.prompt.context_tokens);
        let template = plan.templates.get(arm).map_or(0, String::len);
        let first = (template + 4 * (context + settings.prompt.guidance_tokens)) as u64 + FEEDBACK_BYTES;
        let growth = if settings.has_feedback(arm) { model.output_limit() + FEEDBACK_BYTES } else { 0 };
        let mut trial = Amount::default();
        for earlier in 0..u64::from(settings.max_rounds) {
            if trial.reaches("", trial_calls, trial_tokens, trial_dollars).is_none() {
                let call = Amount::of_call(model, most_input(model, first + earlier * growth), model.output_limit());
                largest = Amount::new(largest.tokens.max(call.tokens), largest.dollars.max(call.dollars));
                trial = trial.plus(call);
            }
        }
        let all = Amount {
            calls: trial.calls * trials,
            tokens: trial.tokens.saturating_mul(trials),
            dollars: trial.dollars * trials as f64,
        };
        let _ = writeln!(text, "{arm}: at most {}", describe(all, model.input_price.is_some()));
        is_priced &= model.input_price.is_some();
        total = total.plus(all);
    }
    let capped = Amount {
        calls: total.calls.min(calls.unwrap_or(u64::MAX)),
        tokens: total.tokens.min(tokens.map_or(u64::MAX, |limit| limit.saturating_add(largest.tokens))),
        dollars: total.dollars.min(dollars.map_or(f64::MAX, |limit| limit + largest.dollars)),
    };
    let _ = write!(text, "the run: at most {}", describe(capped, is_priced));
    if capped != total {
        text.push_str(", as [limits] pauses it first");
    }
    text + "\nThis takes every trial to its last round, every reply to max_output_tokens, and a prompt at one token a byte.\n\
            Tries that are lost midway, and new attempts, come on top unless [limits] stops them."
}
