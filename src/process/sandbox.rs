//! What a program under bubblewrap sees of this machine. All that is not shown is out of sight.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::child::find_program;
use super::run::output;

/// `resolv.conf` is often a link into `/run`.
const SYSTEM: [&str; 10] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/etc/resolv.conf", "/nix/store", "/gnu/store"];

/// Root would otherwise keep the right to unmount what hides a folder.
const ISOLATION: [&str; 9] =
    ["--unshare-all", "--cap-drop", "ALL", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"];

#[derive(Clone, Debug, PartialEq)]
enum Rule {
    Shown,
    /// The path leads through a link to this one.
    Link(PathBuf),
    Hidden,
}

/// For any path, the rule of its nearest ancestor holds. Of two rules for one path, the later does.
#[derive(Clone, Debug)]
pub struct Sandbox(BTreeMap<PathBuf, Rule>);

impl Sandbox {
    pub const PROGRAM: &str = "bwrap";

    /// By our own PATH, which need not be that of the program inside.
    pub fn program() -> PathBuf {
        find_program(Self::PROGRAM).unwrap_or_else(|| Self::PROGRAM.into())
    }

    /// It shows the system's programs and their settings.
    pub fn of_system() -> Self {
        let mut sandbox = Self(BTreeMap::new());
        SYSTEM.iter().for_each(|path| sandbox.show(Path::new(path)));
        sandbox
    }

    /// Finds out whether bubblewrap works on this machine.
    pub fn check() -> Result<()> {
        find_program(Self::PROGRAM).context(
            "the sandbox needs bubblewrap, which is not on PATH. On Linux, `sudo apt-get install bubblewrap` adds it",
        )?;
        let mut command = Command::new(Self::PROGRAM);
        command.args(Self::of_system().arguments()).args(["--", "/bin/sh", "-c", ":"]);
        let advice = "the sandbox does not start. It needs user namespaces, which some systems and containers forbid";
        output(command, Duration::from_secs(60), "bubblewrap").map(drop).context(advice)
    }

    /// For reading only. The path need not exist yet.
    pub fn show(&mut self, path: &Path) {
        let real = real_path(path);
        if real != path && path.components().all(|part| part.as_os_str() != "..") {
            self.0.insert(path.to_owned(), Rule::Link(real.clone()));
        }
        self.0.insert(real, Rule::Shown);
    }

    pub fn hide(&mut self, path: &Path) {
        if path.exists() {
            self.0.insert(real_path(path), Rule::Hidden);
        }
    }

    /// Whether the path, as it is spelled, leads to something inside too.
    pub fn shows(&self, path: &Path) -> bool {
        self.is_visible(path) && self.is_visible(&real_path(path))
    }

    /// Bubblewrap's, up to the mounts that are the caller's own.
    pub fn arguments(&self) -> Vec<OsString> {
        let mut arguments: Vec<OsString> = ISOLATION.map(OsString::from).into();
        for (path, rule) in &self.0 {
            let is_visible = path.parent().is_some_and(|parent| self.is_visible(parent));
            let option: Vec<OsString> = match (rule, is_visible) {
                (Rule::Shown, false) => vec!["--ro-bind-try".into(), path.into()],
                (Rule::Link(target), false) => vec!["--symlink".into(), target.into()],
                (Rule::Hidden, true) if path.is_dir() => vec!["--tmpfs".into()],
                (Rule::Hidden, true) => vec!["--ro-bind".into(), "/dev/null".into()],
                _ => continue,
            };
            arguments.extend(option);
            arguments.push(path.into());
        }
        arguments
    }

    fn is_visible(&self, path: &Path) -> bool {
        path.ancestors().find_map(|ancestor| self.0.get(ancestor)).is_some_and(|rule| *rule != Rule::Hidden)
    }
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_nearest_rule_decides_what_a_program_can_read() {
        let dir = tempfile::tempdir().unwrap();
        let files =
            ["out/a", "in/a", "in/secret", "in/hidden/a", "in/hidden/again/a"].map(|name| dir.path().join(name));
        for file in &files {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, file.strip_prefix(dir.path()).unwrap().display().to_string() + " ").unwrap();
        }
        let mut sandbox = Sandbox::of_system();
        ["in", "in/hidden/again"].iter().for_each(|name| sandbox.show(&dir.path().join(name)));
        ["in/secret", "in/hidden"].iter().for_each(|name| sandbox.hide(&dir.path().join(name)));

        let mut command = Command::new(Sandbox::PROGRAM);
        command.args(sandbox.arguments()).args(["sh", "-c", "umount \"$0\"; cat \"$@\""]);
        command.arg(dir.path().join("in/hidden")).args(&files);
        assert_eq!(String::from_utf8(command.output().unwrap().stdout).unwrap(), "in/a in/hidden/again/a ");
    }
}
