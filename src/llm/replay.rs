//! Replies from files: written by hand, or saved by an earlier experiment.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::config::{ModelSettings, UsageError, decode_text};
use crate::provider::{Fault, FaultKind, MAX_REPLY_MIB};
use crate::record::{Call, Message, Origin, Reply, RoundKey};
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

    pub fn read(&self, key: &RoundKey, messages: &[Message]) -> Result<Reply, Fault> {
        let reply = if self.is_experiment { self.saved(key, messages) } else { self.scripted(key) };
        reply.map_err(|error| {
            let message = format!("{error:#}").replace(&*self.root.to_string_lossy(), "<replies>");
            Fault::new(FaultKind::Failed, message)
        })
    }

    fn saved(&self, key: &RoundKey, messages: &[Message]) -> Result<Reply> {
        let reply: Reply = read_json(&self.root.join(paths::reply(key)))?
            .with_context(|| format!("the earlier experiment has no reply for {key}"))?;
        let sent: Option<Vec<Message>> = read_json(&self.root.join(paths::prompt(key)))?;
        let call = Call { same_prompt: sent.map(|sent| sent == messages), ..reply.call.unwrap_or_default() };
        Ok(Reply { origin: Origin::Replay, millis: 0, call: Some(Call { provider: "replay".into(), ..call }), ..reply })
    }

    fn scripted(&self, key: &RoundKey) -> Result<Reply> {
        let RoundKey { bug_id, arm, round, .. } = key;
        let names = [format!("{bug_id}/{arm}/{round}.md"), format!("{bug_id}/{round}.md")];
        let name = (names.iter().find(|name| self.root.join(name).is_file()))
            .with_context(|| format!("no scripted reply: write {} in `replies`", names.join(" or ")))?;
        let mut bytes = Vec::new();
        File::open(self.root.join(name))
            .and_then(|file| file.take((MAX_REPLY_MIB << 20) as u64 + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read the scripted reply {name}"))?;
        ensure!(
            bytes.len() <= MAX_REPLY_MIB << 20,
            "the scripted reply {name} is larger than the limit of {MAX_REPLY_MIB} MiB"
        );
        let text = decode_text(&bytes).with_context(|| format!("the scripted reply {name} is not text"))?;
        Ok(Reply::written(text, Origin::Scripted).with_thoughts_apart())
    }
}
