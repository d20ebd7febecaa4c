//! An experiment folder in which callers make calls.

use std::collections::BTreeMap;
use std::sync::Arc;

use tempfile::TempDir;

use crate::config::Plan;
use crate::engine::calls::Conversation;
use crate::engine::calls::{Caller, Refused};
use crate::record::{BugId, EventKind, Message, Reply, RoundKey};
use crate::store::{EventLog, EventReader, Folder, paths};

pub struct Bench {
    _dir: TempDir,
    pub folder: Folder,
    pub plan: Plan,
}

impl Bench {
    /// `arms` defaults to `vanilla` alone.
    pub fn new(settings: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let arms = if settings.starts_with("arms") { "" } else { "arms = ['vanilla']\n" };
        std::fs::write(dir.path().join(paths::SETTINGS), format!("{arms}{settings}")).unwrap();
        let settings = crate::config::load(dir.path()).unwrap();
        let plan = Plan { format: 1, settings, templates: BTreeMap::new(), bugs: vec![BugId::new("Lang-1")] };
        Self { folder: Folder::open(dir.path()).unwrap(), _dir: dir, plan }
    }

    pub fn engine(&self, name: &str) -> Caller {
        Caller::new(&self.plan, &self.folder, Arc::new(EventLog::new(&self.folder, name))).unwrap()
    }

    /// The tokens and dollars of each settled try.
    pub fn spent(&self) -> Vec<(u64, f64)> {
        let events = EventReader::default().read_new(&self.folder).unwrap();
        let spent = events.into_iter().filter_map(|event| match event.kind {
            EventKind::Spent { tokens, dollars, .. } => Some((tokens, dollars)),
            _ => None,
        });
        spent.collect()
    }

    pub fn spent_tokens(&self) -> Vec<u64> {
        self.spent().into_iter().map(|(tokens, _)| tokens).collect()
    }
}

pub fn key(sample: u32, round: u32) -> RoundKey {
    RoundKey { bug_id: BugId::new("Lang-1"), arm: "vanilla".into(), sample, attempt: 1, round }
}

/// The messages are `1`, `2`, `3` and so on.
pub async fn call(caller: &Caller, sample: u32, round: u32) -> Result<Reply, Refused> {
    let message = |n: u32| if n % 2 == 1 { Message::user(n.to_string()) } else { Message::assistant(n.to_string()) };
    caller.call(&key(sample, round), Conversation::new((1..round * 2).map(message).collect()), &mut |_| {}).await
}
