//! `debug`: single stages of a round, on their own.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};

use crate::config::UsageError;
use crate::disguise::Disguise;
use crate::patch::{self, Options, Tree};
use crate::record::BugId;
use crate::store::{Folder, paths};
use crate::{failure, text};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    stage: Stage,
}

#[derive(clap::Subcommand)]
enum Stage {
    /// Apply a reply to a tree, or say why not
    #[command(after_help = "Prints the canonical diff, and lists the repairs on stderr. \
        Exit 0: applied. Exit 1: refused, and no file was changed.\n\n\
        Example:\n  patchdeck debug apply --root lang-1 reply.txt")]
    Apply {
        /// The project whose files to change, such as a Defects4J checkout
        #[arg(long, value_name = "DIR")]
        root: PathBuf,
        /// A model's reply, or a diff
        reply: PathBuf,
        /// Accept whole Java methods too, as `patch_format = "method"` does
        #[arg(long)]
        methods: bool,
    },
    /// Print the failure summary of a failing_tests file
    #[command(after_help = "Example:\n  patchdeck debug summarize lang-1/failing_tests")]
    Summarize {
        /// As `defects4j test` writes it: `--- Class::method` lines, each followed by a stack trace
        file: PathBuf,
    },
    /// Swap a bug's real names and those of its disguise, from stdin to stdout
    #[command(
        after_help = "Example:\n  patchdeck prompt my-run Lang-1 masked | patchdeck debug disguise my-run Lang-1"
    )]
    Disguise {
        /// The experiment folder
        dir: PathBuf,
        /// As the manifest spells it
        bug: String,
    },
    /// Print, as JSON, a bug's first prompts and how well they cover its fix. For the benchmark; no contract
    #[command(hide = true)]
    Context {
        dir: PathBuf,
        bug: String,
        /// Only check the bug out and run its triggers
        #[arg(long)]
        only_build: bool,
    },
    /// Run a command, and pass its connections to one address on to a socket. For an agent's sandbox; no contract
    #[command(hide = true)]
    Relay {
        address: SocketAddr,
        socket: PathBuf,
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.stage {
        Stage::Apply { root, reply, methods } => apply(&root, &reply, methods),
        Stage::Summarize { file } => summarize(&file),
        Stage::Disguise { dir, bug } => swap_names(&dir, &BugId::new(bug)),
        Stage::Relay { address, socket, command } => {
            let status = crate::agent::relay(address, &socket, Command::new(&command[0]).args(&command[1..]))?;
            Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
        }
        Stage::Context { dir, bug, only_build } => {
            if let Some(survey) = crate::engine::survey::survey(&dir, &bug, only_build)? {
                writeln!(io::stdout(), "{}", serde_json::to_string(&survey)?)?;
            }
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn apply(root: &Path, reply: &Path, methods: bool) -> Result<ExitCode> {
    if !root.is_dir() {
        bail!(UsageError(format!("--root {} is not a folder", root.display())));
    }
    let reply =
        patch::read_file(reply).map_err(|error| UsageError(format!("cannot read {}: {error}", reply.display())))?;
    match patch::apply(&open_tree(root)?, &reply, Options { methods, ..Options::default() })?.result {
        Ok(patch) => {
            patch.write_to(root)?;
            for repair in &patch.repairs {
                eprintln!("repair: {}", text::neutralise(repair));
            }
            if patch.is_empty() {
                eprintln!("empty: The reply changes nothing.");
            }
            let diff = patch.diff();
            if io::stdout().is_terminal() {
                write!(io::stdout(), "{}", text::neutralise(&text::decode(&diff)))?;
            } else {
                io::stdout().write_all(&diff)?;
            }
            Ok(ExitCode::SUCCESS)
        }
        Err(refusal) => {
            eprintln!("{}: {}", refusal.status, text::neutralise(&refusal.message));
            Ok(ExitCode::FAILURE)
        }
    }
}

/// A Defects4J checkout names its source folders. Any other tree is taken to follow the usual conventions.
fn open_tree(root: &Path) -> Result<Tree> {
    let properties = std::fs::read_to_string(root.join("defects4j.build.properties")).unwrap_or_default();
    let folder = |key: &str| properties.lines().find_map(|line| Some(line.strip_prefix(key)?.trim().to_owned()));
    let mut tree = Tree::open(root, &[folder("d4j.dir.src.classes=").unwrap_or_default()], "UTF-8")?;
    let usual = || ["test", "tests", "src/test"].map(str::to_owned).to_vec();
    tree.protect(&folder("d4j.dir.src.tests=").map_or_else(usual, |tests| vec![tests]));
    Ok(tree)
}

fn summarize(file: &Path) -> Result<ExitCode> {
    let bytes = std::fs::read(file).map_err(|error| UsageError(format!("cannot read {}: {error}", file.display())))?;
    let text = text::decode(&bytes);
    let failures = failure::parse_failing_tests(&text);
    if text.trim().is_empty() {
        writeln!(io::stdout(), "No test fails.")?;
    } else if failures.is_empty() {
        bail!(UsageError(format!(
            "{} is not a failing_tests file: it has no `--- Class::method` line",
            file.display()
        )));
    } else {
        writeln!(io::stdout(), "{}", failure::summarize_without_sources(failures))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn swap_names(dir: &Path, bug: &BugId) -> Result<ExitCode> {
    let disguise: Option<Disguise> = Folder::open(dir)?.read_json(&paths::disguise(bug))?;
    let advice = || UsageError(format!("{bug} has no disguise yet. `patchdeck prompt` makes one for a disguised arm"));
    let swapped = disguise.with_context(advice)?.swap(&text::decode(&patch::read_from(io::stdin())?));
    let shown = if io::stdout().is_terminal() { text::neutralise(&swapped) } else { swapped.as_str().into() };
    io::stdout().write_all(shown.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
