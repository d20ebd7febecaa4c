//! Makes a model, and asks it.

use std::path::Path;

use crate::config::ModelSettings;
use crate::llm::loopback::{ModelServer, Response};
use crate::llm::{Model, Progress};
use crate::provider::Fault;
use crate::record::{BugId, Message, Reply, RoundKey};

/// The value of the variable `TEST_KEY`, the only one that these models can read.
pub const KEY: &str = "sk-0123456789abcdefghijklmnop";

pub fn settings(text: &str) -> ModelSettings {
    crate::config::parse(text).unwrap().model.unwrap()
}

pub fn model_from(text: &str) -> anyhow::Result<Model> {
    Model::with_environment(&settings(text), Path::new("."), &|name| (name == "TEST_KEY").then(|| KEY.into()))
}

pub fn model(server: &ModelServer, provider: &str, more: &str) -> Model {
    model_from(&format!("{}api_key_env = 'TEST_KEY'\n{more}", server.settings(provider))).unwrap()
}

pub fn round(arm: &str, sample: u32, attempt: u32, round: u32) -> RoundKey {
    RoundKey { bug_id: BugId::new("Lang-1"), arm: arm.into(), sample, attempt, round }
}

/// The outcome, and each piece that was shown on the way.
pub async fn ask_with(model: &Model, prompt: &str) -> (Result<Reply, Fault>, Vec<String>) {
    let mut shown = Vec::new();
    let mut show = |progress| {
        if let Progress::Text(text) = progress {
            shown.push(text);
        }
    };
    let outcome = model.ask(&round("vanilla", 1, 1, 1), &[Message::user(prompt)], &[], &mut show).await;
    (outcome, shown)
}

pub async fn ask(model: &Model) -> Result<Reply, Fault> {
    ask_with(model, "fix it").await.0
}

/// What a model makes of this one response.
pub async fn outcome_of(response: Response, provider: &str, more: &str) -> Result<Reply, Fault> {
    ask(&model(&ModelServer::sequence([response]), provider, more)).await
}
