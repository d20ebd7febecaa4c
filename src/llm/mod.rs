//! Models: one try at a call to any provider, and the rule for trying again.

mod command;
mod concessions;
mod decoder;
mod events;
mod http;
mod http_faults;
mod model;
mod progress;
mod reception;
mod replay;
mod script;
mod secrets;

pub use model::Model;
pub use progress::{OnProgress, Progress};

#[cfg(test)]
#[path = "../../tests/it/support/model.rs"]
pub mod loopback;
#[cfg(test)]
mod tests;
