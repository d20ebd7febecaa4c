//! A program as the model: the prompt on its stdin, the reply on its stdout, in an empty folder.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{ChildStderr, ChildStdout};

use super::decoder::TextDecoder;
use super::reception::Reception;
use crate::config::{ModelSettings, UsageError, decode_text};
use crate::process;
use crate::provider::{Answer, Fault, FaultKind, MAX_REPLY_MIB};
use crate::record::{Message, transcript};

const STDERR_KEPT: usize = 64 << 10;

pub struct Program {
    name: String,
    path: PathBuf,
    arguments: Vec<PathBuf>,
}

impl Program {
    pub fn find(settings: &ModelSettings, dir: &Path) -> Result<Self> {
        let dir = std::path::absolute(dir)?;
        let mut words = settings.command.iter().flatten();
        let name = words.next().cloned().unwrap_or_default();
        let found = if name.contains('/') { Some(dir.join(&name)) } else { process::find_program(&name) };
        let Some(path) = found.filter(|path| path.is_file()) else {
            bail!(UsageError(format!(
                "the model's `command` starts with `{name}`, which is not found. Give each word its own string, \
                 and start a path in the experiment folder with ./"
            )));
        };
        let is_relative = |word: &str| word.starts_with("./") || word.starts_with("../");
        let arguments = words.map(|word| if is_relative(word) { dir.join(word) } else { word.into() }).collect();
        Ok(Self { name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path, arguments })
    }

    pub async fn ask(&self, messages: &[Message], reception: &mut Reception<'_>) -> Result<(), Fault> {
        let folder = tempfile::tempdir().map_err(|error| self.broken(error))?;
        let command = self.command(messages, folder.path()).map_err(|error| self.broken(error))?;
        let mut child = process::spawn(command).map_err(|error| {
            Fault::new(FaultKind::Fatal, format!("cannot start `{}`: {}", self.name, error.root_cause()))
        })?;
        let output = self.follow(&mut child.inner, reception).await?;

        if !output.status.success() {
            let message = format!("`{}` failed with {}: {}", self.name, output.status, last_lines(&output.stderr));
            return Err(Fault::midway(FaultKind::Transient, message));
        }
        // Only the whole output tells its encoding, so what was shown on the way is not kept.
        let text = decode_text(&output.stdout).unwrap_or_default();
        if text.trim().is_empty() {
            return Err(Fault::midway(FaultKind::Transient, format!("`{}` printed no reply", self.name)));
        }
        reception.answer.text = text;
        reception.answer.end();
        Ok(())
    }

    fn command(&self, messages: &[Message], folder: &Path) -> io::Result<Command> {
        let mut prompt = tempfile::tempfile()?;
        prompt.write_all(transcript(messages).as_bytes())?;
        prompt.rewind()?;

        let mut command = Command::new(&self.path);
        command.args(&self.arguments).current_dir(folder).env("PWD", folder).env_remove("OLDPWD");
        command.stdin(prompt).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }

    /// Reads the program's output until it has ended. A process that it leaves behind may hold the pipes open,
    /// so their end is not waited for.
    async fn follow(&self, child: &mut Child, reception: &mut Reception<'_>) -> Result<Output, Fault> {
        let broken = |error| self.broken(error);
        let mut stdout = Pipe::new(child.stdout.take().map(ChildStdout::from_std).transpose().map_err(broken)?);
        let mut stderr = Pipe::new(child.stderr.take().map(ChildStderr::from_std).transpose().map_err(broken)?);
        let mut decoder = TextDecoder::new();
        let mut exit = None;
        loop {
            let patience = Duration::from_millis(if exit.is_some() && stdout.is_open() { 2000 } else { 10 });
            tokio::select! {
                biased;
                read = stdout.read(), if stdout.is_open() => {
                    reception.show(&decoder.decode(read.map_err(broken)?));
                    if stdout.bytes.len() > MAX_REPLY_MIB << 20 {
                        return Err(Answer::too_large());
                    }
                }
                read = stderr.read(), if stderr.is_open() => {
                    read.map_err(broken)?;
                    stderr.bytes.drain(..stderr.bytes.len().saturating_sub(STDERR_KEPT));
                    reception.report();
                }
                () = tokio::time::sleep(patience) => match exit {
                    Some(status) => return Ok(Output { status, stdout: stdout.bytes, stderr: stderr.bytes }),
                    None => exit = child.try_wait().map_err(broken)?,
                }
            }
        }
    }

    fn broken(&self, error: io::Error) -> Fault {
        Fault::new(FaultKind::Failed, format!("cannot run `{}`: {error}", self.name))
    }
}

/// A pipe, until it ends, and what has been read from it.
struct Pipe<R> {
    reader: Option<R>,
    bytes: Vec<u8>,
}

impl<R: AsyncRead + Unpin> Pipe<R> {
    fn new(reader: Option<R>) -> Self {
        Self { reader, bytes: Vec::new() }
    }

    fn is_open(&self) -> bool {
        self.reader.is_some()
    }

    /// The next bytes; none at the end.
    async fn read(&mut self) -> io::Result<&[u8]> {
        let start = self.bytes.len();
        self.bytes.reserve(8192);
        if let Some(reader) = &mut self.reader
            && reader.read_buf(&mut self.bytes).await? == 0
        {
            self.reader = None;
        }
        Ok(&self.bytes[start..])
    }
}

fn last_lines(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let lines: Vec<&str> = text.trim_end().lines().collect();
    lines[lines.len().saturating_sub(3)..].join(" ")
}
