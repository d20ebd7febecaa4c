//! Models: one try at a call to any provider, and the rule for trying again.

mod answer;
mod anthropic;
mod command;
mod fault;
mod frames;
mod http;
mod ollama;
mod openai;
mod replay;
mod responses;
mod secrets;

pub use fault::{Bill, Fault, FaultKind};

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use crate::config::{ModelSettings, Provider};
use crate::record::{Message, Reply, RoundKey};
use answer::Answer;
use secrets::Secrets;

/// What a call has to show while it runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// More of the reply, or of the reasoning before it.
    Text(String),
    /// The call has not been sent yet. This says what it waits for.
    Waiting(String),
    /// The call waits before its next try. The text so far is void.
    Backoff { until: Timestamp, reason: String },
}

pub type OnProgress<'a> = &'a mut (dyn FnMut(Progress) + Send);

pub struct Model {
    settings: ModelSettings,
    secrets: Secrets,
    source: Source,
}

enum Source {
    Server(http::Server),
    Command(command::Program),
    Replay(replay::Replies),
}

impl Model {
    /// Fails where a key, a program or a folder that the settings name is missing.
    pub fn new(settings: &ModelSettings, dir: &Path) -> Result<Self> {
        Self::with_key(settings, dir, secrets::key(settings)?)
    }

    fn with_key(settings: &ModelSettings, dir: &Path, key: Option<String>) -> Result<Self> {
        let server = |api| http::Server::new(api, settings, key.as_deref()).map(Source::Server);
        let source = match settings.provider {
            Provider::Openai => server(&openai::Chat)?,
            Provider::OpenaiResponses => server(&responses::Responses)?,
            Provider::Anthropic => server(&anthropic::Messages)?,
            Provider::Ollama => server(&ollama::Ollama)?,
            Provider::Command => Source::Command(command::Program::find(settings, dir)?),
            Provider::Replay => Source::Replay(replay::Replies::find(settings, dir)?),
        };
        Ok(Self { settings: settings.clone(), secrets: Secrets::new(key), source })
    }

    pub fn settings(&self) -> &ModelSettings {
        &self.settings
    }

    /// One try. Dropping the future cancels it.
    pub async fn ask(&self, key: &RoundKey, messages: &[Message], progress: OnProgress<'_>) -> Result<Reply, Fault> {
        let started = Instant::now();
        let seed = self.settings.seed.map(|seed| derive_seed(seed, key));
        let mut answer = Answer::new(&self.settings, seed, &self.secrets, progress);
        let limit = Duration::from_secs_f64(self.settings.timeout.unwrap_or(1800.0));
        // A queue that sends keep-alives never trips the idle timeout, so the whole try has one too.
        let ended = match &self.source {
            Source::Server(server) => tokio::time::timeout(limit, server.ask(messages, &mut answer)).await,
            Source::Command(program) => tokio::time::timeout(limit, program.ask(messages, &mut answer)).await,
            Source::Replay(replies) => return replies.read(key, messages).inspect(|reply| answer.show(&reply.text)),
        };
        let late = || Fault::lost(format!("no whole reply within the `timeout` of {} s", limit.as_secs_f64()));
        answer.conclude(ended.unwrap_or_else(|_| Err(late())), started.elapsed())
    }

    /// How long to wait after `failures` passing faults in a row; `None` when it is time to give up.
    pub fn backoff(&self, failures: u32, retry_after: Option<Duration>) -> Option<Duration> {
        let retries = self.settings.retries.unwrap_or(if self.settings.provider == Provider::Command { 2 } else { 8 });
        let doubled = f64::from(1 << failures.saturating_sub(1).min(6));
        // The jitter keeps trials that failed together from coming back together.
        let own = || Duration::from_secs_f64(doubled * (0.75 + fastrand::f64() / 4.0));
        (failures <= retries).then(|| retry_after.unwrap_or_else(own))
    }
}

/// The same for every arm, so that arms differ in their guidance alone. 31 bits suit every server.
fn derive_seed(seed: u64, key: &RoundKey) -> u64 {
    let hash = crate::text::sha256(format!("{seed}/{}/{}/{}", key.sample, key.attempt, key.round));
    hash.chars().take(8).filter_map(|digit| digit.to_digit(16)).fold(0, |sum, digit| sum * 16 + u64::from(digit)) >> 1
}

#[cfg(test)]
#[path = "../../tests/it/support/model.rs"]
pub mod loopback;
#[cfg(test)]
mod tests;
