//! The arguments of `mine`, and what it prints.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::experiment::{Candidate, Experiment};
use super::walk::walk;
use crate::cli::engine_options::Jobs;
use crate::cli::progress::Progress;
use crate::config::{BuildTool, SubjectKind, SubjectSettings, UsageError};
use crate::record::Day;
use crate::subject::{Commit, History, Subject};
use crate::text::{self, count, neutralise, shell_word};
use crate::{engine, process};

const HOPELESS_AFTER: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "It builds and tests each commit that changes both the code and its tests, the newest first.
Run it again to go on. If DIR has an experiment.toml, its [subject] says how to build.

Examples:
  patchdeck mine ../my-library fresh-bugs --since 2025-01-01
  patchdeck mine ../my-library fresh-bugs --limit 5 --build javac --classpath 'lib/*'")]
pub struct Args {
    /// A git repository, which is only read
    repo: PathBuf,
    /// The experiment folder to make, or to add to
    dir: PathBuf,
    /// Leave out the commits before this day
    #[arg(long, value_name = "DATE", value_parser = Day::first_of)]
    since: Option<Day>,
    /// Stop at this many bugs
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// maven, gradle or javac [default: what the project's files show]
    #[arg(long, value_name = "TOOL", value_parser = build_tool)]
    build: Option<BuildTool>,
    /// Jars for javac, with `:` between them; `lib/*` is each jar in the project's `lib`
    #[arg(long, value_name = "JARS", value_delimiter = ':')]
    classpath: Vec<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,
    /// Print a line of JSON for each candidate
    #[arg(long)]
    json: bool,
}

fn build_tool(word: &str) -> Result<BuildTool, String> {
    serde_json::from_value(word.to_lowercase().into()).map_err(|_| "choose from maven, gradle, javac".to_owned())
}

pub fn run(args: Args) -> Result<ExitCode> {
    process::stop_on_signals()?;
    let given = SubjectSettings {
        kind: SubjectKind::Git,
        build: args.build,
        classpath: args.classpath.clone(),
        ..SubjectSettings::default()
    };
    // A wrong repository is refused before anything is written.
    History::open(&args.repo, &given)?;
    let mut experiment = Experiment::open(&args.dir, &args.repo, &given)?;
    let subject = Subject::open(&experiment.settings, &experiment.dir)?;
    let history = History::open(&args.repo, &experiment.settings.subject)?;
    let commits = candidates(&history, args.since)?;

    let progress = Progress::new("candidates", || commits.len());
    let jobs = args.jobs.get().unwrap_or_else(|| engine::default_jobs(&experiment.settings.validation));
    let known = experiment.known();
    let mut tally = Tally::default();
    walk(&history, &subject.tools, &commits, &known, jobs, &mut |commit, trial| {
        let candidate = experiment.record(commit, trial)?;
        tell(&progress, commit, &candidate, args.json)?;
        tally.add(commit, &candidate);
        let is_enough = args.limit.is_some_and(|limit| tally.bugs >= limit.get());
        Ok(if is_enough || tally.is_hopeless() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    drop(progress);
    Ok(tally.conclude(&args.dir.display().to_string()))
}

fn candidates(history: &History, since: Option<Day>) -> Result<Vec<Commit>> {
    let commits = history.candidates(since)?;
    match history.advice_to_deepen() {
        Some(advice) if commits.is_empty() => bail!(UsageError(format!("there is no commit to try: {advice}"))),
        Some(advice) => eprintln!("warning: older commits are missing: {}", neutralise(&advice)),
        None if commits.is_empty() => eprintln!(
            "note: no commit changes both a main source and a test. Try an earlier --since, \
             or set `sources` and `tests` in [subject] if the project has folders of its own"
        ),
        None => {}
    }
    Ok(commits)
}

fn tell(progress: &Progress, commit: &Commit, candidate: &Candidate, as_json: bool) -> Result<()> {
    let Candidate { commit: hash, bug_id, reason, millis, .. } = candidate;
    let line = if as_json {
        serde_json::to_string(candidate)?
    } else {
        let day = commit.date.map(|day| day.to_string()).unwrap_or_default();
        let name = bug_id.as_ref().map(|bug| format!("{bug}: ")).unwrap_or_default();
        let subject = text::clip(&commit.subject, 58);
        neutralise(&format!("{hash:.7} {day} {subject}\n        {name}{reason} ({})", text::duration(*millis)))
            .into_owned()
    };
    progress.above_bar(|| writeln!(io::stdout(), "{line}"))?;
    progress.advance();
    Ok(())
}

#[derive(Default)]
struct Tally {
    bugs: usize,
    /// How many of the others have each kind of reason.
    reasons: BTreeMap<String, usize>,
    tried: usize,
    merges: usize,
    /// Those that this machine could not try.
    untried: usize,
}

impl Tally {
    fn add(&mut self, commit: &Commit, candidate: &Candidate) {
        self.merges += usize::from(commit.parents.len() > 1);
        self.tried += 1;
        self.untried += usize::from(candidate.is_machine_error);
        match candidate.bug_id {
            Some(_) => self.bugs += 1,
            None => {
                *self.reasons.entry(candidate.reason.split(':').next().unwrap_or_default().into()).or_default() += 1
            }
        }
    }

    /// What the machine lacks for the first few, it will lack for the rest.
    fn is_hopeless(&self) -> bool {
        self.untried + self.merges == self.tried && self.untried >= HOPELESS_AFTER
    }

    fn conclude(&self, dir: &str) -> ExitCode {
        let reasons: String = self.reasons.iter().map(|(reason, times)| format!("; {reason}: {times}")).collect();
        eprintln!("{} in {}{reasons}", count(self.bugs, "bug"), count(self.tried, "candidate"));
        if self.untried > 0 {
            eprintln!(
                "{} could not be tried on this machine; `mine` tries those again",
                count(self.untried, "candidate")
            );
        }
        if self.bugs > 0 {
            eprintln!("Next, fill in [model] in {dir}/experiment.toml, and then:\n  patchdeck run {}", shell_word(dir));
        }
        if self.bugs == 0 && self.untried > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
