//! One trial: prompt, reply, receipt, and again.

use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::task::block_in_place;
use tokio::time::sleep;

use super::Note;
use super::calls::{Refused, as_earlier_answer};
use super::dispatcher::{Engine, POLL};
use super::judge::Round;
use super::open_bug::OpenBug;
use super::progress::Attempt;
use super::prompter::Prompter;
use super::pulse::Work;
use crate::llm::Progress;
use crate::record::{
    EventKind, HaltCause, Message, Origin, PromptSection, Receipt, Reply, Request, RoundKey, Stage, StepAction,
    TrialKey,
};
use crate::store::paths;

pub struct Trial {
    pub engine: Arc<Engine>,
    pub bug: Arc<OpenBug>,
    pub prompter: Arc<Prompter>,
    pub key: TrialKey,
}

/// What a round sends.
struct Draft {
    messages: Vec<Message>,
    sections: Vec<PromptSection>,
}

impl Trial {
    /// Runs the trial's latest attempt to its end, or until something halts it.
    pub async fn run(self) -> Result<()> {
        let shift = &self.engine.shift;
        let (bug, trial) = (&self.key.bug_id, Some(&self.key));
        if let Some(reason) = self.prompter.unavailable(&self.key.arm) {
            return shift.halt(bug, trial, HaltCause::Unavailable, &reason);
        }
        shift.events.append(EventKind::Started { bug_id: bug.clone(), trial: trial.cloned() })?;
        match self.rounds().await {
            Ok(()) => Ok(()),
            Err(Refused::TrialLimit(message)) => shift.halt(bug, trial, HaltCause::Limit, &message),
            Err(Refused::Pause(reason)) => self.engine.pause_itself(reason),
            Err(Refused::Error(error)) => shift.fail(bug, trial, error),
        }
    }

    /// Opens the next attempt at a finished trial, by writing its first prompt.
    pub fn reopen(&self) -> Result<()> {
        let shift = &self.engine.shift;
        let attempt = Attempt::latest(shift.folder(), &self.key)?;
        if attempt.is_finished(&shift.experiment.plan.settings) && self.prompter.unavailable(&self.key.arm).is_none() {
            shift
                .folder()
                .write_json(&paths::prompt(&self.key.round(attempt.number + 1, 1)), &self.draft(&[])?.messages)?;
        }
        Ok(())
    }

    async fn rounds(&self) -> Result<(), Refused> {
        let shift = &self.engine.shift;
        let mut attempt = Attempt::latest(shift.folder(), &self.key)?;
        while !attempt.is_finished(&shift.experiment.plan.settings) && self.engine.may_go_on().await? {
            let Some(receipt) = self.round(&attempt).await? else { break };
            if let Some(reason) = self.engine.caller()?.note(&receipt) {
                self.engine.pause_itself(reason)?;
            }
            attempt.push(shift.folder(), receipt)?;
        }
        Ok(())
    }

    /// `None` where the run paused itself while step mode held the round.
    async fn round(&self, attempt: &Attempt) -> Result<Option<Receipt>, Refused> {
        let (shift, key) = (&self.engine.shift, attempt.next_round());
        let folder = shift.folder();
        let Draft { mut messages, mut sections } = self.draft(&attempt.receipts)?;
        let work = shift.pulse.begin(&key.bug_id, Some(&key), Stage::Calling);
        // A saved reply was paid for, and is never asked for again.
        let saved: Option<Reply> = folder.read_json(&paths::reply(&key))?;
        if saved.is_none() && !self.hold(&key, &messages, &work).await? {
            return Ok(None);
        }
        // The request stays until the receipt is written, so that an edit is still known after a crash.
        let step = self.step_request(&key)?;
        let action = step.as_ref().map(|(_, action)| action);
        let mut is_edited = false;
        if let (Some(StepAction::Prompt(edited)), Some(last)) = (action, messages.last_mut()) {
            is_edited = last.content != *edited;
            last.content.clone_from(edited);
        }
        let reply = match (saved, action) {
            (Some(reply), _) => reply,
            (None, Some(StepAction::Patch(text))) => {
                let reply = Reply::written(text.clone(), Origin::Edited);
                folder.write_json(&paths::prompt(&key), &messages)?;
                folder.write_json(&paths::reply(&key), &reply)?;
                reply
            }
            (None, _) => self.call(&key, messages.clone(), &work).await?,
        };

        let mut receipt = Receipt::blank(&key, if is_edited { Origin::Edited } else { reply.origin });
        let sent = self.sent(&key)?;
        if shift.experiment.plan.settings.has_feedback(&key.arm) {
            receipt.dropped_rounds = (key.round - 1).saturating_sub(sent.len() as u32 / 2);
        }
        if is_edited {
            let bytes = sent.last().map_or(0, |message| message.content.len());
            sections.push(PromptSection {
                name: "edited".into(),
                source: "the user's editor".into(),
                bytes,
                oracle: false,
            });
        }
        receipt.prompt_sections = sections;
        (receipt.fix_in_prompt, receipt.fix_ochiai_rank) = self.prompter.audit(&key.arm);
        receipt.cost_usd = self.engine.caller()?.cost(&key.arm, &reply);
        let round = Round { receipt, reply: &reply, bytes: reply.text.as_bytes(), may_reuse: key.attempt == 1 };
        let receipt = block_in_place(|| self.bug.decide(shift, round, &work))?;
        step.map_or(Ok(()), |(name, _)| folder.remove_request(&name))?;
        Ok(Some(receipt))
    }

    /// The conversation so far, as it was really sent, then the last reply and what came of it.
    fn draft(&self, history: &[Receipt]) -> Result<Draft> {
        let shift = &self.engine.shift;
        let arm = &self.key.arm;
        let first = self.prompter.first(arm)?;
        let Some(last) = history.last().filter(|_| shift.experiment.plan.settings.has_feedback(arm)) else {
            return Ok(Draft { messages: vec![Message::user(first.text)], sections: first.sections });
        };
        let path = paths::reply(&last.key());
        let reply: Reply = shift.folder().read_json(&path)?.with_context(|| format!("{path} is missing"))?;
        let mut messages = self.sent(&last.key())?;
        messages.push(as_earlier_answer(&reply));
        let bytes = messages[1..].iter().map(|message| message.content.len()).sum();
        let follow_up = self.prompter.follow_up(arm, history)?;
        messages.push(Message::user(follow_up.text));
        let earlier =
            PromptSection { name: "earlier_rounds".into(), source: "this trial".into(), bytes, oracle: false };
        Ok(Draft { messages, sections: [first.sections, vec![earlier], follow_up.sections].concat() })
    }

    fn sent(&self, key: &RoundKey) -> Result<Vec<Message>> {
        let path = paths::prompt(key);
        let messages: Option<Vec<Message>> = self.engine.shift.folder().read_json(&path)?;
        messages.filter(|messages| !messages.is_empty()).with_context(|| format!("{path} is missing"))
    }

    /// In step mode, waits for the user's word. False where the engine is ending.
    async fn hold(&self, key: &RoundKey, messages: &[Message], work: &Work) -> Result<bool> {
        let folder = self.engine.shift.folder();
        if !folder.is_stepping() {
            return Ok(true);
        }
        folder.write_json(&paths::prompt(key), &messages)?;
        work.set_stage(Stage::Step {
            draft: messages.last().map(|message| message.content.clone()).unwrap_or_default(),
        });
        while folder.is_stepping() && self.step_request(key)?.is_none() && !self.engine.has_paused_itself() {
            sleep(POLL).await;
        }
        let may_go_on = self.engine.may_go_on().await?;
        work.set_stage(Stage::Calling);
        Ok(may_go_on)
    }

    fn step_request(&self, wanted: &RoundKey) -> Result<Option<(String, StepAction)>> {
        Ok(self.engine.shift.folder().requests()?.into_iter().find_map(|(name, request)| match request {
            Request::Step { key, action } if key == *wanted => Some((name, action)),
            _ => None,
        }))
    }

    async fn call(&self, key: &RoundKey, messages: Vec<Message>, work: &Work) -> Result<Reply, Refused> {
        let mut show = |progress| match progress {
            Progress::Text(text) => work.stream(&text),
            Progress::Waiting(reason) => work.set_stage(Stage::Waiting { reason }),
            Progress::Backoff { until, reason } => {
                self.engine.shift.tell(Note::Backoff { key, until, reason: &reason });
                work.set_stage(Stage::Backoff { until, reason });
            }
        };
        self.engine.caller()?.call(key, messages, &mut show).await
    }
}
