//! What each provider's requests, replies and errors look like. Nothing here does I/O.
//!
//! A new provider is a file that implements [`Api`], and its lines in this one.

mod answer;
mod anthropic;
mod api;
mod calls;
mod fault;
mod ollama;
mod openai;
mod rejection;
mod responses;
mod usage;

pub use answer::{Answer, MAX_REPLY_MIB};
pub use api::{Api, Profile, Request};
pub use fault::{Charge, Fault, FaultKind};
pub use rejection::Rejection;
pub use usage::Usage;

crate::record::words! {
    Provider {
        Openai = "openai",
        OpenaiResponses = "openai_responses",
        Anthropic = "anthropic",
        Ollama = "ollama",
        Command = "command",
        Replay = "replay",
    }
}

impl Provider {
    /// `None` for the providers that are no server.
    pub fn api(self) -> Option<&'static dyn Api> {
        match self {
            Self::Openai => Some(&openai::ChatCompletions),
            Self::OpenaiResponses => Some(&responses::Responses),
            Self::Anthropic => Some(&anthropic::Messages),
            Self::Ollama => Some(&ollama::Ollama),
            Self::Command | Self::Replay => None,
        }
    }

    pub fn profile(self) -> Profile {
        self.api().map_or(Profile::LOCAL, Api::profile)
    }
}
