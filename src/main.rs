//! patchdeck: a terminal cockpit for experiments in repairing Java bugs with language models.
//!
//! `docs/architecture.md` describes the layers; `tests/it/layers.rs` enforces them.

mod agent;
mod board;
mod cli;
mod config;
mod context;
mod disguise;
mod engine;
mod failure;
mod guidance;
mod java;
mod jvm;
mod ladder;
mod llm;
mod patch;
mod process;
mod prompt;
mod provider;
mod record;
mod refute;
mod report;
mod review;
mod stats;
mod store;
mod subject;
mod text;
mod tui;
mod workspace;

fn main() -> std::process::ExitCode {
    cli::main()
}
