//! A program as the model: the prompt on its stdin, the reply on its stdout, in an empty folder.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdout};

use super::{Answer, Fault, FaultKind};
use crate::config::{ModelSettings, UsageError};
use crate::record::{Message, Role};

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
        let search = std::env::var_os("PATH").unwrap_or_default();
        let homes = if name.contains('/') { vec![dir.clone()] } else { std::env::split_paths(&search).collect() };
        let Some(path) = homes.into_iter().map(|home| home.join(&name)).find(|path| path.is_file()) else {
            bail!(UsageError(format!(
                "the model's `command` starts with `{name}`, which is not found. Give each word its own string, \
                 and start a path in the experiment folder with ./"
            )));
        };
        let is_relative = |word: &str| word.starts_with("./") || word.starts_with("../");
        let arguments = words.map(|word| if is_relative(word) { dir.join(word) } else { word.into() }).collect();
        Ok(Self { name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path, arguments })
    }

    pub async fn ask(&self, messages: &[Message], answer: &mut Answer<'_>) -> Result<(), Fault> {
        let broken = |error: io::Error| Fault::new(FaultKind::Failed, format!("cannot run `{}`: {error}", self.name));
        let folder = tempfile::tempdir().map_err(broken)?;
        let mut prompt = tempfile::tempfile().map_err(broken)?;
        prompt.write_all(transcript(messages).as_bytes()).and_then(|()| prompt.rewind()).map_err(broken)?;
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).current_dir(folder.path()).env("PWD", folder.path()).env_remove("OLDPWD");
        command.stdin(prompt).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = crate::process::spawn(command).map_err(|error| {
            Fault::new(FaultKind::Fatal, format!("cannot start `{}`: {}", self.name, error.root_cause()))
        })?;
        let pipes = child.inner.stdout.take().zip(child.inner.stderr.take());
        let (stdout, stderr) = pipes.ok_or_else(|| broken(io::ErrorKind::BrokenPipe.into()))?;
        let mut stdout = ChildStdout::from_std(stdout).map_err(broken)?;
        let mut stderr = ChildStderr::from_std(stderr).map_err(broken)?;

        let (mut pending, mut complaints) = (Vec::new(), Vec::new());
        let (mut has_stdout, mut has_stderr) = (true, true);
        let mut exit = None;
        // A helper that the program leaves behind may hold the pipes open, so their end is not waited for.
        let status = loop {
            pending.reserve(8192);
            complaints.reserve(8192);
            tokio::select! {
                biased;
                read = stdout.read_buf(&mut pending), if has_stdout => {
                    has_stdout = read.map_err(broken)? > 0;
                    let whole = if has_stdout { whole_characters(&pending) } else { pending.len() };
                    answer.add_text(&crate::text::decode(pending.drain(..whole).as_slice()))?;
                }
                read = stderr.read_buf(&mut complaints), if has_stderr => {
                    has_stderr = read.map_err(broken)? > 0;
                    complaints.drain(..complaints.len().saturating_sub(STDERR_KEPT));
                }
                () = tokio::time::sleep(Duration::from_millis(if exit.is_some() && has_stdout { 2000 } else { 10 })) => {
                    match exit {
                        Some(status) => break status,
                        None => exit = child.inner.try_wait().map_err(broken)?,
                    }
                }
            }
        };
        if !status.success() {
            let complaints = String::from_utf8_lossy(&complaints);
            let last: Vec<&str> = complaints.trim_end().rsplitn(4, '\n').take(3).collect();
            let last: Vec<&str> = last.into_iter().rev().collect();
            let message = format!("`{}` failed with {status}: {}", self.name, last.join(" "));
            return Err(Fault::new(FaultKind::Passing(None), message).billed());
        }
        if answer.reply.text.trim().is_empty() {
            return Err(Fault::new(FaultKind::Passing(None), format!("`{}` printed no reply", self.name)).billed());
        }
        answer.is_whole = true;
        Ok(())
    }
}

/// The length of `bytes` without a character at their end that is still incomplete.
fn whole_characters(bytes: &[u8]) -> usize {
    std::str::from_utf8(bytes)
        .err()
        .filter(|error| error.error_len().is_none())
        .map_or(bytes.len(), |error| error.valid_up_to())
}

/// The first prompt as it is; each later message under a heading.
fn transcript(messages: &[Message]) -> String {
    let headed = messages.iter().enumerate().map(|(at, message)| match (at, message.role) {
        (0, _) => message.content.clone(),
        (_, Role::Assistant) => format!("\n\n=== Your reply ===\n\n{}", message.content),
        (_, Role::User) => format!("\n\n=== Feedback ===\n\n{}", message.content),
    });
    headed.collect()
}
