//! One round of a trial while its patch is being found: what any of the three solvers may do in it.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::models::Models;
use crate::agent::find_tests;
use crate::config::ArmSettings;
use crate::disguise::Disguise;
use crate::engine::calls::{Conversation, Refused};
use crate::engine::context::EngineContext;
use crate::engine::heartbeat::Work;
use crate::engine::notice::Notice;
use crate::engine::prepare::PreparedBug;
use crate::llm::Progress;
use crate::patch::Patch;
use crate::record::{Message, Reply, Role, RoundKey, Runner, Stage, Step, TestId, ToolOutcome, Trajectory};
use crate::store::{Folder, paths};

pub struct Turn<'a> {
    pub context: &'a EngineContext<'a>,
    pub models: &'a Models,
    pub bug: &'a PreparedBug,
    /// It stands between the model and the project.
    pub disguise: &'a Arc<Disguise>,
    pub key: &'a RoundKey,
    pub work: &'a Work,
}

impl Turn<'_> {
    pub fn folder(&self) -> &Folder {
        self.context.folder()
    }

    pub fn arm(&self) -> ArmSettings {
        self.context.settings().arm.get(&self.key.arm).cloned().unwrap_or_default()
    }

    /// The opening of this or an earlier round, as it was really sent.
    pub fn sent(&self, key: &RoundKey) -> Result<Vec<Message>> {
        let path = paths::prompt(key);
        let messages: Option<Vec<Message>> = self.folder().read_json(&path)?;
        messages.filter(|messages| !messages.is_empty()).with_context(|| format!("{path} is missing"))
    }

    /// The `opening` and the steps after it, under the real names.
    pub fn conversation(&self, opening: Vec<Message>) -> Result<Vec<Message>> {
        let mut messages = opening;
        for step in self.folder().trajectory(self.key)?.tool_steps() {
            messages.push(Message { role: Role::Assistant, ..Message::user(&step.call.arguments) });
            messages.push(Message::user(&step.result));
        }
        messages.iter_mut().for_each(|message| message.content = self.disguise.swap(&message.content));
        Ok(messages)
    }

    pub fn call(&self, conversation: Conversation) -> Result<Reply, Refused> {
        self.work.set_stage(Stage::Calling);
        self.models.wait_for(self.models.caller.call(self.key, conversation, &mut |progress| self.show(progress)))
    }

    pub fn show(&self, progress: Progress) {
        match progress {
            Progress::Text(text) => self.work.stream(&text),
            Progress::Waiting(reason) => self.work.wait_for(&reason),
            Progress::Backoff { until, reason } => {
                (self.context.tell)(Notice::Backoff { key: self.key, until, reason: &reason });
                self.work.set_stage(Stage::Backoff { until, reason });
            }
        }
    }

    pub fn save_step(&self, trajectory: &mut Trajectory, step: Step) -> Result<()> {
        trajectory.0.push(step);
        self.folder().write_json(&paths::trajectory(self.key), trajectory)?;
        self.work.set_saved_steps(trajectory.0.len());
        Ok(())
    }

    /// An agent's test run, and what it is told of that. With no `names`, it runs the triggers.
    pub fn run_tests(&self, patch: &Patch, names: &[String]) -> Result<(ToolOutcome, String)> {
        let facts = &self.bug.checkout.facts;
        let of_suite = facts.project.test_classes.iter().map(String::as_str);
        let classes: BTreeSet<&str> = of_suite.chain(facts.triggers.iter().map(TestId::class)).collect();
        let targets = match find_tests(names, &classes) {
            Ok(targets) => targets,
            Err(why) => return Ok((ToolOutcome::Refused, why)),
        };
        let needs_methods = self.bug.record.runner == Runner::Plain && self.bug.record.versions.defects4j.is_some();
        if needs_methods && targets.iter().any(|target| target.methods.is_empty()) {
            return Ok((ToolOutcome::Refused, "This project runs single tests only. Write Class::method.".into()));
        }

        let mut lease = self.context.lease(self.bug.id(), self.work)?;
        let workspace = lease.workspace(&self.bug.checkout)?;
        self.work.set_stage(Stage::Running { what: "the agent's tests".into() });
        let tryout = self.bug.judge.try_out(workspace, patch, &targets)?;
        Ok((if tryout.has_passed { ToolOutcome::TestsPassed } else { ToolOutcome::TestsFailed }, tryout.report))
    }
}
