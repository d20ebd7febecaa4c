//! A round's call to its model: within the budget, fitted to the context, tried again, and saved.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;

use super::budget::{Amount, Budget, most_input};
use super::conversation::Conversation;
use crate::config::{Plan, Provider, UsageError};
use crate::llm::{Bill, Fault, FaultKind, Model, OnProgress, Progress};
use crate::record::{ApplyStatus, Message, Origin, Receipt, Reply, RoundKey};
use crate::store::{EventLog, Folder, paths};

/// This many useless replies in a row from one model point at the settings, and pause the run.
const STREAK: u32 = 12;

/// Why a round got no reply. None of these is the model's failure.
#[derive(Debug)]
pub enum Refused {
    /// The trial has reached a limit of its own, which ends it.
    TrialLimit(String),
    /// No call can go on until the user acts: a limit of the run, a bad key, a spent quota.
    Pause(String),
    Error(anyhow::Error),
}

impl From<anyhow::Error> for Refused {
    fn from(error: anyhow::Error) -> Self {
        Self::Error(error)
    }
}

pub struct Caller {
    folder: Folder,
    /// By arm.
    models: BTreeMap<String, Model>,
    budget: Budget,
    /// By the model's name: useless replies in a row, and how many of them were cut off.
    streaks: Mutex<BTreeMap<Option<String>, (u32, u32)>>,
}

impl Caller {
    /// `plan` holds the settings as loaded, not their portable form.
    pub fn new(plan: &Plan, folder: &Folder, events: Arc<EventLog>) -> Result<Self> {
        let mut models = BTreeMap::new();
        for arm in &plan.settings.arms {
            let settings = plan.settings.model_of(arm).ok_or_else(|| {
                UsageError(format!(
                    "the arm `{arm}` has no model. Add [model] to {}, with `provider` and `name`",
                    paths::SETTINGS
                ))
            })?;
            models.insert(arm.clone(), Model::new(settings, folder.root())?);
        }
        let budget = Budget::new(folder, events, plan.settings.limits.clone());
        Ok(Self { folder: folder.clone(), models, budget, streaks: Mutex::default() })
    }

    /// Saves the messages before each try, and the reply as soon as it is whole. Dropping the future cancels the call.
    pub async fn call(
        &self,
        key: &RoundKey,
        messages: Vec<Message>,
        progress: OnProgress<'_>,
    ) -> Result<Reply, Refused> {
        let model = self.models.get(&key.arm).with_context(|| format!("`{}` is not among `arms`", key.arm))?;
        let settings = model.settings();
        let mut conversation = Conversation::new(messages);
        if let Some(window) = settings.window() {
            conversation.fit(window.saturating_sub(settings.output_limit()));
            if conversation.estimate() > window {
                return Err(too_long(&format!(
                    "about {} tokens, in a `context_window` of {window}",
                    conversation.estimate()
                )));
            }
        }
        let mut failures = 0;
        loop {
            let fault = match self.try_once(model, key, &conversation, failures, progress).await? {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            let wait = match fault.kind {
                FaultKind::Fatal => return Err(Refused::Pause(fault.message)),
                FaultKind::Failed => return Err(anyhow!(fault.message).into()),
                FaultKind::Overflow if conversation.drop_oldest_round() => std::time::Duration::ZERO,
                FaultKind::Overflow => return Err(too_long(&fault.message)),
                FaultKind::Passing(retry_after) => {
                    failures += 1;
                    let gave_up = || anyhow!("gave up after try {failures}: {}", fault.message);
                    model.backoff(failures, retry_after).ok_or_else(gave_up)?
                }
            };
            let until = Timestamp::now().checked_add(wait).unwrap_or(Timestamp::MAX);
            progress(Progress::Backoff { until, reason: fault.message });
            tokio::time::sleep(wait).await;
            // Ends the countdown, though the next try may be silent for long.
            progress(Progress::Text(String::new()));
        }
    }

    async fn try_once(
        &self,
        model: &Model,
        key: &RoundKey,
        conversation: &Conversation,
        failures: u32,
        progress: OnProgress<'_>,
    ) -> Result<Result<Reply, Fault>, Refused> {
        let settings = model.settings();
        let (input, output) = (most_input(settings, conversation.most_tokens()), settings.output_limit());
        let mut reservation = match settings.provider {
            Provider::Replay => None,
            _ => Some(self.budget.reserve(key, Amount::of_call(settings, input, output)).await?),
        };
        let mut settle = |amount| reservation.as_mut().map_or(Ok(()), |reservation| reservation.settle(amount));
        if let Err(error) = self.folder.write_json(&paths::prompt(key), &conversation.messages()) {
            settle(Amount::default())?;
            return Err(error.into());
        }
        let mut outcome = model.ask(key, conversation.messages(), progress).await;
        let spent = match &mut outcome {
            Ok(reply) => {
                reply.call.iter_mut().for_each(|call| call.failed_tries = failures);
                self.folder.write_json(&paths::reply(key), reply)?;
                Amount::of_call(settings, reply.input_tokens.unwrap_or(input), reply.output_tokens.unwrap_or(output))
            }
            Err(fault) if fault.bill == Bill::Nothing => Amount::default(),
            Err(_) => Amount::of_call(settings, input, output),
        };
        settle(spent)?;
        Ok(outcome)
    }

    /// Hears of each receipt, and gives a reason to pause after a long streak of useless replies.
    pub fn note(&self, receipt: &Receipt) -> Option<String> {
        if receipt.origin != Origin::Model {
            return None;
        }
        let mut streaks = self.streaks.lock().unwrap_or_else(PoisonError::into_inner);
        let streak = streaks.entry(receipt.model.clone()).or_default();
        *streak = match receipt.apply_status {
            ApplyStatus::Truncated => (streak.0 + 1, streak.1 + 1),
            ApplyStatus::NoPatch => (streak.0 + 1, streak.1),
            _ => (0, 0),
        };
        let (_, cut) = (streak.0 >= STREAK).then(|| std::mem::take(streak))?;
        let (what, mend) = match cut * 2 >= STREAK {
            true => ("were mostly cut off", "raise `max_output_tokens` or the server's context"),
            false => ("mostly held no patch", "check the model, the template and `patch_format`"),
        };
        Some(format!(
            "the last {STREAK} replies {what}. Read one with `patchdeck show`; then resume, or {mend} in a new experiment"
        ))
    }

    /// What a reply cost, from the prices in the settings.
    pub fn cost(&self, arm: &str, reply: &Reply) -> Option<f64> {
        let model = self.models.get(arm).filter(|_| reply.origin == Origin::Model)?;
        model.settings().dollars(reply.input_tokens?, reply.output_tokens?)
    }
}

fn too_long(detail: &str) -> Refused {
    Refused::Error(anyhow!(
        "the prompt does not fit the model even without its older rounds: {detail}. \
         Give the model a larger context, or lower `context_tokens` or `max_output_tokens`"
    ))
}

#[cfg(test)]
mod tests;
