//! Step mode: a round waits for the user's word before its call, and an agent with tools before each step.

use std::thread;

use anyhow::Result;

use super::models::POLL;
use super::turn::Turn;
use crate::engine::calls::Refused;
use crate::process;
use crate::record::{Request, Stage, StepAction};

impl Turn<'_> {
    /// In step mode, shows `draft` and waits for a request that `lets_go`, and then for the end of a pause.
    pub fn hold(&self, draft: String, lets_go: fn(&StepAction) -> bool) -> Result<(), Refused> {
        let folder = self.folder();
        if !folder.is_stepping() {
            return Ok(());
        }
        self.work.set_stage(Stage::Step { draft });
        loop {
            process::check_stop()?;
            if let Some(reason) = self.models.own_pause.get() {
                return Err(Refused::Pause(reason.clone()));
            }
            let is_held = folder.is_stepping() && !self.step_requests()?.iter().any(|(_, action)| lets_go(action));
            if !is_held && folder.pause()?.is_none() {
                self.work.set_stage(Stage::Calling);
                return Ok(());
            }
            thread::sleep(POLL);
        }
    }

    /// Those for this round, oldest first, each with its name.
    pub fn step_requests(&self) -> Result<Vec<(String, StepAction)>> {
        let own = |(name, request)| match request {
            Request::Step { key, action } if key == *self.key => Some((name, action)),
            _ => None,
        };
        Ok(self.folder().requests()?.into_iter().filter_map(own).collect())
    }

    /// A word to go on is good for one step.
    pub fn use_up_sends(&self) -> Result<()> {
        let mut sends = self.step_requests()?.into_iter().filter(|(_, action)| *action == StepAction::Send);
        sends.try_for_each(|(name, _)| self.folder().remove_request(&name))
    }

    /// The patch that the user has written for this round, in place of the model.
    pub fn users_patch(&self) -> Result<Option<String>> {
        let patch = |(_, action)| if let StepAction::Patch(text) = action { Some(text) } else { None };
        Ok(self.step_requests()?.into_iter().find_map(patch))
    }

    pub fn users_prompt(&self) -> Result<Option<String>> {
        let prompt = |(_, action)| if let StepAction::Prompt(text) = action { Some(text) } else { None };
        Ok(self.step_requests()?.into_iter().find_map(prompt))
    }
}
