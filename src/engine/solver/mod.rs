//! What proposes a round's patch: a chat with a model, or a given file.

mod chat;
mod given;
mod proposal;

pub use chat::{Chat, Models};
pub use given::Given;
pub use proposal::{Proposal, Solver};
