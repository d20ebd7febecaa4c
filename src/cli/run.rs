//! `patchdeck run`: start an experiment, or go on with it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::engine_options::{Jobs, open_experiment};
use super::progress::Progress;
use super::{launch, watch};
use crate::board::{Board, TrialState};
use crate::config::{Settings, UsageError};
use crate::engine::{self, Ending, Experiment, RunOptions, Summary};
use crate::store::Folder;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck run my-experiment               open the cockpit; the run outlives it
  patchdeck run my-experiment --dry-run     print the most that the run can cost
  parallel patchdeck run my-experiment --headless --shard {}/4 ::: 1 2 3 4")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// Stay in the foreground and print progress. This is the default without a terminal
    #[arg(long)]
    headless: bool,
    #[command(flatten)]
    jobs: Jobs,
    /// Take only every Nth bug of the manifest, from the Ith
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(u32, u32)>,
    /// Print the most that the run can cost, and do nothing
    #[arg(long)]
    dry_run: bool,
    /// Hold each round before its call, until it is sent from the cockpit
    #[arg(long, conflicts_with = "dry_run")]
    step: bool,
    #[arg(long, hide = true)]
    detached: bool,
    #[arg(long, hide = true)]
    requests_only: bool,
}

fn shard(text: &str) -> Result<(u32, u32), String> {
    let parsed = text.split_once('/').and_then(|(i, n)| Some((i.parse().ok()?, n.parse().ok()?)));
    parsed.filter(|(i, n)| (1..=*n).contains(i)).ok_or_else(|| "expected I/N with I from 1 to N, such as 2/8".into())
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.detached {
        rustix::process::setsid()?;
    }
    if args.dry_run {
        let (plan, _) = Experiment::resolve(&Folder::open(&args.dir)?)?;
        warn(&plan.settings);
        writeln!(io::stdout(), "{}", engine::worst_case(&plan).trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }
    if args.step {
        Folder::open(&args.dir)?.set_stepping(true)?;
    }
    let options = RunOptions { jobs: args.jobs.get(), shard: args.shard, requests_only: args.requests_only };
    start(&args.dir, options, args.headless)
}

pub fn start(dir: &Path, options: RunOptions, headless: bool) -> Result<ExitCode> {
    let experiment = open_experiment(dir)?;
    let folder = experiment.folder.clone();
    warn(&experiment.plan.settings);
    // Whoever runs it again has seen why it paused itself. A shard that starts late has not.
    if options.shard.is_none() && !options.requests_only && folder.pause()?.is_some_and(|pause| pause.reason.is_some())
    {
        folder.set_pause(None)?;
    }
    if headless || !watch::has_terminal() {
        return in_foreground(experiment, options);
    }
    engine::check(&experiment)?;
    launch::ensure_run(&folder, options)?;
    watch::open_cockpit(&folder)
}

fn warn(settings: &Settings) {
    for warning in settings.warnings() {
        let _ = writeln!(io::stderr(), "warning: {}", text::neutralise(&warning));
    }
}

fn in_foreground(experiment: Experiment, options: RunOptions) -> Result<ExitCode> {
    let folder = experiment.folder.clone();
    let notify = experiment.plan.settings.notify.clone();
    let summary = run_engines(experiment, options);
    let (event, message) = match summary.as_ref().map(|summary| (&summary.ending, summary.errors)) {
        Ok((Ending::Finished, 0)) => ("finished", format!("finished: {}", tally(&folder)?)),
        Ok((Ending::Finished, errors)) => {
            let errors = text::count(errors, "error");
            ("failed", format!("ended with {errors}, none of them a model's. Run it again to go on from there"))
        }
        Ok((Ending::Stopped, _)) => ("stopped", "stopped. Run it again to go on".to_owned()),
        Ok((Ending::PausedItself(reason), _)) => ("paused", format!("the run paused itself: {reason}")),
        Ok((Ending::Resumed, _)) => return Ok(ExitCode::SUCCESS),
        Err(error) => ("failed", format!("{error:#}")),
    };

    if !options.requests_only && !summary.as_ref().is_err_and(|error| error.is::<UsageError>()) {
        tell(&notify, &folder, event, &message);
    }
    summary?;
    let _ = writeln!(io::stderr(), "{}", text::neutralise(&message));
    Ok(if event == "finished" { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Whoever resumes the run, or posts a request, while an engine is leaving finds its heartbeat and starts no other.
/// So the next one starts here, with the settings read again. `Resumed` means that another engine has taken over.
fn run_engines(mut experiment: Experiment, mut options: RunOptions) -> Result<Summary> {
    let folder = experiment.folder.clone();
    if !options.requests_only {
        folder.set_run_jobs(options.jobs)?;
    }
    let mut errors = 0;
    loop {
        let progress = Progress::new("trials", || trials_to_run(&experiment, options));
        let summary = engine::run(&experiment, options, &|notice| progress.tell(notice))?;
        errors += summary.errors;

        let is_resumed = matches!(summary.ending, Ending::PausedItself(_) | Ending::Resumed)
            && folder.pause()?.is_none_or(|pause| pause.reason.is_none());
        if is_resumed && launch::is_covered(&folder, options)? {
            return Ok(Summary { ending: Ending::Resumed, ..summary });
        } else if is_resumed {
            errors = 0;
        } else if summary.ending == Ending::Finished && summary.has_requests {
            options.requests_only = true;
        } else {
            return Ok(Summary { errors, ..summary });
        }
        experiment = Experiment::open(folder.root())?;
    }
}

fn trials_to_run(experiment: &Experiment, options: RunOptions) -> usize {
    let settings = &experiment.plan.settings;
    let bugs = options.share_of(&experiment.plan.bugs);
    let board = Board::load(&experiment.folder).unwrap_or_default();
    let trials = bugs.iter().filter_map(|bug| board.bug(bug)).flat_map(|bug| &bug.trials);
    let done = trials.filter(|it| it.planned && matches!(it.state, TrialState::Finished | TrialState::Unreproducible));
    (bugs.len() * settings.arms.len() * settings.samples as usize).saturating_sub(done.count())
}

fn tally(folder: &Folder) -> Result<String> {
    let board = Board::load(folder)?;
    let trials = || board.bugs.iter().flat_map(|bug| &bug.trials).filter(|trial| trial.planned);
    Ok(format!(
        "{} of {} plausible",
        trials().filter(|trial| trial.is_plausible()).count(),
        text::count(trials().count(), "trial")
    ))
}

/// Runs the user's `notify` command. Its failure is not the run's.
fn tell(notify: &[String], folder: &Folder, event: &str, message: &str) {
    let Some((program, arguments)) = notify.split_first() else { return };
    let mut command = std::process::Command::new(program);
    command.args(arguments).current_dir(folder.root()).stdin(std::process::Stdio::null()).stdout(io::stderr());
    command.env("PATCHDECK_EVENT", event).env("PATCHDECK_MESSAGE", message);
    let failure = match command.status() {
        Ok(status) if status.success() => return,
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    let _ = writeln!(io::stderr(), "warning: the `notify` command failed: {failure}");
}
