//! `patchdeck doctor`: checks all that a run needs, and says how to fix what is missing.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::doctor_model::{try_model, try_tools};
use crate::agent::Agent;
use crate::config::{self, Settings, SolverKind, SubjectKind};
use crate::jvm::{Cache, Jars, Jdk, Toolchain};
use crate::record::BugId;
use crate::subject::Subject;
use crate::text::{clip, count, neutralise};
use crate::{process, prompt};

#[derive(clap::Args)]
#[command(after_help = "With a folder, each of its models gets a short call or two, which [limits] does not count.

Examples:
  patchdeck doctor
  patchdeck doctor pilot")]
pub struct Args {
    /// An experiment, to check its settings, manifest and models too
    dir: Option<PathBuf>,
}

pub fn run(Args { dir }: Args) -> Result<ExitCode> {
    let mut doctor = Doctor::default();
    match dir {
        None => doctor.machine(&Settings::default(), None)?,
        Some(dir) => {
            let dir = std::path::absolute(dir)?;
            let settings = config::load(&dir)?;
            let arms = prompt::templates(&settings, &dir).map(|_| format!("arms {}", settings.arms.join(", ")));
            doctor.check("settings", arms)?;
            settings.warnings().iter().try_for_each(|warning| doctor.say("note", "settings", warning))?;
            doctor.machine(&settings, Some(&dir))?;
            doctor.models(&settings, &dir)?;
        }
    }
    if doctor.failures > 0 {
        writeln!(io::stdout(), "\n{} to fix", count(doctor.failures, "thing"))?;
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

#[derive(Default)]
struct Doctor {
    failures: usize,
}

impl Doctor {
    fn say(&self, state: &str, name: &str, text: &str) -> Result<()> {
        let text = neutralise(text.trim()).replace('\n', &format!("\n{:16}", ""));
        Ok(writeln!(io::stdout(), "{state:<5} {name:<9} {text}")?)
    }

    fn fail(&mut self, name: &str, error: &anyhow::Error) -> Result<()> {
        self.failures += 1;
        self.say("FAIL", name, &format!("{error:#}"))
    }

    fn check(&mut self, name: &str, found: Result<String>) -> Result<()> {
        match found {
            Ok(text) => self.say("ok", name, &text),
            Err(error) => self.fail(name, &error),
        }
    }

    fn machine(&mut self, settings: &Settings, experiment: Option<&Path>) -> Result<()> {
        let dir = experiment.unwrap_or(Path::new("."));
        let is_defects4j = settings.subject.kind == SubjectKind::Defects4j;
        let name = if is_defects4j { "Defects4J" } else { "subject" };
        let catalog = Subject::catalog(settings, dir);
        let subject = match &catalog {
            Ok(catalog) => {
                if experiment.is_some() {
                    let list = |bugs: Vec<BugId>| {
                        let names: Vec<&str> = bugs.iter().map(BugId::as_str).collect();
                        format!("{}: {}", count(bugs.len(), "bug"), clip(&names.join(", "), 60))
                    };
                    self.check("manifest", config::manifest(dir, catalog).map(list))?;
                }
                Some(Subject::open(settings, dir))
            }
            Err(error) if experiment.is_some() => self.fail(name, error).map(|()| None)?,
            Err(error) => self
                .say("note", name, &format!("{error:#}\nThe demo and local projects do without it"))
                .map(|()| None)?,
        };
        match subject {
            Some(Ok(subject)) => {
                let catalog = catalog.unwrap_or_default();
                let bugs = count(catalog.active.len(), "bug");
                let version = subject
                    .versions()
                    .defects4j
                    .map_or_else(|| format!("kind {}", settings.subject.kind), |version| format!("version {version}"));
                self.check(name, subject.preflight().map(|()| format!("{version}, with {bugs}")))?;
                let listed = experiment.and_then(|dir| config::manifest(dir, &catalog).ok()).unwrap_or_default();
                self.missing_programs(&subject, name, &listed, &catalog.active)?;
                self.tools(&subject.tools, is_defects4j)
            }
            // Opening stops at the first thing that is missing, so each is looked for on its own as well.
            Some(Err(error)) => self.fail(name, &error).and_then(|()| self.parts(settings, dir, &format!("{error:#}"))),
            None => self.parts(settings, dir, ""),
        }
    }

    /// What only some bugs need is a failure where the manifest lists one of them.
    fn missing_programs(&mut self, subject: &Subject, name: &str, listed: &[BugId], all: &[BugId]) -> Result<()> {
        let missing_for = |bugs: &[BugId]| bugs.iter().find_map(|bug| subject.missing_for(bug));
        match (missing_for(listed), missing_for(all)) {
            (Some(missing), _) => self.fail(name, &anyhow!(missing)),
            (None, Some(missing)) => self.say("note", name, &missing),
            (None, None) => Ok(()),
        }
    }

    fn parts(&mut self, settings: &Settings, dir: &Path, already_said: &str) -> Result<()> {
        let java_home = settings.subject.java_home.as_ref().map(|home| dir.join(home));
        match (Jdk::find(java_home.as_deref(), None), Jars::find(&[]), Cache::open()) {
            (Ok(jdk), Ok(jars), Ok(_)) => self.tools(&Toolchain::new(jdk, jars, &settings.validation)?, false),
            (jdk, jars, cache) => [("Java", jdk.err()), ("JUnit", jars.err()), ("cache", cache.err())]
                .into_iter()
                .filter_map(|(name, error)| Some((name, error.filter(|error| format!("{error:#}") != already_said)?)))
                .try_for_each(|(name, error)| self.fail(name, &error)),
        }
    }

    fn tools(&mut self, tools: &Toolchain, needs_locale: bool) -> Result<()> {
        let Toolchain { jdk, jars, cache, .. } = tools;
        let list = |jars: &[PathBuf]| jars.iter().map(|jar| jar.display().to_string()).collect::<Vec<_>>().join(", ");
        self.check("Java", tools.classes().map(|_| format!("JDK {} in {}", jdk.version, jdk.home.display())))?;
        self.say("ok", "JUnit", &list(&jars.junit))?;
        match &jars.asm {
            Ok(asm) => self.say("ok", "ASM", &list(&asm[..asm.len().min(1)]))?,
            Err(advice) => self.say("note", "ASM", &format!("arms that use coverage cannot run: {advice}"))?,
        }
        if needs_locale && tools.locale != "en_US.UTF-8" {
            let advice = "en_US.UTF-8 is missing, and some of Defects4J's tests depend on it. Add it with \
                        `sudo apt-get install locales && sudo localedef -i en_US -f UTF-8 en_US.UTF-8`";
            self.say("note", "locale", advice)?;
        } else {
            self.say("ok", "locale", tools.locale)?;
        }
        self.check("cache", cache.check_room().map(|()| cache.root().display().to_string()))?;
        let setting = if tools.validation.wrap.is_empty() { "sandbox" } else { "wrap" };
        match tools.wrapper() {
            Some(wrapper) => self.check(setting, try_wrap(tools).map(|()| format!("Java runs under {wrapper}"))),
            None => {
                let advice =
                    "code that a model wrote runs with your rights; `sandbox = true` in [validation] confines it";
                self.say("note", "sandbox", advice)
            }
        }
    }

    fn models(&mut self, settings: &Settings, dir: &Path) -> Result<()> {
        let mut tried = Vec::new();
        for arm in &settings.arms {
            let solver = settings.solver_of(arm);
            if solver == SolverKind::External {
                self.check("agent", find_agent(settings, arm, dir))?;
            } else if !tried.contains(&(settings.model_of(arm), solver)) {
                tried.push((settings.model_of(arm), solver));
                match settings.model_of(arm) {
                    Some(model) if solver == SolverKind::Tools => self.check("tools", try_tools(model, dir))?,
                    Some(model) => self.check("model", try_model(model, dir))?,
                    None => self.say("note", "model", "`run` needs one: fill in [model] in experiment.toml")?,
                }
            }
        }
        Ok(())
    }
}

/// It is not started, since that would cost money.
fn find_agent(settings: &Settings, arm: &str, dir: &Path) -> Result<String> {
    let own = &settings.arm[arm];
    let agent =
        Agent::resolve(own, dir, &*Subject::open(settings, dir)?).with_context(|| format!("the arm `{arm}`"))?;
    Ok(format!("{arm}: its program and variables are there; network {}", agent.network))
}

/// Under the wrapper, Java must start, and the checkout must be writable.
fn try_wrap(tools: &Toolchain) -> Result<()> {
    let checkout = tempfile::tempdir_in(tools.cache.root())?;
    let mut command = tools.command(Path::new("sh"), checkout.path(), &[]);
    command.args(["-c", "\"$0\" -Xmx32m -version && : > written"]).arg(tools.jdk.tool("java"));
    let advice = "fix `wrap` or `sandbox`, so that the JDK and {cache} can be read and {checkout} can be written";
    process::output(command, Duration::from_secs(300), "a trial command").context(advice)?;
    std::fs::metadata(checkout.path().join("written")).map(drop).context(advice)
}
