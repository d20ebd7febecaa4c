//! A project that Defects4J builds and tests.

mod ant_log;
mod commands;
mod results;

pub use commands::Defects4jBuild;
