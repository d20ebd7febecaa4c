//! Running a command to its end, or to its deadline.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};

use super::capture::{Capture, read_lines};
use super::child::{Child, spawn};
use super::deadline::{Deadline, TICK};
use super::stop::check_stop;

/// How many of its last lines the error of a failed command quotes.
const QUOTED_LINES: usize = 12;

/// How a command ended, and what it printed.
pub struct Finished {
    /// `None` where it ran out of time.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// How much of its limit it used.
    pub charged: Duration,
    /// About how much CPU time.
    pub busy: Duration,
}

impl Finished {
    /// The last lines that it printed: of its errors, if it printed any.
    pub fn last_words(&self) -> String {
        let said = if self.stderr.trim().is_empty() { &self.stdout } else { &self.stderr };
        let lines: Vec<&str> = said.trim().lines().collect();
        lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n")
    }
}

pub enum Line {
    Stdout(String),
    Stderr(String),
}

impl Line {
    pub fn text(&self) -> &str {
        let (Self::Stdout(text) | Self::Stderr(text)) = self;
        text
    }
}

/// Runs a command to its end or to `limit`. Death by a signal is an error: something outside, such as the kernel's
/// OOM killer, did it.
pub fn run(command: Command, limit: Duration) -> Result<Finished> {
    run_watching(command, Stdio::null(), limit, &mut || (), &mut |_| ())
}

/// As [`run`]. `on_tick` is called a few times a second, and `on_line` with every line, even one that is not kept.
pub fn run_watching(
    mut command: Command,
    input: Stdio,
    limit: Duration,
    on_tick: &mut dyn FnMut(),
    on_line: &mut dyn FnMut(&Line),
) -> Result<Finished> {
    check_stop()?;
    let program = command.get_program().display().to_string();
    // Not its environment, which may hold a key.
    tracing::debug!(program, arguments = ?command.get_args(), "starting");
    command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = spawn(command)?;
    let lines = lines_of(&mut child);

    let mut stdout = Capture::default();
    let mut stderr = Capture::default();
    let mut deadline = Deadline::new(limit, child.inner.id());
    let mut ended = None;
    let status = loop {
        match lines.recv_timeout(TICK) {
            Ok(line) => {
                on_line(&line);
                match line {
                    Line::Stdout(text) => stdout.push(&text),
                    Line::Stderr(text) => stderr.push(&text),
                }
            }
            // It has ended, and what holds its pipes open has left the group.
            Err(RecvTimeoutError::Timeout) if ended.is_some() => break ended,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => match child.inner.try_wait()? {
                Some(status) => break Some(status),
                None => thread::sleep(Duration::from_millis(1)),
            },
        }
        if deadline.tick() {
            check_stop()?;
            on_tick();
            ended = child.inner.try_wait()?;
            if deadline.has_passed() {
                break ended;
            } else if ended.is_some() {
                child.kill();
            }
        }
    };
    drop(child);

    check_stop()?;
    if let Some(signal) = status.and_then(|status| status.signal()) {
        bail!("{program} was killed from outside, by signal {signal}; is the machine out of memory?");
    }
    let code = status.and_then(|status| status.code());
    Ok(Finished {
        code,
        stdout: stdout.finish(),
        stderr: stderr.finish(),
        charged: deadline.charged(),
        busy: deadline.busy(),
    })
}

fn lines_of(child: &mut Child) -> Receiver<Line> {
    let (sender, lines) = mpsc::sync_channel(256);
    if let Some(stdout) = child.inner.stdout.take() {
        let sender = sender.clone();
        thread::spawn(move || read_lines(stdout, |line| sender.send(Line::Stdout(line)).is_ok()));
    }
    if let Some(stderr) = child.inner.stderr.take() {
        thread::spawn(move || read_lines(stderr, |line| sender.send(Line::Stderr(line)).is_ok()));
    }
    lines
}

/// The standard output of a command that has to succeed.
pub fn output(command: Command, limit: Duration, what: &str) -> Result<String> {
    let finished = run(command, limit)?;
    let tail = finished.last_words();
    match finished.code {
        Some(0) => Ok(finished.stdout),
        Some(code) => bail!("{what} failed with exit code {code}:\n{tail}"),
        None => bail!("{what} did not end within {} s:\n{tail}", limit.as_secs()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, limit_ms: u64) -> Result<Finished> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        run(command, Duration::from_millis(limit_ms))
    }

    #[test]
    fn streams_and_exit_code_are_kept_apart() {
        let finished = shell("echo out; echo err >&2; exit 3", 60_000).unwrap();
        assert_eq!((finished.code, finished.stdout.as_str(), finished.stderr.as_str()), (Some(3), "out\n", "err\n"));
    }

    #[test]
    fn a_hang_is_killed_with_its_children() {
        let finished = shell("sleep 1000 & echo $!; wait", 1000).unwrap();
        assert_eq!(finished.code, None);
        let pid = finished.stdout.trim().to_owned();
        let gone = || {
            let state = Command::new("ps").args(["-o", "stat=", "-p", &pid]).output().unwrap().stdout;
            state.is_empty() || state.trim_ascii().starts_with(b"Z")
        };
        assert!((0..500).any(|_| gone() || {
            thread::sleep(Duration::from_millis(20));
            false
        }));
    }

    #[test]
    fn a_background_child_does_not_hold_the_run_open() {
        assert_eq!(shell("sleep 1000 & exit 0", 600_000).unwrap().code, Some(0));
    }

    #[test]
    fn endless_output_is_bounded() {
        let finished = shell("yes", 500).unwrap();
        assert!(finished.code.is_none() && finished.stdout.len() < 3 << 20);
    }

    #[test]
    fn a_kill_from_outside_is_an_error_and_no_outcome() {
        let error = shell("kill -s KILL $$", 60_000).err().unwrap();
        assert!(error.to_string().contains("signal 9"), "{error}");
    }
}
