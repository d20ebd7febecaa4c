//! `patchdeck submit`: a run as a Slurm job array, one shard a task.

use std::io::{self, ErrorKind, Seek, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};

use crate::config::UsageError;
use crate::engine::{self, Experiment};
use crate::store::Folder;
use crate::text;

/// What each task does, given the variables that `script` sets.
const TASK: &str = include_str!("submit.sh");

#[derive(clap::Args)]
#[command(
    after_help = "Each task runs whole bugs, with checkouts on its node's own scratch. A task that is pre-empted \
or runs out of time stops cleanly, and goes on when it is requeued. Submitting again does only what is left.

Examples:
  patchdeck submit my-experiment --shards 32 -- --time=8:00:00 --cpus-per-task=2 --mem=12G
  patchdeck submit my-experiment --shards 32 --print > job.sh"
)]
pub struct Args {
    /// The experiment folder, which every node must see
    dir: PathBuf,
    /// How many tasks share the bugs
    #[arg(long, value_name = "N")]
    shards: NonZeroUsize,
    /// Print the batch script, and submit nothing
    #[arg(long)]
    print: bool,
    /// Keep checkouts in this folder of each node [default: a new one in $SLURM_TMPDIR or $TMPDIR, removed afterwards]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Options for sbatch, which override the script's own
    #[arg(last = true, value_name = "SBATCH_OPTION")]
    options: Vec<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let folder = Folder::open(&args.dir)?;
    let bugs = Experiment::resolve(&folder)?.0.bugs.len();
    if args.shards.get() > bugs {
        let bugs = text::count(bugs, "bug");
        bail!(UsageError(format!(
            "--shards {} is more than the manifest's {bugs}; a task runs whole bugs",
            args.shards
        )));
    }
    if args.print {
        write!(io::stdout(), "{}", script(&args, &folder, &args.options)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    // What every task would refuse is refused here, before the wait in the queue.
    engine::check(&Experiment::open(&args.dir)?)?;
    // Whoever submits again has seen why the run paused itself.
    match folder.pause()? {
        Some(pause) if pause.reason.is_some() => folder.set_pause(None)?,
        Some(_) => eprintln!("warning: the run is paused, so its tasks will wait for `patchdeck resume`"),
        None => {}
    }
    sbatch(&script(&args, &folder, &[])?, &args.options)?;
    let dir = shell_word(&args.dir.to_string_lossy());
    eprintln!("To watch it: patchdeck watch {}", text::neutralise(&dir));
    Ok(ExitCode::SUCCESS)
}

fn sbatch(script: &str, options: &[String]) -> Result<()> {
    let mut input = tempfile::tempfile().context("cannot write the batch script")?;
    input.write_all(script.as_bytes())?;
    input.rewind()?;
    // The site's default would override the script's own option.
    match Command::new("sbatch").args(options).env_remove("SBATCH_EXPORT").stdin(input).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => bail!("sbatch failed ({status}). `--print` shows the script that it was given"),
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(
            "sbatch is not on PATH. Submit from a login node of the cluster; \
             without Slurm, start `patchdeck run --headless --shard I/N` on each machine"
        ),
        Err(error) => Err(error).context("cannot start sbatch"),
    }
}

/// `options` come last among the directives, where they override the others.
fn script(args: &Args, folder: &Folder, options: &[String]) -> Result<String> {
    let logs = plain(&folder.slurm_logs()?)?.replace('%', "%%");
    let own = [
        format!("--job-name=patchdeck-{}", folder.name()),
        format!("--array=1-{}", args.shards),
        format!("--output={logs}/%A_%a.log"),
        "--open-mode=append".to_owned(),
        "--ntasks=1".to_owned(),
        // Some sites pass no variable on by default, and a task needs PATH and the models' keys.
        "--export=ALL".to_owned(),
        "--requeue".to_owned(),
        "--signal=B:USR1@60".to_owned(),
    ];
    if let Some(option) = options.iter().find(|option| option.contains(char::is_control)) {
        bail!(UsageError(format!("the option {option:?} cannot stand in a batch script")));
    }
    let mut script = "#!/bin/sh\n".to_owned();
    for words in own.chunks(1).chain([options]).filter(|words| !words.is_empty()) {
        script += &format!("#SBATCH {}\n", words.iter().map(|word| directive_word(word)).collect::<Vec<_>>().join(" "));
    }
    let variables = [
        ("patchdeck", plain(&std::env::current_exe().context("cannot find the patchdeck program")?)?),
        ("experiment", plain(folder.root())?),
        ("shards", args.shards.to_string()),
        ("cache", args.cache.as_deref().map(plain).transpose()?.unwrap_or_default()),
    ];
    script.push('\n');
    script.extend(variables.map(|(name, value)| format!("{name}={}\n", shell_word(&value))));
    Ok(script + TASK)
}

/// The absolute path, if a batch script can hold it. Slurm drops backslashes from the name of a log.
fn plain(path: &Path) -> Result<String> {
    let path = std::path::absolute(path)?;
    match path.to_str().filter(|text| !text.contains(|c: char| c.is_control() || c == '\\')) {
        Some(text) => Ok(text.to_owned()),
        None => bail!(UsageError(format!("{path:?} cannot stand in a batch script. Give it a plainer name"))),
    }
}

fn is_bare(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./=:,@%+".contains(c))
}

pub(super) fn shell_word(word: &str) -> String {
    if is_bare(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// sbatch splits its directives itself, and not as a shell would.
fn directive_word(word: &str) -> String {
    if is_bare(word) { word.to_owned() } else { format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"")) }
}
