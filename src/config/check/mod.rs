//! What settings must satisfy beyond their types.

mod agents;
mod model;
mod problems;
mod settings;

pub use problems::Problem;
pub use settings::problems;
