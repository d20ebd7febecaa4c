//! `debug`: single stages of a round, on their own.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::config::UsageError;
use crate::failure;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    stage: Stage,
}

#[derive(clap::Subcommand)]
enum Stage {
    /// Print the failure summary of a failing_tests file
    #[command(after_help = "Example:\n  patchdeck debug summarize lang-1/failing_tests")]
    Summarize {
        /// As `defects4j test` writes it: `--- Class::method` lines, each followed by a stack trace
        file: PathBuf,
    },
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.stage {
        Stage::Summarize { file } => summarize(&file),
    }
}

fn summarize(file: &Path) -> Result<ExitCode> {
    let bytes = std::fs::read(file).map_err(|error| UsageError(format!("cannot read {}: {error}", file.display())))?;
    let text = crate::text::decode(&bytes);
    let failures = failure::parse_failing_tests(&text);
    if text.trim().is_empty() {
        writeln!(io::stdout(), "No test fails.")?;
    } else if failures.is_empty() {
        bail!(UsageError(format!(
            "{} is not a failing_tests file: it has no `--- Class::method` line",
            file.display()
        )));
    } else {
        writeln!(io::stdout(), "{}", failure::summarize_without_sources(failures))?;
    }
    Ok(ExitCode::SUCCESS)
}
