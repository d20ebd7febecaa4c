//! Starting an engine in a detached copy of the binary, so that it outlives the terminal.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;

use super::engine_options::open_log;
use crate::engine::RunOptions;
use crate::record::Heartbeat;
use crate::store::Folder;

/// The engines that are alive.
pub fn engines(folder: &Folder) -> Result<Vec<Heartbeat>> {
    let now = Timestamp::now();
    Ok(folder.heartbeats()?.into_iter().filter(|beat| beat.is_alive(now) && !folder.is_known_dead(beat)).collect())
}

/// Sees to it that an engine serves the requests. One started here leaves the rest of the manifest alone.
pub fn ensure_engine(folder: &Folder) -> Result<()> {
    ensure_engine_with(folder, None)
}

/// Likewise. Without `jobs`, it takes those of the last run.
pub fn ensure_engine_with(folder: &Folder, jobs: Option<usize>) -> Result<()> {
    ensure_run(folder, RunOptions { jobs: jobs.or(folder.run_jobs()), shard: None, requests_only: true })
}

/// Sees to it that the run goes on, with the `--jobs` that it had.
pub fn resume_run(folder: &Folder) -> Result<()> {
    ensure_run(folder, RunOptions { jobs: folder.run_jobs(), ..RunOptions::default() })
}

/// Sees to it that an engine works through the manifest, or through that shard of it.
pub fn ensure_run(folder: &Folder, options: RunOptions) -> Result<()> {
    if is_covered(folder, options)? { Ok(()) } else { detach(folder, options) }
}

/// Whether a live engine does what one with these options would.
pub fn is_covered(folder: &Folder, options: RunOptions) -> Result<bool> {
    let covers = |beat: &Heartbeat| match options.requests_only {
        true => beat.serves,
        false => beat.runs_manifest && (options.shard.is_none() || beat.shard == options.shard),
    };
    Ok(engines(folder)?.iter().any(covers))
}

/// Returns once the engine's heartbeat is there, or the engine has ended.
fn detach(folder: &Folder, options: RunOptions) -> Result<()> {
    let log = open_log(folder)?;
    let logged_before = log.metadata()?.len() as usize;
    let mut command = Command::new(env::current_exe().context("cannot find patchdeck's own binary")?);
    command.arg("run").arg(folder.root()).args(["--headless", "--detached"]);
    command.args(options.jobs.map(|jobs| format!("--jobs={jobs}")));
    command.args(options.shard.map(|(i, n)| format!("--shard={i}/{n}")));
    command.args(options.requests_only.then_some("--requests-only"));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);

    let began = Timestamp::now();
    let mut engine = command.spawn().context("cannot start an engine")?;
    while !folder.heartbeats()?.iter().any(|beat| beat.serves && beat.started_at >= began) {
        match engine.try_wait()? {
            Some(status) if status.success() => return Ok(()),
            Some(_) => bail!("the engine ended at once: {}", last_words(folder, logged_before)?),
            None => thread::sleep(Duration::from_millis(20)),
        }
    }
    thread::spawn(move || engine.wait());
    Ok(())
}

/// The error that an engine printed after the log's first so many bytes, or else its last line.
fn last_words(folder: &Folder, logged_before: usize) -> Result<String> {
    let log = fs::read(folder.engine_log()?)?;
    let said = format!("\n{}", String::from_utf8_lossy(log.get(logged_before..).unwrap_or_default()).trim());
    let (_, words) = said.rsplit_once("\nerror: ").or(said.rsplit_once('\n')).unwrap_or_default();
    Ok(words.to_owned())
}
