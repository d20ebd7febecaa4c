//! Limits on tokens, calls and dollars, kept across engines through the event logs.
//!
//! A try is reserved at its worst case before it is sent, and settled afterwards. One that is never
//! settled, because its engine died, stays at its worst case. A try starts only while the settled
//! and the reserved together are under every limit, so a run overshoots by one call at most.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::amount::Amount;
use super::blocking::blocking;
use super::ledger::Ledger;
use super::refused::Refused;
use crate::config::Limits;
use crate::provider::Usage;
use crate::record::{EventKind, Receipt, RoundKey};
use crate::store::{EventLog, EventReader, Folder, Lock};

const POLL: Duration = Duration::from_millis(100);

pub struct Budget {
    folder: Folder,
    events: Arc<EventLog>,
    limits: Limits,
    /// Starts the name of each of our calls, and names the lock by which others know that we live.
    name: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    reader: EventReader,
    ledger: Ledger,
    /// Held from our first call on.
    liveness_lock: Option<Lock>,
    calls_made: u64,
}

impl Budget {
    pub fn new(folder: &Folder, events: Arc<EventLog>, limits: Limits) -> Self {
        let name = format!("{:012x}", fastrand::u64(..1 << 48));
        Self { folder: folder.clone(), events, limits, name, state: Mutex::default() }
    }

    /// `step` counts the round's calls that were answered. Waits while only the worst case of calls in flight stands in the way, and calls `on_wait` if it does.
    pub async fn reserve(
        self: &Arc<Self>,
        key: &RoundKey,
        step: u32,
        worst: Amount,
        on_wait: impl FnOnce(),
    ) -> Result<Reservation, Refused> {
        let mut on_wait = Some(on_wait);
        loop {
            let budget = Arc::clone(self);
            let key = key.clone();
            if let Some(reservation) = blocking(move || budget.try_reserve(key, step, worst)).await? {
                return Ok(reservation);
            }
            if let Some(on_wait) = on_wait.take() {
                on_wait();
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// A reason to pause, where an external agent has not told what a limit needs to know.
    pub fn cannot_count(&self, receipt: &Receipt) -> Option<String> {
        let run = receipt.agent.as_ref().filter(|run| run.external.is_some())?;
        let limits = &self.limits;
        let units = [
            (
                "tokens",
                limits.tokens.or(limits.trial_tokens).is_some(),
                receipt.input_tokens.and(receipt.output_tokens).is_some(),
            ),
            ("dollars", limits.dollars.or(limits.trial_dollars).is_some(), receipt.cost_usd.is_some()),
            ("calls", limits.calls.or(limits.trial_calls).is_some(), run.steps.is_some()),
        ];
        let (unit, ..) = units.into_iter().find(|(_, is_limited, is_known)| *is_limited && !is_known)?;
        Some(format!(
            "the {unit} of {} are unknown, so [limits] cannot be kept. Check `agent_usage` and the prices of the arm's \
             `model`, or remove the limit",
            receipt.key()
        ))
    }

    fn try_reserve(&self, key: RoundKey, step: u32, worst: Amount) -> Result<Option<Reservation>, Refused> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.liveness_lock.is_none() {
            state.liveness_lock = Some(self.folder.lock(&format!("budget.{}", self.name))?);
        }
        let _lock = self.folder.lock("budget")?;

        if self.limits != Limits::default() {
            for event in state.reader.read_new(&self.folder)? {
                state.ledger.record(event.kind);
            }
            self.check_trial(&state.ledger, &key, step)?;
            if !self.run_has_room(&state.ledger)? {
                return Ok(None);
            }
        }

        state.calls_made += 1;
        let call = format!("{}-{}", self.name, state.calls_made);
        let Amount { tokens, dollars, .. } = worst;
        self.events.append(EventKind::Reserved { call: call.clone(), key: key.clone(), step, tokens, dollars })?;
        Ok(Some(Reservation { events: Arc::clone(&self.events), call, key, step, owed: Some(Amount::default()) }))
    }

    /// A trial that lost tries to faults has not had its fair share, so that is an error and not its end.
    fn check_trial(&self, ledger: &Ledger, key: &RoundKey, step: u32) -> Result<(), Refused> {
        if let Some(limit) = ledger.of_earlier_replies(key, step).trial_limit_reached(&self.limits) {
            return Err(Refused::TrialLimit(format!("the trial has reached {limit}")));
        }
        match ledger.of_attempt(key).trial_limit_reached(&self.limits) {
            Some(limit) => Err(anyhow!("calls lost midway have used up {limit}. Raise it, and run again").into()),
            None => Ok(()),
        }
    }

    fn run_has_room(&self, ledger: &Ledger) -> Result<bool, Refused> {
        let at_worst = ledger.settled + ledger.open.values().copied().sum();
        if at_worst.run_limit_reached(&self.limits).is_none() {
            return Ok(true);
        }
        let certain = ledger.settled + self.left_by_dead_engines(ledger)?;
        match certain.run_limit_reached(&self.limits) {
            Some(limit) => {
                Err(Refused::Pause(format!("the run has reached {limit}. To go on, raise it and run again")))
            }
            None => Ok(false),
        }
    }

    fn left_by_dead_engines(&self, ledger: &Ledger) -> Result<Amount> {
        let mut left = Amount::default();
        for (call, &amount) in &ledger.open {
            let owner = call.split('-').next().unwrap_or_default();
            if owner != self.name && !self.folder.is_locked(&format!("budget.{owner}"))? {
                left = left + amount;
            }
        }
        Ok(left)
    }
}

/// The room for one try. Dropped, it is settled at what it owes by then.
pub struct Reservation {
    events: Arc<EventLog>,
    call: String,
    key: RoundKey,
    step: u32,
    /// `None` once it is settled.
    owed: Option<Amount>,
}

impl Reservation {
    pub fn owe(&mut self, amount: Amount) {
        self.owed = Some(amount);
    }

    /// Owes as much of an external agent's use as is known.
    pub fn owe_for_agent(&mut self, usage: &Usage, calls: Option<u32>, dollars: Option<f64>) {
        let tokens = usage.input.unwrap_or(0).saturating_add(usage.output.unwrap_or(0));
        let calls = u64::from(calls.unwrap_or(0));
        self.owe(Amount { calls: calls.max(1), tokens: tokens.max(1), dollars: dollars.unwrap_or(0.0) });
    }

    /// Writes what it owes to the log, which blocks.
    pub fn settle(mut self) -> Result<()> {
        if let Some(amount) = self.owed {
            self.events.append(self.spent(amount))?;
            self.owed = None;
        }
        Ok(())
    }

    fn spent(&self, Amount { calls, tokens, dollars }: Amount) -> EventKind {
        let further_calls = calls.saturating_sub(1) as u32;
        EventKind::Spent {
            call: self.call.clone(),
            key: self.key.clone(),
            step: self.step,
            further_calls,
            tokens,
            dollars,
        }
    }
}

impl Drop for Reservation {
    /// Should this fail, the reservation stands in the log at its worst case.
    fn drop(&mut self) {
        let Some(amount) = self.owed else { return };
        let event = self.spent(amount);
        let events = Arc::clone(&self.events);
        let append = move || {
            if let Err(error) = events.append(event) {
                tracing::warn!("a cancelled call was not settled: {error:#}");
            }
        };
        match tokio::runtime::Handle::try_current() {
            Ok(runtime) => drop(runtime.spawn_blocking(append)),
            Err(_) => append(),
        }
    }
}
