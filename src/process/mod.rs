//! Child processes that never outlive patchdeck, with deadlines and bounded output.

mod capture;
mod deadline;

pub use capture::{Capture, read_lines};
pub use deadline::{Deadline, TICK};

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group};

static STOPPING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The error of all work that [`stop`] cut short.
#[derive(Debug, thiserror::Error)]
#[error("stopped")]
pub struct Stopped;

/// Makes every wait for a child, now and later, end in [`Stopped`].
pub fn stop() {
    STOPPING.store(true, Ordering::SeqCst);
}

/// Has SIGTERM and SIGINT [`stop`] at once, in the handler. Slurm signals our children together with us,
/// and their deaths must not be taken for a patch's doing before some task gets to look at the signal.
pub fn stop_on_signals() -> Result<()> {
    for signal in [signal_hook::consts::SIGTERM, signal_hook::consts::SIGINT] {
        signal_hook::flag::register(signal, Arc::clone(&STOPPING))?;
    }
    Ok(())
}

pub fn check_stop() -> Result<()> {
    if STOPPING.load(Ordering::SeqCst) { Err(Stopped.into()) } else { Ok(()) }
}

/// Keeps the user's other processes, patched code among them, from reading our keys through `/proc`.
pub fn hide_environment() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
}

/// A process in a group of its own. The whole group is killed on drop.
pub struct Child {
    pub inner: std::process::Child,
    /// Leads the group, and kills it when its input closes, as it does however patchdeck dies.
    guard: std::process::Child,
}

pub fn spawn(mut command: Command) -> Result<Child> {
    let mut guard = Command::new("/bin/sh")
        .args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"])
        .env_clear()
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .context("cannot start /bin/sh")?;
    match command.process_group(guard.id().cast_signed()).spawn() {
        Ok(inner) => Ok(Child { inner, guard }),
        Err(error) => {
            let _ = guard.wait();
            Err(error).with_context(|| format!("cannot start {}", command.get_program().display()))
        }
    }
}

impl Child {
    pub fn group(&self) -> u32 {
        self.guard.id()
    }

    fn kill(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.guard), Signal::KILL);
        let _ = self.inner.kill();
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        let _ = self.inner.wait();
        let _ = self.guard.wait();
    }
}

/// How a command ended, and what it printed.
pub struct Finished {
    /// `None` where it ran out of time.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// How much of its limit it used.
    pub charged: Duration,
}

/// Runs a command to its end or to `limit`. `tick` is called a few times a second meanwhile.
/// Death by a signal is an error: something outside, such as the kernel's OOM killer, did it.
pub fn run(mut command: Command, limit: Duration, tick: &mut dyn FnMut()) -> Result<Finished> {
    check_stop()?;
    let program = command.get_program().display().to_string();
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = spawn(command)?;
    let (sender, lines) = mpsc::sync_channel(256);
    if let (Some(stdout), Some(stderr)) = (child.inner.stdout.take(), child.inner.stderr.take()) {
        let other = sender.clone();
        thread::spawn(move || read_lines(stdout, |line| sender.send((0, line)).is_ok()));
        thread::spawn(move || read_lines(stderr, |line| other.send((1, line)).is_ok()));
    }
    let mut output = [Capture::default(), Capture::default()];
    let mut deadline = Deadline::new(limit, child.group());
    let mut ended = None;
    let status = loop {
        match lines.recv_timeout(TICK) {
            Ok((stream, line)) => output[stream].push(&line),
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
            tick();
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
    let [stdout, stderr] = output.map(Capture::finish);
    Ok(Finished { code: status.and_then(|status| status.code()), stdout, stderr, charged: deadline.charged() })
}

/// The standard output of a command that has to succeed.
pub fn output(command: Command, limit: Duration, what: &str) -> Result<String> {
    let finished = run(command, limit, &mut || ())?;
    let said = if finished.stderr.trim().is_empty() { &finished.stdout } else { &finished.stderr };
    let lines: Vec<&str> = said.trim().lines().collect();
    let tail = lines[lines.len().saturating_sub(12)..].join("\n");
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
        run(command, Duration::from_millis(limit_ms), &mut || ())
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
