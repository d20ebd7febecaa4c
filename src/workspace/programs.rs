//! The steps of a build that run the project's own code, as Time's zone compiler does. The warm runner repeats them
//! only for a patch that changes code which they run.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

use super::stale::remove_files;
use crate::jvm::{End, Event, Footprint, Jvm, Recording, Request};
use crate::subject::Checkout;
use crate::text;

/// Runs them on the buggy version's build in `tree`, to see what they use, and that they write what they did there.
pub fn learn(jvm: &mut Jvm, checkout: &Checkout, tree: &Path) -> Result<Footprint> {
    let recording = if checkout.tools().jars.asm.is_ok() { Recording::On } else { Recording::Off };
    let (end, footprint) = run(jvm, checkout, tree, recording, checkout.tools().setup_timeout())?;
    ensure!(end == End::Finished, "a program of the build did not end");
    ensure!(have_written_as_before(checkout, tree)?, "a program of the build wrote other files than it did there");
    Ok(footprint)
}

/// One that fails or exits is an error, which leaves it to the project's own build to say what that means.
pub fn run(
    jvm: &mut Jvm,
    checkout: &Checkout,
    tree: &Path,
    recording: Recording,
    limit: Duration,
) -> Result<(End, Footprint)> {
    let mut used = Vec::new();
    for program in &checkout.facts.project.layout.programs {
        remove_files(&tree.join(&program.output), usize::MAX, |_| true)?;
        let mut thrown = None;
        let end = jvm.request(&Request::Program { program, recording }, limit, &mut |event| match event {
            Event::Failed { trace, .. } => thrown = Some(trace),
            Event::Footprint { parts } => used.extend(parts),
            _ => {}
        })?;
        match (end, thrown) {
            (End::Finished, None) => {}
            (End::TimedOut, _) => return Ok((end, Footprint::default())),
            (_, thrown) => {
                let said = thrown.as_deref().and_then(|trace| trace.lines().next()).unwrap_or("it ended the JVM");
                bail!("{}, a program of the build, failed: {}", program.class, text::clip(said, 200))
            }
        }
    }
    used.sort_unstable();
    Ok((End::Finished, Footprint(used)))
}

pub fn have_written_as_before(checkout: &Checkout, tree: &Path) -> Result<bool> {
    for program in &checkout.facts.project.layout.programs {
        if contents(&tree.join(&program.output))? != contents(&checkout.built.source().join(&program.output))? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn contents(dir: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let entries = WalkDir::new(dir).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| Ok((file.path().strip_prefix(dir)?.to_owned(), fs::read(file.path())?))).collect()
}
