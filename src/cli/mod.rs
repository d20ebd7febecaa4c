//! The command line: one file per command. Only this layer prints, exits and starts engines.

mod benchmarks;
mod bug_sets;
mod clean;
mod completions;
mod controls;
mod debug;
mod demo;
mod doctor;
mod doctor_model;
mod engine_options;
mod export;
mod help;
mod import;
mod init;
mod launch;
mod mark;
mod mine;
mod new_experiment;
mod progress;
mod prompt;
mod refute;
mod report;
mod retry;
mod review;
mod run;
mod selector;
mod show;
mod status;
mod submit;
mod switches;
mod try_patches;
mod verify;
mod watch;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::config::UsageError;

/// A terminal cockpit for experiments in repairing Java bugs with language models.
#[derive(Parser)]
#[command(name = "patchdeck", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Open the cockpit
    Watch(watch::Args),
    /// Open the cockpit at the review queue
    Review(review::Args),
    /// Write the bundled experiment and run it; it needs no key and no Defects4J
    Demo(demo::Args),
    /// Check out each bug and run its controls
    Controls(controls::Args),
    /// Run hand-written patches up the ladder
    Try(try_patches::Args),
    /// Print an arm's first prompt, and call no model
    Prompt(prompt::Args),
    /// Start a run, or go on with it
    Run(run::Args),
    /// Start no new round until `resume`
    Pause(switches::Args),
    /// Lift a pause
    Resume(switches::Args),
    /// End the folder's engines; `run` goes on from there
    Stop(switches::Args),
    /// Resume halted trials, or run finished ones again
    Retry(retry::Args),
    /// Run as a Slurm job array
    Submit(submit::Args),
    /// Validate other tools' patches, and queue the plausible ones for review
    Import(import::Args),
    /// Empty the cache
    Clean(clean::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Write a commented experiment
    Init(init::Args),
    /// Write an experiment of the bugs that a git history has fixed
    Mine(mine::Args),
    /// Check Java, Defects4J, the locale and the model, and say how to fix each
    Doctor(doctor::Args),
    /// Print how far a run has come
    Status(status::Args),
    /// Print a bug's rounds, one round in full, or a bug's spectrum
    Show(show::Args),
    /// Look for tests that the developer's fix passes and plausible patches fail
    Refute(refute::Args),
    /// Give a verdict on a plausible patch
    Mark(mark::Args),
    /// Print the tables: Markdown, CSV, LaTeX, JSON or HTML
    Report(report::Args),
    /// Check every hash and file of an experiment, and if asked run its patches again
    Verify(verify::Args),
    /// Write a replication package, with no secret and no local path
    Export(export::Args),
    /// Run one stage of a round on its own
    Debug(debug::Args),
}

/// Exit 0: the job was done. 1: it could not be done, or not all of it. 2: wrong usage or settings.
pub fn main() -> ExitCode {
    let cli = Cli::from_arg_matches(&help::grouped(Cli::command()).get_matches()).unwrap_or_else(|error| error.exit());
    dispatch(cli.command).unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::FAILURE;
        }
        eprintln!("error: {}", crate::text::neutralise(&format!("{error:#}")));
        ExitCode::from(if error.downcast_ref::<UsageError>().is_some() { 2 } else { 1 })
    })
}

fn dispatch(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Watch(args) => watch::run(args),
        Command::Review(args) => review::run(args),
        Command::Demo(args) => demo::run(args),
        Command::Controls(args) => controls::run(args),
        Command::Try(args) => try_patches::run(args),
        Command::Prompt(args) => prompt::run(args),
        Command::Run(args) => run::run(args),
        Command::Pause(args) => switches::pause(args),
        Command::Resume(args) => switches::resume(args),
        Command::Stop(args) => switches::stop(args),
        Command::Retry(args) => retry::run(args),
        Command::Submit(args) => submit::run(args),
        Command::Import(args) => import::run(args),
        Command::Clean(args) => clean::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Init(args) => init::run(args),
        Command::Mine(args) => mine::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Status(args) => status::run(args),
        Command::Show(args) => show::run(args),
        Command::Refute(args) => refute::run(args),
        Command::Mark(args) => mark::run(args),
        Command::Report(args) => report::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Export(args) => export::run(args),
        Command::Debug(args) => debug::run(args),
    }
}
