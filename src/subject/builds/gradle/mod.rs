//! Gradle. An init script has it tell of its build and its tests.

mod commands;
mod records;

pub use commands::Gradle;
