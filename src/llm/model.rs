//! A model, wherever it runs.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use tokio::time::timeout;

use super::command::Program;
use super::http::Server;
use super::progress::{OnProgress, Progress};
use super::reception::Reception;
use super::replay::Replies;
use super::secrets::{Credentials, Secrets};
use crate::config::{ModelSettings, Provider};
use crate::provider::Fault;
use crate::record::{Message, Reply, RoundKey, ToolSpec};

pub struct Model {
    settings: ModelSettings,
    secrets: Secrets,
    source: Source,
}

enum Source {
    Server(Box<Server>),
    Command(Program),
    Replay(Replies),
}

impl Model {
    /// Fails where a key, a program or a folder that the settings name is missing.
    pub fn new(settings: &ModelSettings, dir: &Path) -> Result<Self> {
        Self::with_environment(settings, dir, &|name| std::env::var(name).ok())
    }

    pub(super) fn with_environment(
        settings: &ModelSettings,
        dir: &Path,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self> {
        let credentials = Credentials::read(settings, variable)?;
        let source = match settings.provider.api() {
            Some(api) => Source::Server(Box::new(Server::new(api, settings, &credentials)?)),
            None if settings.provider == Provider::Replay => Source::Replay(Replies::find(settings, dir)?),
            None => Source::Command(Program::find(settings, dir)?),
        };
        Ok(Self { settings: settings.clone(), secrets: Secrets::new(&credentials), source })
    }

    pub fn settings(&self) -> &ModelSettings {
        &self.settings
    }

    /// One try. Dropping the future cancels it.
    pub async fn ask(
        &self,
        key: &RoundKey,
        messages: &[Message],
        tools: &[ToolSpec],
        progress: OnProgress<'_>,
    ) -> Result<Reply, Fault> {
        progress(Progress::Text(String::new()));
        let seed = self.settings.seed.map(|seed| derive_seed(seed, key));
        let mut reception = Reception::new(&self.settings, &self.secrets, progress);

        // A queue that sends keep-alives never trips the idle timeout, so the whole try has one too.
        let limit = Duration::from_secs_f64(self.settings.timeout.unwrap_or(1800.0));
        let ended = match &self.source {
            Source::Server(server) => timeout(limit, server.ask(messages, tools, seed, &mut reception)).await,
            Source::Command(program) => timeout(limit, program.ask(messages, &mut reception)).await,
            Source::Replay(replies) => {
                return replies.read(key, messages, !tools.is_empty()).inspect(|reply| reception.show(&reply.text));
            }
        };
        let late = || Fault::interrupted(format!("no whole reply within the `timeout` of {} s", limit.as_secs_f64()));
        reception.conclude(ended.unwrap_or_else(|_| Err(late())), messages)
    }

    /// How long to wait after `failures` transient errors in a row; `None` when it is time to give up.
    pub fn backoff(&self, failures: u32, retry_after: Option<Duration>) -> Option<Duration> {
        let retries = self.settings.retries.unwrap_or(if self.settings.provider == Provider::Command { 2 } else { 8 });
        let doubled = f64::from(1 << failures.saturating_sub(1).min(6));
        // The jitter keeps trials that failed together from coming back together.
        let own = || Duration::from_secs_f64(doubled * (0.75 + fastrand::f64() / 4.0));
        (failures <= retries).then(|| retry_after.unwrap_or_else(own))
    }
}

/// The same for every arm, so that arms differ in their guidance alone. 31 bits suit every server.
pub(super) fn derive_seed(seed: u64, key: &RoundKey) -> u64 {
    let hash = crate::text::sha256(format!("{seed}/{}/{}/{}", key.sample, key.attempt, key.round));
    hash.chars().take(8).filter_map(|digit| digit.to_digit(16)).fold(0, |sum, digit| sum * 16 + u64::from(digit)) >> 1
}
