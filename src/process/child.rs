//! A child process in a group of its own, which ends when patchdeck does.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process_group};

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
    pub(super) fn kill(&mut self) {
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

/// The first file of this name on PATH.
pub fn find_program(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|dir| dir.join(name)).find(|path| path.is_file())
}
