//! The solver of a trial: one conversation with a model, a reply a round.

use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::runtime::Runtime;

use super::proposal::{PromptLedger, Proposal, Solver};
use crate::engine::calls::{Caller, Refused, as_earlier_answer};
use crate::engine::context::EngineContext;
use crate::engine::heartbeat::Work;
use crate::engine::notice::Notice;
use crate::engine::prompter::Prompter;
use crate::ladder::Freshness;
use crate::llm::Progress;
use crate::process;
use crate::record::{Message, Origin, PromptSection, Receipt, Reply, Request, RoundKey, Stage, StepAction};
use crate::store::{Folder, paths};

/// How often a held round looks for the user's word, and a call for a stop.
const POLL: Duration = Duration::from_millis(100);

/// What all chats of an engine share.
pub struct Models {
    pub caller: Caller,
    /// Why the run has paused itself, once it has.
    pub own_pause: OnceLock<String>,
    /// It drives the sockets and timers. Each call runs on its job's own thread.
    runtime: Runtime,
}

impl Models {
    pub fn new(context: &EngineContext) -> Result<Self> {
        let caller = Caller::new(&context.experiment.plan, context.folder(), context.events.clone())?;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        Ok(Self { caller, own_pause: OnceLock::new(), runtime })
    }
}

pub struct Chat<'a> {
    pub context: &'a EngineContext<'a>,
    pub models: &'a Models,
    pub prompter: &'a Prompter,
    /// The attempt's rounds so far.
    pub history: &'a [Receipt],
}

/// What a round sends.
struct Draft {
    messages: Vec<Message>,
    sections: Vec<PromptSection>,
}

impl Solver for Chat<'_> {
    fn propose(&self, key: &RoundKey, work: &Work) -> Result<Proposal, Refused> {
        let Draft { mut messages, sections } = self.draft(&key.arm)?;
        // A saved reply was paid for, and is never asked for again.
        let saved: Option<Reply> = self.folder().read_json(&paths::reply(key))?;
        if saved.is_none() {
            self.hold(key, &messages, work)?;
        }

        let (request, action) = self.step_request(key)?.unzip();
        let is_edited = edit_prompt(&mut messages, action.as_ref());
        let reply = match (saved, action) {
            (Some(reply), _) => reply,
            (None, Some(StepAction::Patch(text))) => self.take_as_reply(key, &messages, text)?,
            (None, _) => self.call(key, messages, work)?,
        };
        Ok(Proposal {
            bytes: reply.text.clone().into_bytes(),
            origin: if is_edited { Origin::Edited } else { reply.origin },
            prompt: self.ledger(key, sections, is_edited)?,
            cost_usd: self.models.caller.cost(&key.arm, &reply),
            outcomes: if key.attempt == 1 { Freshness::Cached } else { Freshness::Fresh },
            request,
            reply,
        })
    }
}

impl Chat<'_> {
    fn folder(&self) -> &Folder {
        self.context.folder()
    }

    /// The conversation so far, as it was really sent, then the last reply and what came of it.
    fn draft(&self, arm: &str) -> Result<Draft> {
        let first = self.prompter.first(arm)?;
        let Some(last) = self.history.last().filter(|_| self.context.settings().has_feedback(arm)) else {
            return Ok(Draft { messages: vec![Message::user(first.text)], sections: first.sections });
        };

        let path = paths::reply(&last.key());
        let reply: Reply = self.folder().read_json(&path)?.with_context(|| format!("{path} is missing"))?;
        let mut messages = self.sent(&last.key())?;
        messages.push(as_earlier_answer(&reply));
        let bytes = messages[1..].iter().map(|message| message.content.len()).sum();
        let earlier =
            PromptSection { name: "earlier_rounds".into(), source: "this trial".into(), bytes, oracle: false };

        let follow_up = self.prompter.follow_up(arm, self.history)?;
        messages.push(Message::user(follow_up.text));
        Ok(Draft { messages, sections: [first.sections, vec![earlier], follow_up.sections].concat() })
    }

    fn sent(&self, key: &RoundKey) -> Result<Vec<Message>> {
        let path = paths::prompt(key);
        let messages: Option<Vec<Message>> = self.folder().read_json(&path)?;
        messages.filter(|messages| !messages.is_empty()).with_context(|| format!("{path} is missing"))
    }

    /// In step mode, waits for the user's word, and then for the end of a pause.
    fn hold(&self, key: &RoundKey, messages: &[Message], work: &Work) -> Result<(), Refused> {
        let folder = self.folder();
        if !folder.is_stepping() {
            return Ok(());
        }
        folder.write_json(&paths::prompt(key), &messages)?;
        work.set_stage(Stage::Step {
            draft: messages.last().map(|message| message.content.clone()).unwrap_or_default(),
        });
        loop {
            process::check_stop()?;
            if let Some(reason) = self.models.own_pause.get() {
                return Err(Refused::Pause(reason.clone()));
            }
            let is_held = folder.is_stepping() && self.step_request(key)?.is_none();
            if !is_held && folder.pause()?.is_none() {
                work.set_stage(Stage::Calling);
                return Ok(());
            }
            thread::sleep(POLL);
        }
    }

    fn step_request(&self, wanted: &RoundKey) -> Result<Option<(String, StepAction)>> {
        Ok(self.folder().requests()?.into_iter().find_map(|(name, request)| match request {
            Request::Step { key, action } if key == *wanted => Some((name, action)),
            _ => None,
        }))
    }

    fn take_as_reply(&self, key: &RoundKey, messages: &[Message], text: String) -> Result<Reply> {
        let reply = Reply::written(text, Origin::Edited);
        self.folder().write_json(&paths::prompt(key), &messages)?;
        self.folder().write_json(&paths::reply(key), &reply)?;
        Ok(reply)
    }

    fn call(&self, key: &RoundKey, messages: Vec<Message>, work: &Work) -> Result<Reply, Refused> {
        let mut show = |progress| match progress {
            Progress::Text(text) => work.stream(&text),
            Progress::Waiting(reason) => work.wait_for(&reason),
            Progress::Backoff { until, reason } => {
                (self.context.tell)(Notice::Backoff { key, until, reason: &reason });
                work.set_stage(Stage::Backoff { until, reason });
            }
        };
        self.models.runtime.block_on(async {
            tokio::select! {
                reply = self.models.caller.call(key, messages, &mut show) => reply,
                stopped = until_stopped() => Err(stopped.into()),
            }
        })
    }

    fn ledger(&self, key: &RoundKey, mut sections: Vec<PromptSection>, is_edited: bool) -> Result<PromptLedger> {
        let sent = self.sent(key)?;
        if is_edited {
            let bytes = sent.last().map_or(0, |message| message.content.len());
            sections.push(PromptSection {
                name: "edited".into(),
                source: "the user's editor".into(),
                bytes,
                oracle: false,
            });
        }
        let earlier_rounds = if self.context.settings().has_feedback(&key.arm) { key.round - 1 } else { 0 };
        let (fix_in_prompt, fix_ochiai_rank) = self.prompter.audit(&key.arm);
        let dropped_rounds = earlier_rounds.saturating_sub(sent.len() as u32 / 2);
        Ok(PromptLedger { sections, dropped_rounds, fix_in_prompt, fix_ochiai_rank })
    }
}

/// Puts the user's text in place of the last message. Returns whether that changed it.
fn edit_prompt(messages: &mut [Message], action: Option<&StepAction>) -> bool {
    match (action, messages.last_mut()) {
        (Some(StepAction::Prompt(edited)), Some(last)) => {
            std::mem::replace(&mut last.content, edited.clone()) != *edited
        }
        _ => false,
    }
}

async fn until_stopped() -> anyhow::Error {
    loop {
        if let Err(stopped) = process::check_stop() {
            return stopped;
        }
        tokio::time::sleep(POLL).await;
    }
}
