//! A project that Defects4J builds and tests.

mod ant_build;
mod ant_log;
mod commands;
mod results;
mod survey;

pub use commands::Defects4jBuild;
