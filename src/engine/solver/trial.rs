//! The solver of a trial. It writes each round's opening, and hands that to the arm's chat, tools or agent.

use anyhow::{Context, Result};

use super::models::Models;
use super::proposal::{Offer, PromptLedger, Proposal, Solver};
use super::turn::Turn;
use super::{external, with_tools};
use crate::config::SolverKind;
use crate::engine::calls::{Conversation, Refused, as_earlier_answer};
use crate::engine::context::EngineContext;
use crate::engine::heartbeat::Work;
use crate::engine::prepare::PreparedBug;
use crate::engine::prompter::Prompter;
use crate::ladder::Freshness;
use crate::provider::Usage;
use crate::record::{Message, Origin, PromptSection, Receipt, Reply, RoundKey};
use crate::store::paths;

pub struct Trial<'a> {
    pub context: &'a EngineContext<'a>,
    pub models: &'a Models,
    pub bug: &'a PreparedBug,
    pub prompter: &'a Prompter,
    /// The attempt's rounds so far.
    pub history: &'a [Receipt],
}

/// What a round opens with.
struct Draft {
    messages: Vec<Message>,
    sections: Vec<PromptSection>,
}

impl Solver for Trial<'_> {
    fn propose(&self, key: &RoundKey, work: &Work) -> Result<Proposal, Refused> {
        let disguise = self.prompter.disguise(&key.arm)?;
        let turn = Turn { context: self.context, models: self.models, bug: self.bug, disguise, key, work };
        let Draft { mut messages, sections } = self.draft(&turn)?;
        // A saved reply was paid for, and is never asked for again.
        let saved: Option<Reply> = turn.folder().read_json(&paths::reply(key))?;
        let kind = self.context.settings().solver_of(&key.arm);
        let has_steps = kind == SolverKind::Tools && !turn.folder().trajectory(key)?.0.is_empty();
        if saved.is_none() && !has_steps && turn.folder().is_stepping() {
            turn.folder().write_json(&paths::prompt(key), &messages)?;
            turn.hold(messages.last().map(|message| message.content.clone()).unwrap_or_default(), |_| true)?;
        }

        let is_edited = edit_prompt(&mut messages, turn.users_prompt()?);
        let reply = saved.map_or_else(|| solve(&turn, kind, messages), Ok)?;
        Ok(Proposal {
            offer: offer(&turn, &reply)?,
            origin: if is_edited { Origin::Edited } else { reply.origin },
            prompt: self.ledger(&turn, sections, is_edited)?,
            cost_usd: match kind {
                SolverKind::External => external::cost(&turn, &Usage::of(&reply)),
                SolverKind::Chat | SolverKind::Tools => self.models.caller.cost(&key.arm, &reply),
            },
            outcomes: if key.attempt == 1 { Freshness::Cached } else { Freshness::Fresh },
            requests: turn.step_requests()?.into_iter().map(|(name, _)| name).collect(),
            reply,
        })
    }
}

impl Trial<'_> {
    /// The conversation so far, as it was really sent, then the last reply and what came of it. Of an agent's earlier
    /// round it holds the patch, and not the steps.
    fn draft(&self, turn: &Turn) -> Result<Draft> {
        let arm = &turn.key.arm;
        let first = self.prompter.first(arm)?;
        let Some(last) = self.history.last().filter(|_| self.context.settings().has_feedback(arm)) else {
            return Ok(Draft { messages: vec![Message::user(first.text)], sections: first.sections });
        };

        let path = paths::reply(&last.key());
        let mut reply: Reply = turn.folder().read_json(&path)?.with_context(|| format!("{path} is missing"))?;
        if reply.origin == Origin::Edited {
            reply.text = turn.disguise.swap(&reply.text);
        }
        let mut messages = turn.sent(&last.key())?;
        messages.push(as_earlier_answer(&reply));
        let bytes = messages[1..].iter().map(|message| message.content.len()).sum();
        let earlier =
            PromptSection { name: "earlier_rounds".into(), source: "this trial".into(), bytes, oracle: false };

        let follow_up = self.prompter.follow_up(arm, self.history)?;
        messages.push(Message::user(follow_up.text));
        Ok(Draft { messages, sections: [first.sections, vec![earlier], follow_up.sections].concat() })
    }

    fn ledger(&self, turn: &Turn, mut sections: Vec<PromptSection>, is_edited: bool) -> Result<PromptLedger> {
        let key = turn.key;
        let sent = turn.sent(key)?;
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
        let is_disguised = self.context.settings().is_disguised(&key.arm);
        let conversation = turn.conversation(sent)?;
        Ok(PromptLedger { sections, dropped_rounds, fix_in_prompt, fix_ochiai_rank, is_disguised, conversation })
    }
}

/// The reply is in the folder once this returns.
fn solve(turn: &Turn, kind: SolverKind, opening: Vec<Message>) -> Result<Reply, Refused> {
    let reply = match (turn.users_patch()?, kind) {
        (Some(text), _) => {
            turn.folder().write_json(&paths::prompt(turn.key), &opening)?;
            Reply::written(text, Origin::Edited)
        }
        (None, SolverKind::Chat) => return turn.call(Conversation::new(opening)),
        (None, SolverKind::Tools) => with_tools::solve(turn, opening)?,
        (None, SolverKind::External) => external::solve(turn, &opening)?,
    };
    turn.folder().write_json(&paths::reply(turn.key), &reply)?;
    Ok(reply)
}

fn offer(turn: &Turn, reply: &Reply) -> Result<Offer> {
    match &reply.agent {
        // A person writes a patch under the real names.
        None if reply.origin == Origin::Edited => Ok(Offer::Text(reply.text.clone().into_bytes())),
        None => Ok(Offer::Text(turn.disguise.swap(&reply.text).into_bytes())),
        Some(run) if run.external.is_some() => external::offer(turn),
        Some(run) => with_tools::offer(turn, reply, run.ending),
    }
}

/// Puts the user's text in place of the last message. Returns whether that changed it.
fn edit_prompt(messages: &mut [Message], edited: Option<String>) -> bool {
    match (edited, messages.last_mut()) {
        (Some(edited), Some(last)) => std::mem::replace(&mut last.content, edited.clone()) != edited,
        _ => false,
    }
}
