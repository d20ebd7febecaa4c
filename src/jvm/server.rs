//! Talking to a warm JVM. `java/host/Server.java` is the other end.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Toolchain;
use crate::process::{self, Capture, Child, Deadline, TICK};

/// With fewer sources than this, optimising javac and JUnit costs more than it ever saves.
const SMALL_PROJECT: usize = 25;

/// How a project is built and tested. Paths inside the checkout are relative to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Build {
    pub main: Javac,
    pub test: Javac,
    pub test_classpath: Vec<String>,
}

/// One call of javac.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Javac {
    pub output: String,
    /// All but the paths.
    pub options: Vec<String>,
    pub classpath: Vec<String>,
    pub files: Vec<String>,
}

impl Javac {
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().skip_while(|option| *option != name).nth(1).map(String::as_str)
    }

    fn fields(&self) -> [String; 4] {
        [self.output.clone(), self.options.join("\n"), self.classpath.join("\n"), self.files.join("\n")]
    }
}

/// How a request ended. After any but `Finished`, the JVM is of no more use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Finished,
    TimedOut,
    /// The code under test ended the JVM.
    Exited,
}

/// The JVM died, and did not say why.
#[derive(Debug, thiserror::Error)]
#[error("the JVM died: {0}")]
pub struct Died(String);

pub struct Jvm {
    child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
    mark: String,
    spent: bool,
    tainted: bool,
    /// How much of its limit the last finished request used.
    pub(super) charged: Duration,
}

impl Jvm {
    /// Starts a JVM in `checkout`, which holds a built project.
    pub fn start(tools: &Toolchain, checkout: &Path, build: &Build) -> Result<Self> {
        Self::launch(tools, checkout, build, build.main.files.len() + build.test.files.len() < SMALL_PROJECT)
    }

    /// A JVM for coverage. It runs each test once, in a new class loader, so optimising would be wasted.
    pub fn start_briefly(tools: &Toolchain, checkout: &Path, build: &Build) -> Result<Self> {
        Self::launch(tools, checkout, build, true)
    }

    fn launch(tools: &Toolchain, checkout: &Path, build: &Build, is_brief: bool) -> Result<Self> {
        let classes = tools.classes()?;
        let mut command = tools.command(&tools.jdk.tool("java"), checkout, &[]);
        command.args(tools.java_options(checkout)).args(["-XX:+UseSerialGC", "-XX:MetaspaceSize=96m"]);
        // Room for several patches between collections.
        command.arg(format!("-Xms{}m", tools.validation.heap_mib().min(256)));
        if is_brief {
            command.args(Toolchain::QUICK_START);
        }
        command.arg("-cp").arg(classes.join("host")).arg("patchdeck.Server");
        let (output, writer) = std::io::pipe()?;
        command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
        let mut child = process::spawn(command)?;
        let input = child.inner.stdin.take().context("the JVM has no input")?;
        let (sender, lines) = mpsc::sync_channel(16);
        thread::spawn(move || process::read_lines(output, |line| sender.send(line).is_ok()));
        let mark = format!("{:016x}", fastrand::u64(..));
        let mut jvm =
            Self { child, input, lines, mark: mark.clone(), spent: false, tainted: false, charged: Duration::ZERO };

        let path = |package: &str, jars: &[PathBuf]| {
            let entries = [&[classes.join(package)], jars].concat();
            entries.iter().map(|entry| entry.to_string_lossy()).collect::<Vec<_>>().join("\n")
        };
        let test_path: Vec<_> =
            build.test_classpath.iter().map(|entry| checkout.join(entry).display().to_string()).collect();
        let mut setup = vec!["setup".to_owned(), mark];
        setup.extend(build.main.fields().into_iter().chain(build.test.fields()));
        setup.extend([test_path.join("\n"), path("junit", &tools.jars.junit)]);
        setup.push(path("trace", tools.jars.asm.as_deref().unwrap_or_default()));
        // Not a `Died`: no code under test has run.
        let started = jvm.request(&setup, tools.setup_timeout(), &mut |_| ());
        let end = started.map_err(|error| match error.downcast::<Died>() {
            Ok(Died(said)) => anyhow::anyhow!("the JVM did not start: {said}"),
            Err(other) => other,
        })?;
        ensure!(end == End::Finished, "the JVM did not start in time");
        Ok(jvm)
    }

    /// Whether it can take another request.
    pub fn is_alive(&self) -> bool {
        !self.spent
    }

    /// Whether it is as good as new for another patch.
    pub fn is_clean(&self) -> bool {
        !self.spent && !self.tainted
    }

    /// Sends a request, and hands over its events. Whatever else the JVM prints is a `log` event.
    pub fn request(
        &mut self,
        fields: &[impl AsRef<str>],
        limit: Duration,
        on_event: &mut dyn FnMut(&[String]),
    ) -> Result<End> {
        process::check_stop()?;
        ensure!(!self.spent, "the JVM was asked for more after its end");
        self.spent = true;
        let line = fields.iter().map(|field| escape(field.as_ref())).collect::<Vec<_>>().join("\t") + "\n";
        // A failed write means a dead JVM, which the reading below finds and explains.
        let _ = self.input.write_all(line.as_bytes());
        let mut deadline = Deadline::new(limit, self.child.group());
        let mut stray = Capture::default();
        loop {
            match self.lines.recv_timeout(TICK) {
                Ok(line) => {
                    let (printed, event) = line.split_once(&self.mark).unwrap_or((&line, ""));
                    if !printed.is_empty() {
                        stray.push(printed);
                        on_event(&["log".to_owned(), printed.to_owned()]);
                    }
                    let event: Vec<String> = event.split('\t').skip(1).map(unescape).collect();
                    match event.first().map(String::as_str) {
                        None => {}
                        Some("done") => {
                            (self.spent, self.charged) = (false, deadline.charged());
                            return Ok(End::Finished);
                        }
                        Some("exit") => return Ok(End::Exited),
                        Some("retire") => self.tainted = true,
                        Some("error") => {
                            bail!("the warm JVM failed: {}", crate::text::clip(&event[1..].concat(), 2000))
                        }
                        Some(_) => on_event(&event),
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    process::check_stop()?;
                    let said = stray.finish();
                    bail!(Died(if said.is_empty() {
                        "it said nothing".into()
                    } else {
                        crate::text::clip(said.trim(), 500).into()
                    }));
                }
            }
            if deadline.tick() {
                process::check_stop()?;
                if deadline.has_passed() {
                    return Ok(End::TimedOut);
                }
            }
        }
    }

    /// Whether an error of [`Self::request`] is the JVM's unexplained death.
    pub fn died(error: &anyhow::Error) -> bool {
        error.is::<Died>()
    }
}

fn escape(field: &str) -> String {
    field.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r")
}

fn unescape(field: &str) -> String {
    let mut text = String::with_capacity(field.len());
    let mut chars = field.chars();
    while let Some(c) = chars.next() {
        text.push(match (c == '\\').then(|| chars.next()).flatten() {
            Some('t') => '\t',
            Some('n') => '\n',
            Some('r') => '\r',
            _ => c,
        });
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_is_undone_exactly() {
        let field = "a\\n\tb\r\n\\";
        assert!(!escape(field).contains(['\t', '\n', '\r']));
        assert_eq!(unescape(&escape(field)), field);
    }
}
