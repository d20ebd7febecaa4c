//! Replies from files: written by hand, or saved by an earlier experiment.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::script;
use crate::config::{ModelSettings, UsageError, decode_text};
use crate::provider::{Fault, FaultKind, MAX_REPLY_MIB};
use crate::record::{Call, Message, Origin, Reply, RoundKey, Trajectory};
use crate::store::{paths, read_json};

pub struct Replies {
    root: PathBuf,
    is_experiment: bool,
}

impl Replies {
    pub fn find(settings: &ModelSettings, dir: &Path) -> Result<Self> {
        let root = dir.join(settings.replies.clone().unwrap_or_default());
        if !root.is_dir() {
            bail!(UsageError(format!("`replies` names {}, which is not a folder", root.display())));
        }
        Ok(Self { is_experiment: root.join(paths::PLAN).is_file() && root.join(paths::PROMPTS).is_dir(), root })
    }

    pub fn read(&self, key: &RoundKey, messages: &[Message], has_tools: bool) -> Result<Reply, Fault> {
        // Only the steps of this round hold calls.
        let step = has_tools.then(|| messages.iter().filter(|message| !message.calls.is_empty()).count());
        let reply = if self.is_experiment { self.saved(key, messages, step) } else { self.scripted(key, step) };
        reply.map_err(|error| {
            let message = format!("{error:#}").replace(&*self.root.to_string_lossy(), "<replies>");
            Fault::new(FaultKind::Failed, message)
        })
    }

    /// `step` counts the round's earlier replies, where it has tools.
    fn saved(&self, key: &RoundKey, messages: &[Message], step: Option<usize>) -> Result<Reply> {
        let trajectory: Trajectory = read_json(&self.root.join(paths::trajectory(key)))?.unwrap_or_default();
        let reply = match step.filter(|_| !trajectory.0.is_empty()) {
            Some(step) => trajectory.replies().nth(step).cloned(),
            None => read_json(&self.root.join(paths::reply(key)))?,
        };
        let reply: Reply = reply.with_context(|| format!("the earlier experiment has no reply for {key}"))?;

        let opening: Option<Vec<Message>> = read_json(&self.root.join(paths::prompt(key)))?;
        let is_same = |opening: Vec<Message>| {
            let steps = trajectory.messages().take(messages.len().saturating_sub(opening.len()));
            opening.into_iter().chain(steps).eq(messages.iter().cloned())
        };
        let call =
            Call { provider: "replay".into(), same_prompt: opening.map(is_same), ..reply.call.unwrap_or_default() };
        Ok(Reply { origin: Origin::Replay, millis: 0, call: Some(call), agent: None, ..reply })
    }

    fn scripted(&self, key: &RoundKey, step: Option<usize>) -> Result<Reply> {
        let RoundKey { bug_id, arm, round, .. } = key;
        let ending = if step.is_some() { "toml" } else { "md" };
        let names = [format!("{bug_id}/{arm}/{round}.{ending}"), format!("{bug_id}/{round}.{ending}")];
        let name = (names.iter().find(|name| self.root.join(name).is_file()))
            .with_context(|| format!("no scripted reply: write {} in `replies`", names.join(" or ")))?;
        let text = self.text_of(name)?;
        match step {
            Some(step) => script::reply(&text, step).with_context(|| format!("the script {name}")),
            None => Ok(Reply::written(text, Origin::Scripted).with_thoughts_apart()),
        }
    }

    fn text_of(&self, name: &str) -> Result<String> {
        let mut bytes = Vec::new();
        File::open(self.root.join(name))
            .and_then(|file| file.take((MAX_REPLY_MIB << 20) as u64 + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read the scripted reply {name}"))?;
        ensure!(
            bytes.len() <= MAX_REPLY_MIB << 20,
            "the scripted reply {name} is larger than the limit of {MAX_REPLY_MIB} MiB"
        );
        decode_text(&bytes).with_context(|| format!("the scripted reply {name} is not text"))
    }
}
