//! What proposes a round's patch: a chat with a model, a model with tools, an external agent, or a given file.

mod external;
mod given;
mod models;
mod proposal;
mod step_mode;
mod trial;
mod turn;
mod with_tools;

pub use given::Given;
pub use models::{Models, resolve_agents};
pub use proposal::{Offer, Proposal, Solver};
pub use trial::Trial;
