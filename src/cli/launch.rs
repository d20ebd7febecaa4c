//! Starting an engine in a detached copy of the binary, so that it outlives the terminal.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;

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
    if engines(folder)?.iter().any(|beat| beat.serves) {
        return Ok(());
    }
    detach(folder, RunOptions { requests_only: true, ..RunOptions::default() })
}

/// Sees to it that an engine works through the manifest, or through that shard of it.
pub fn ensure_run(folder: &Folder, options: RunOptions) -> Result<()> {
    let covers = |beat: &Heartbeat| beat.runs_manifest && (options.shard.is_none() || beat.shard == options.shard);
    if engines(folder)?.iter().any(covers) { Ok(()) } else { detach(folder, options) }
}

/// Returns once the engine's heartbeat is there, or the engine has ended.
fn detach(folder: &Folder, options: RunOptions) -> Result<()> {
    let log = folder.engine_log()?;
    let mut command = Command::new(env::current_exe().context("cannot find patchdeck's own binary")?);
    command.arg("run").arg(folder.root()).args(["--headless", "--detached"]);
    command.args(options.jobs.map(|jobs| format!("--jobs={jobs}")));
    command.args(options.shard.map(|(i, n)| format!("--shard={i}/{n}")));
    command.args(options.requests_only.then_some("--requests-only"));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&log)?);
    let began = Timestamp::now();
    let mut engine = command.spawn().context("cannot start an engine")?;
    while !folder.heartbeats()?.iter().any(|beat| beat.serves && beat.started_at >= began) {
        match engine.try_wait()? {
            Some(status) if status.success() => return Ok(()),
            Some(_) => {
                bail!("the engine ended at once: {}", fs::read_to_string(&log)?.trim().trim_start_matches("error: "))
            }
            None => thread::sleep(Duration::from_millis(20)),
        }
    }
    thread::spawn(move || engine.wait());
    Ok(())
}
