//! `report`: the tables of an experiment.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::report::{Format, Report};
use crate::store::Folder;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck report my-run
  patchdeck report my-run --format html > report.html
  patchdeck report my-run --format latex --table pairs > pairs.tex")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    #[arg(long, value_enum, default_value = "md")]
    format: Format,
    /// Print one table alone: arms, projects, shares, pairs, only_one, rounds, tokens, dollars,
    /// pass_at_k, losses, fault, agreement, apart, halts or bugs
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
}

impl clap::ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.as_str().into())
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let report = Report::build(&Folder::open(&args.dir)?)?;
    io::stdout().write_all(report.render(args.format, args.table.as_deref())?.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
