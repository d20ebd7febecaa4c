//! What settings must satisfy beyond their types.

mod agents;
mod model;
mod problems;
mod settings;
mod subject;

pub use problems::Problem;
pub use settings::problems;
