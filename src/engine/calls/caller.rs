//! A round's call to its model: in its turn, within the budget, fitted to the context, tried again, and saved.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;

use super::amount::{Amount, CallCost};
use super::blocking::blocking;
use super::budget::{Budget, Reservation};
use super::conversation::Conversation;
use super::refused::{Refused, TooLong};
use super::slots::Slots;
use super::streaks::Streaks;
use crate::config::{ModelSettings, Plan, Provider, Settings, SolverKind, UsageError};
use crate::llm::{Model, OnProgress, Progress};
use crate::provider::{Charge, Fault, FaultKind, Usage};
use crate::record::{Call, Origin, Receipt, Reply, RoundKey, Step};
use crate::store::{EventLog, Folder, paths};

const ROOM: &str = "room under the spending limit";

pub struct Caller {
    folder: Folder,
    arms: BTreeMap<String, ArmModel>,
    budget: Arc<Budget>,
    streaks: Mutex<Streaks>,
}

struct ArmModel {
    model: Model,
    /// Shared by all arms that call the same model.
    slots: Arc<Slots>,
}

impl Caller {
    /// `plan` holds the settings as loaded, not their portable form.
    pub fn new(plan: &Plan, folder: &Folder, events: Arc<EventLog>) -> Result<Self> {
        let mut arms: BTreeMap<String, ArmModel> = BTreeMap::new();
        for arm in plan.settings.arms.iter().filter(|arm| plan.settings.solver_of(arm) != SolverKind::External) {
            let settings = plan.settings.model_of(arm).ok_or_else(|| no_model(arm))?;
            let slots = match arms.values().find(|other| other.model.settings().is_same_model(settings)) {
                Some(other) => Arc::clone(&other.slots),
                None => Arc::new(Slots::new(shared_concurrency(&plan.settings, settings))),
            };
            arms.insert(arm.clone(), ArmModel { model: Model::new(settings, folder.root())?, slots });
        }
        let budget = Arc::new(Budget::new(folder, events, plan.settings.limits.clone()));
        Ok(Self { folder: folder.clone(), arms, budget, streaks: Mutex::default() })
    }

    /// Saves the opening before each try, and the reply as soon as it is whole: as the round's, or as its next step.
    /// Dropping the future cancels the call.
    pub async fn call(
        &self,
        key: &RoundKey,
        conversation: Conversation,
        progress: OnProgress<'_>,
    ) -> Result<Reply, Refused> {
        let ArmModel { model, slots } =
            self.arms.get(&key.arm).with_context(|| format!("`{}` is not among `arms`", key.arm))?;
        let mut conversation = fitted(conversation, model.settings())?;
        let mut failures = 0;
        loop {
            // The slot is kept through the backoff, so that no other call hurries to a provider that is failing.
            let slot = slots.take(|| progress(Progress::Waiting("a free slot of the model".into()))).await?;
            let fault = match self.try_once(model, key, &conversation, failures, progress).await? {
                Ok(reply) => {
                    slot.report_reply();
                    return Ok(reply);
                }
                Err(fault) => fault,
            };
            tracing::warn!(round = %key, kind = ?fault.kind, "a try failed: {}", fault.message);
            if fault.kind == FaultKind::RateLimit {
                slot.report_rate_limit();
            }

            let wait = match fault.kind {
                FaultKind::Fatal => return Err(Refused::Pause(fault.message)),
                FaultKind::Failed => return Err(anyhow!(fault.message).into()),
                FaultKind::Overflow if conversation.drop_oldest_round() => Duration::ZERO,
                FaultKind::Overflow => return Err(too_long(&fault.message)),
                FaultKind::Transient | FaultKind::RateLimit | FaultKind::Interrupted => {
                    failures += 1;
                    let gave_up = || anyhow!("gave up after try {failures}: {}", fault.message);
                    model.backoff(failures, fault.retry_after).ok_or_else(gave_up)?
                }
            };
            tracing::info!(round = %key, ?wait, "trying again");
            let until = Timestamp::now().checked_add(wait).unwrap_or(Timestamp::MAX);
            progress(Progress::Backoff { until, reason: fault.message });
            tokio::time::sleep(wait).await;
        }
    }

    /// Lets an external agent start while the limits are not reached. What it will use cannot be known before.
    pub async fn admit_agent(&self, key: &RoundKey, progress: OnProgress<'_>) -> Result<Reservation, Refused> {
        let on_wait = || progress(Progress::Waiting(ROOM.into()));
        let mut reservation = self.budget.reserve(key, 0, Amount::ONE_CALL, on_wait).await?;
        reservation.owe(Amount::ONE_CALL);
        Ok(reservation)
    }

    /// Hears of each receipt, and gives a reason to pause: a long streak of useless replies, or a limit that cannot be kept.
    pub fn note(&self, receipt: &Receipt) -> Option<String> {
        let streak = self.streaks.lock().unwrap_or_else(PoisonError::into_inner).note(receipt);
        streak.or_else(|| self.budget.cannot_count(receipt))
    }

    /// What a reply cost, by its provider's word or the prices in the settings.
    pub fn cost(&self, arm: &str, reply: &Reply) -> Option<f64> {
        let arm = self.arms.get(arm).filter(|_| reply.origin == Origin::Model)?;
        arm.model.settings().dollars(&Usage::of(reply))
    }

    /// The inner error is the provider's.
    async fn try_once(
        &self,
        model: &Model,
        key: &RoundKey,
        conversation: &Conversation,
        failed_tries: u32,
        progress: OnProgress<'_>,
    ) -> Result<Result<Reply, Fault>, Refused> {
        let cost = CallCost::new(model.settings(), conversation.bytes());
        let on_wait = || progress(Progress::Waiting(ROOM.into()));
        let mut reservation = match model.settings().provider {
            Provider::Replay => None,
            _ => Some(self.budget.reserve(key, conversation.step(), cost.worst(), on_wait).await?),
        };
        if conversation.step() == 0 {
            self.save_prompt(key, conversation).await?;
        }

        let mut owe = |amount| reservation.iter_mut().for_each(|reservation| reservation.owe(amount));
        owe(cost.worst());
        let outcome = model.ask(key, &conversation.messages(), &conversation.tools, progress).await;
        let outcome =
            outcome.map(|reply| Reply { call: reply.call.map(|call| Call { failed_tries, ..call }), ..reply });
        owe(spent(&outcome, &cost));

        self.save_outcome(key, conversation, outcome.clone().ok(), reservation).await?;
        Ok(outcome)
    }

    async fn save_prompt(&self, key: &RoundKey, conversation: &Conversation) -> Result<(), Refused> {
        let folder = self.folder.clone();
        let path = paths::prompt(key);
        let messages = conversation.opening.clone();
        blocking(move || Ok(folder.write_json(&path, &messages)?)).await
    }

    /// One step, so that cancelling the call cannot lose a reply that is paid for.
    async fn save_outcome(
        &self,
        key: &RoundKey,
        conversation: &Conversation,
        reply: Option<Reply>,
        reservation: Option<Reservation>,
    ) -> Result<(), Refused> {
        let folder = self.folder.clone();
        let key = key.clone();
        let earlier_steps = (!conversation.tools.is_empty()).then(|| conversation.steps.clone());
        blocking(move || {
            match (reply, earlier_steps) {
                (None, _) => {}
                (Some(reply), None) => folder.write_json(&paths::reply(&key), &reply)?,
                (Some(reply), Some(mut steps)) => {
                    steps.0.push(Step::Model(Box::new(reply)));
                    folder.write_json(&paths::trajectory(&key), &steps)?;
                }
            }
            Ok(reservation.map_or(Ok(()), Reservation::settle)?)
        })
        .await
    }
}

/// The least `concurrency` that any arm on this model sets, or else the default.
pub fn shared_concurrency(settings: &Settings, model: &ModelSettings) -> usize {
    let same = settings.arms.iter().filter_map(|arm| settings.model_of(arm)).filter(|other| other.is_same_model(model));
    let strictest = same.filter(|other| other.concurrency.is_some()).min_by_key(|other| other.concurrency);
    strictest.unwrap_or(model).calls_at_once()
}

fn fitted(mut conversation: Conversation, model: &ModelSettings) -> Result<Conversation, Refused> {
    if let Some(window) = model.window() {
        conversation.fit(window.saturating_sub(model.output_limit()));
        let tokens = conversation.estimated_tokens();
        if tokens > window {
            return Err(too_long(&format!("about {tokens} tokens, in a `context_window` of {window}")));
        }
    }
    Ok(conversation)
}

fn spent(outcome: &Result<Reply, Fault>, cost: &CallCost) -> Amount {
    match outcome.as_ref().map_err(|fault| &fault.charge) {
        Ok(reply) => cost.actual(&Usage::of(reply)),
        Err(Charge::Reported(usage)) => cost.actual(usage),
        Err(Charge::Unknown) => cost.worst(),
        Err(Charge::Nothing) => Amount::default(),
    }
}

fn no_model(arm: &str) -> UsageError {
    UsageError(format!("the arm `{arm}` has no model. Add [model] to {}, with `provider` and `name`", paths::SETTINGS))
}

fn too_long(detail: &str) -> Refused {
    Refused::Error(TooLong(detail.to_owned()).into())
}
