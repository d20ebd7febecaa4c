//! Talking to a JVM that compiles and tests. `java/host/Server.java` is the other end.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::event::Event;
use super::layout::{Layout, TREE};
use super::request::Request;
use super::toolchain::Toolchain;
use crate::process::{self, Capture, Child, Deadline, TICK};
use crate::text;

/// How a request ended. After any but `Finished`, the JVM is of no more use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum End {
    #[default]
    Finished,
    TimedOut,
    /// The code under test ended the JVM.
    Exited,
}

/// What the code that a JVM has run may have done to it, from the least to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    Sound,
    /// It may have left something in the JDK, though nothing was seen.
    Suspect,
    /// It has left something there.
    Spoiled,
    Dead,
}

/// The JVM died, and did not say why.
#[derive(Debug, thiserror::Error)]
#[error("the JVM died: {0}")]
pub struct Died(String);

/// patchdeck's own Java code threw this.
#[derive(Debug, thiserror::Error)]
#[error("the warm JVM failed: {0}")]
pub struct Threw(pub String);

pub struct Jvm {
    child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
    /// Starts each event, so that nothing a test prints is taken for one.
    mark: String,
    tree: PathBuf,
    condition: Condition,
    charged: Duration,
    busy: Duration,
}

impl Jvm {
    /// Starts a JVM in `tree`, which holds a built project.
    pub fn start(tools: &Toolchain, tree: &Path, layout: &Layout) -> Result<Self> {
        Self::start_with(&[], tools, tree, layout)
    }

    /// Likewise one that is slower in its first seconds, and faster after them.
    pub fn start_optimising(tools: &Toolchain, tree: &Path, layout: &Layout) -> Result<Self> {
        Self::start_with(&Toolchain::OPTIMISING, tools, tree, layout)
    }

    fn start_with(last_options: &[&str], tools: &Toolchain, tree: &Path, layout: &Layout) -> Result<Self> {
        let mut command = java_command(tools, tree, layout);
        command.args(last_options);
        command.arg("-cp").arg(tools.classes()?.join("host")).arg("patchdeck.Server");
        let mut jvm = Self::spawn(command, tree)?;
        jvm.set_up(tools, layout)?;
        Ok(jvm)
    }

    /// Tells it of the project. It forgets what it was told before.
    pub fn set_up(&mut self, tools: &Toolchain, layout: &Layout) -> Result<()> {
        let own_junit: Vec<PathBuf> =
            layout.tested_module().test_jvm.junit.iter().map(|it| self.tree.join(it)).collect();
        let tracer = [&[tools.classes()?.join("trace")], tools.jars.asm.as_deref().unwrap_or_default()].concat();
        let spelled = |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
        let setup = Request::Setup {
            mark: &self.mark.clone(),
            layout,
            junit: &spelled(&tools.junit_path(&own_junit)?),
            tracer: &spelled(&tracer),
        };
        // This is no `Died`, since no code under test has run.
        let end = self.request(&setup, tools.setup_timeout(), &mut |_| ()).map_err(|error| match error.downcast() {
            Ok(Died(said)) => anyhow!("the JVM did not start: {said}"),
            Err(other) => other,
        })?;
        ensure!(end == End::Finished, "the JVM did not start in time");
        Ok(())
    }

    fn spawn(mut command: Command, tree: &Path) -> Result<Self> {
        tracing::debug!(?command, "starting a JVM");
        let (output, writer) = std::io::pipe()?;
        command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
        let mut child = process::spawn(command)?;
        let input = child.inner.stdin.take().context("the JVM has no input")?;
        let (sender, lines) = mpsc::sync_channel(16);
        thread::spawn(move || process::read_lines(output, |line| sender.send(line).is_ok()));
        let mark = format!("{:016x}", fastrand::u64(..));
        Ok(Self {
            child,
            input,
            lines,
            mark,
            tree: tree.to_owned(),
            condition: Condition::Sound,
            charged: Duration::ZERO,
            busy: Duration::ZERO,
        })
    }

    /// A folder that it can read and write, and that is emptied with its tree.
    pub fn scratch(&self) -> PathBuf {
        self.tree.join(Toolchain::TEMPORARY).join("patchdeck")
    }

    pub fn condition(&self) -> Condition {
        self.condition
    }

    /// How much of its limit the last request used.
    pub fn charged(&self) -> Duration {
        self.charged
    }

    /// About how much CPU time it used.
    pub fn busy(&self) -> Duration {
        self.busy
    }

    /// Sends a request, and hands over its events. Whatever else the JVM prints is a `Log`.
    pub fn request(&mut self, request: &Request, limit: Duration, on_event: &mut dyn FnMut(Event)) -> Result<End> {
        process::check_stop()?;
        ensure!(self.condition != Condition::Dead, "the JVM was asked for more after its end");
        // A failed write means a dead JVM, which the reading finds and explains.
        let _ = self.input.write_all(request.line(&self.tree).as_bytes());
        let end = self.read_answer(limit, on_event);
        if !matches!(end, Ok(End::Finished)) {
            self.condition = Condition::Dead;
        }
        end
    }

    /// After a trace has timed out: has the JVM tell what it has seen so far, and end.
    pub fn interrupt(&mut self, limit: Duration, on_event: &mut dyn FnMut(Event)) -> Result<End> {
        let _ = self.input.write_all(b"\n");
        self.read_answer(limit, on_event)
    }

    fn read_answer(&mut self, limit: Duration, on_event: &mut dyn FnMut(Event)) -> Result<End> {
        let mut deadline = Deadline::new(limit, self.child.inner.id());
        let end = self.read_until(&mut deadline, on_event);
        self.charged = deadline.charged();
        self.busy = deadline.busy();
        end
    }

    fn read_until(&mut self, deadline: &mut Deadline, on_event: &mut dyn FnMut(Event)) -> Result<End> {
        let mut stray = Capture::default();
        loop {
            match self.lines.recv_timeout(TICK) {
                Ok(line) => {
                    if let Some(end) = self.read_line(&line, &mut stray, on_event)? {
                        return Ok(end);
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    process::check_stop()?;
                    let said = stray.finish();
                    let said = if said.is_empty() { "it said nothing" } else { said.trim() };
                    bail!(Died(text::clip(said, 500).into()));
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

    /// How the request ended, if this line says so.
    fn read_line(&mut self, line: &str, stray: &mut Capture, on_event: &mut dyn FnMut(Event)) -> Result<Option<End>> {
        let (printed, event) = line.split_once(&self.mark).unwrap_or((line, ""));
        if !printed.is_empty() {
            stray.push(printed);
            on_event(Event::Log { text: printed.to_owned() });
        }
        if event.is_empty() {
            return Ok(None);
        }
        match serde_json::from_str(event).context("the JVM sent a garbled event")? {
            Event::Done => return Ok(Some(End::Finished)),
            Event::Exit => return Ok(Some(End::Exited)),
            Event::Error { trace } => bail!(Threw(text::clip(&trace, 2000).into())),
            Event::Suspect => self.condition = self.condition.max(Condition::Suspect),
            Event::Spoiled => self.condition = Condition::Spoiled,
            other => on_event(other),
        }
        Ok(None)
    }
}

fn java_command(tools: &Toolchain, tree: &Path, layout: &Layout) -> Command {
    let jvm = &layout.tested_module().test_jvm;
    let libraries: Vec<&Path> = layout.libraries().map(Path::new).collect();
    let mut command = tools.command_reading(&libraries, Path::new("/bin/sh"), tree, &[]);
    // A sandbox starts at the top of the tree.
    command.args(["-c", "cd -- \"$0\" && exec \"$@\""]).arg(tree.join(&jvm.working_dir)).arg(tools.jdk.tool("java"));
    command.args(tools.java_options(tree)).arg("-XX:MetaspaceSize=96m");
    // The project's own options may set another heap, or choose a collector.
    let sets = |part: &str| jvm.options.iter().any(|option| option.contains(part));
    if !sets("-Xmx") {
        // Room for several patches between collections.
        command.arg(format!("-Xms{}m", tools.validation.heap_mib().min(256)));
    }
    if !sets("GC") {
        command.arg(Toolchain::COLLECTOR);
    }
    command.args(jvm.options.iter().map(|option| option.replace(TREE, &tree.to_string_lossy())));
    command
}
