//! Running programs, and timing them.

use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::Value;

/// `patchdeck` in `dir`.
pub fn patchdeck(dir: &Path, arguments: &[&str]) -> Command {
    program(env!("CARGO_BIN_EXE_patchdeck"), dir, arguments)
}

pub fn program(name: &str, dir: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(name);
    command.args(arguments).current_dir(dir);
    command
}

/// What a command that must succeed has printed.
pub fn stdout(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn json_lines(command: &mut Command) -> Result<Vec<Value>> {
    Ok(stdout(command)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

/// With the seconds that it took.
pub fn timed(command: &mut Command) -> Result<(Output, f64)> {
    let began = Instant::now();
    let output = command.output()?;
    Ok((output, began.elapsed().as_secs_f64()))
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
