//! `patchdeck report`: the tables of one or more experiments.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::bug_sets;
use crate::config::Catalog;
use crate::record::BugId;
use crate::report::{Experiments, Format, Period, Report, Scope};
use crate::store::Folder;
use crate::subject::Subject;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck report my-run
  patchdeck report my-run --format html > report.html
  patchdeck report my-run --format latex --table summary > summary.tex
  patchdeck report my-run --bugs v1.2+single-function --pairs vanilla:ochiai
  patchdeck report big-model small-model")]
pub struct Args {
    /// The experiment folders
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "md")]
    format: Format,
    /// Print one table alone: summary, arms, projects, shares, pairs, overlap, only_one, rounds, tokens,
    /// dollars, test_runs, agents, cutoff, recalled, disguise, pass_at_k, losses, fault, flaky, excused, agreement,
    /// apart, halts or bugs
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Only these bugs, ranges, projects or sets: v1.2, v2.0, single-function, single-hunk, single-line, before-cutoff,
    /// after-cutoff. A comma is "or", and + is "and"
    #[arg(long)]
    bugs: Vec<String>,
    /// Test only these pairs of arms, so that Holm's correction covers them alone [default: every pair]
    #[arg(long, value_name = "ARM:ARM", value_delimiter = ',', value_parser = pair)]
    pairs: Vec<[String; 2]>,
}

impl clap::ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.as_str().into())
    }
}

fn pair(words: &str) -> Result<[String; 2], &'static str> {
    let (a, b) = words.split_once(':').ok_or("expected two arms with a colon between them, such as vanilla:ochiai")?;
    Ok([a, b].map(|arm| arm.trim().to_owned()))
}

pub fn run(args: Args) -> Result<ExitCode> {
    let folders = args.dirs.iter().map(|dir| Folder::open(dir)).collect::<Result<Vec<_>>>()?;
    let experiments = Experiments::load(&folders)?;
    let bugs = if args.bugs.is_empty() { None } else { Some(choose_bugs(&experiments, &args.bugs.join(","))?) };

    let report = Report::build(experiments, Scope { bugs, pairs: args.pairs })?;
    io::stdout().write_all(args.format.render(&report, args.table.as_deref())?.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// What the tables are to call the choice, and its bugs.
fn choose_bugs(experiments: &Experiments, words: &str) -> Result<(String, HashSet<BugId>)> {
    let (periods, others): (Vec<&str>, Vec<&str>) = words.split('+').partition(|term| Period::named(term).is_some());
    let mut catalog = Catalog { active: experiments.bugs(), ..Catalog::default() };
    for period in periods.iter().filter_map(|term| Period::named(term)) {
        let of_period = experiments.bugs_fixed(period)?;
        catalog.active.retain(|bug| of_period.contains(bug));
    }

    let others = if others.is_empty() { "all".to_owned() } else { others.join("+") };
    let (settings, folder) = experiments.subject();
    let selection = bug_sets::select(&others, &catalog, &|| Subject::defects4j_home(settings, folder.root()))?;
    for warning in &selection.warnings {
        eprintln!("warning: {}", text::neutralise(warning));
    }

    let name = if selection.warnings.is_empty() { words.to_owned() } else { format!("{words} (incomplete)") };
    Ok((name, selection.bugs.into_iter().collect()))
}
