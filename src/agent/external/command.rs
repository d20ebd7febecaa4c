//! An arm's agent, resolved on this machine: its command, as the sandbox runs it.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::network::{Address, Gateway};
use super::test_requests;
use super::view::{base_variables, from_experiment, sandbox_for, search_dirs, tells_of_fixes};
use crate::config::{ArmSettings, UsageError};
use crate::process::Sandbox;
use crate::record::Network;
use crate::subject::Subject;

/// Where a sandboxed agent finds things.
const TREE: &str = "/project";
const HOME: &str = "/home/agent";
const TESTS: &str = "/patchdeck/tests";
const OWN_FILES: &str = "/patchdeck/files";

/// In its home.
pub const USAGE_FILE: &str = "usage.json";

/// Shorter values are no keys, and may well stand in ordinary text.
const SHORTEST_SECRET: usize = 12;

pub struct Agent {
    words: Vec<OsString>,
    variables: BTreeMap<String, OsString>,
    /// Where its program is looked for, hidden folders included.
    search: Vec<PathBuf>,
    /// The values that were passed on from our own environment.
    secrets: Vec<String>,
    sandbox: Option<Sandbox>,
    /// Each file that the command names and the sandbox would hide, by its path inside.
    own_files: BTreeMap<PathBuf, PathBuf>,
    pub network: Network,
    model: Option<Address>,
}

/// The folders of one session, on this machine.
pub struct Folders {
    pub tree: PathBuf,
    pub home: PathBuf,
    pub tests: PathBuf,
}

impl Agent {
    /// Fails where its program, a variable or a folder is missing. `dir` is the experiment folder.
    pub fn resolve(arm: &ArmSettings, dir: &Path, subject: &Subject) -> Result<Self> {
        let sandbox = arm.is_sandboxed().then(|| sandbox_for(arm, dir, subject)).transpose()?;
        let network = arm.agent_network.unwrap_or_default();
        let model = arm.model.as_ref().filter(|_| network == Network::Model);
        let search = search_dirs(arm, dir, subject);
        let mut agent = Self {
            words: Vec::new(),
            variables: base_variables(subject, &search, sandbox.as_ref())?,
            search,
            secrets: Vec::new(),
            sandbox,
            own_files: BTreeMap::new(),
            network,
            model: model.map(|model| Address::of(model.server())).transpose()?,
        };
        arm.agent_env.iter().flatten().try_for_each(|entry| agent.add_variable(entry))?;
        agent.add_words(arm.agent.as_deref().unwrap_or_default(), dir, subject)?;
        Ok(agent)
    }

    pub fn is_sandboxed(&self) -> bool {
        self.sandbox.is_some()
    }

    /// Takes the keys that it was given out of what it printed.
    pub fn hide_secrets(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[key]"))
    }

    /// The gateway must stay open while the command runs.
    pub(super) fn command(&self, folders: &Folders) -> Result<(Command, Option<Gateway>)> {
        let gateway = self.model.as_ref().map(Gateway::open).transpose()?;
        let mut words = gateway.as_ref().map(Gateway::relay_command).transpose()?.unwrap_or_default();
        words.extend(self.sandbox.iter().flat_map(|sandbox| self.confinement(sandbox, folders, gateway.as_ref())));
        words.extend(self.words.iter().cloned());

        let inside = |path: &str, outside: &Path| if self.is_sandboxed() { path.into() } else { outside.to_owned() };
        let home: PathBuf = inside(HOME, &folders.home);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&folders.tree).env_clear();
        command.env("HOME", &home).env("PATCHDECK_USAGE", home.join(USAGE_FILE));
        command.env("PATCHDECK_TEST", inside(TESTS, &folders.tests).join(test_requests::COMMAND));
        command.envs(&self.variables);
        Ok((command, gateway))
    }

    fn confinement(&self, sandbox: &Sandbox, folders: &Folders, gateway: Option<&Gateway>) -> Vec<OsString> {
        let mut words = vec![Sandbox::program().into()];
        words.extend(sandbox.arguments());
        // Some agents refuse to run as root.
        let user = Some(rustix::process::getuid().as_raw()).filter(|id| *id != 0).unwrap_or(1000).to_string();
        words.extend(
            ["--unshare-user", "--uid", &user, "--gid", &user, "--new-session", "--die-with-parent"].map(Into::into),
        );
        words.extend((self.network != Network::None).then(|| "--share-net".into()));

        let mut mount = |option: &str, from: &Path, to: &Path| words.extend([option.into(), from.into(), to.into()]);
        mount("--bind", &folders.tree, TREE.as_ref());
        mount("--bind", &folders.home, HOME.as_ref());
        mount("--ro-bind", &folders.tests, TESTS.as_ref());
        self.own_files.iter().for_each(|(inside, file)| mount("--ro-bind", file, inside));
        if let Some(gateway) = gateway {
            mount("--ro-bind", &gateway.hosts(), "/etc/hosts".as_ref());
        }
        words.extend(["--chdir", TREE, "--"].map(Into::into));
        words
    }

    fn add_variable(&mut self, entry: &str) -> Result<()> {
        if let Some((name, value)) = entry.split_once('=') {
            self.variables.insert(name.to_owned(), value.into());
            return Ok(());
        }
        let missing =
            || UsageError(format!("`agent_env` names {entry}, which is not set. Export it, or remove it there"));
        let value = env::var(entry).ok().with_context(missing)?;
        let is_place = value.starts_with('/') || value.starts_with("http");
        self.secrets.extend(Some(value.clone()).filter(|value| value.len() >= SHORTEST_SECRET && !is_place));
        self.variables.insert(entry.to_owned(), value.into());
        Ok(())
    }

    /// The program, the script that an interpreter is given, and paths that start with `./` are files to show.
    fn add_words(&mut self, words: &[String], dir: &Path, subject: &Subject) -> Result<()> {
        let (name, arguments) = words.split_first().context("the agent has no command")?;
        let program = self.find_program(name, dir)?;
        let is_installed = self.sandbox.as_ref().is_none_or(|sandbox| sandbox.shows(&program));
        self.add_file(&program)?;

        for (at, word) in arguments.iter().enumerate() {
            let is_relative = word.starts_with("./") || word.starts_with("../");
            let is_script = at == 0 && is_installed && word.starts_with('/');
            let path = dir.join(word);
            if (is_relative || is_script) && path.is_file() && !tells_of_fixes(&path, dir, subject) {
                self.add_file(&path)?;
            } else {
                self.words.push(word.into());
            }
        }
        Ok(())
    }

    fn add_file(&mut self, file: &Path) -> Result<()> {
        if self.sandbox.as_ref().is_none_or(|sandbox| sandbox.shows(file)) {
            self.words.push(file.into());
            return Ok(());
        }
        let inside = Path::new(OWN_FILES).join(self.words.len().to_string()).join(file.file_name().unwrap_or_default());
        self.own_files.insert(inside.clone(), file.canonicalize()?);
        self.words.push(inside.into());
        Ok(())
    }

    fn find_program(&self, name: &str, dir: &Path) -> Result<PathBuf> {
        let found: Vec<PathBuf> = match name.contains('/') {
            true => vec![from_experiment(name.as_ref(), dir)],
            false => self.search.iter().map(|bin| bin.join(name)).filter(|path| path.is_file()).collect(),
        };
        let Some(first) = found.first().filter(|path| path.is_file()) else {
            bail!(UsageError(format!(
                "`agent` starts with `{name}`, which is not found. Give each word its own string, \
                 and start a path in the experiment folder with ./"
            )));
        };
        match &self.sandbox {
            Some(sandbox) if !name.contains('/') => {
                found.iter().find(|path| sandbox.shows(path)).cloned().ok_or_else(|| {
                    let real = first.canonicalize().unwrap_or_else(|_| first.clone());
                    let advice = "Add the folders of its installation, and of its interpreter, to `agent_paths`";
                    UsageError(format!("the sandbox hides `{name}`, which is {}. {advice}", real.display())).into()
                })
            }
            _ => Ok(first.clone()),
        }
    }
}
