//! `patchdeck demo`: the bundled experiment.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};

use crate::config::{self, UsageError};
use crate::engine::RunOptions;
use crate::store::{self, paths};

static DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/experiments/demo");
/// It has the same project and bugs, which are written beside it.
static AGENT_DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/experiments/demo-agent");

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck demo
  patchdeck demo my-demo --headless
  patchdeck demo agent-demo --agent
  patchdeck demo local-demo --model ollama:qwen2.5-coder:7b
  patchdeck demo vllm-demo --model my-model --base-url http://localhost:8000/v1")]
pub struct Args {
    /// Where to write the experiment. If it is there already, it goes on
    #[arg(default_value = "patchdeck-demo")]
    dir: PathBuf,
    /// Stay in the foreground and print progress
    #[arg(long)]
    headless: bool,
    /// Compare a model with tools against one without, in an experiment of its own
    #[arg(long)]
    agent: bool,
    /// Ask a real model in place of the scripted replies. PROVIDER is openai (the default),
    /// openai_responses, anthropic or ollama
    #[arg(long, value_name = "[PROVIDER:]NAME")]
    model: Option<String>,
    /// The address of that model's server
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let parts: &[&Dir] = if args.agent { &[&DEMO, &AGENT_DEMO] } else { &[&DEMO] };
    let bundled = parts[parts.len() - 1]
        .get_file(paths::SETTINGS)
        .and_then(|file| file.contents_utf8())
        .context("the demo has no settings")?;
    let settings = match &args.model {
        Some(model) => with_model(bundled, model, args.base_url.as_deref())?,
        None => bundled.to_owned(),
    };
    let wanted = config::parse(&settings)?;
    let dir = &args.dir;
    let is_begun = dir.join(BEGUN).exists();
    if dir.join(paths::SETTINGS).exists() && !is_begun {
        let found = config::load(dir)?;
        let named =
            |settings: &config::Settings| settings.model.as_ref().map(|model| (model.provider, model.name.clone()));
        if found.subject.bugs != wanted.subject.bugs || named(&found) != named(&wanted) {
            bail!(UsageError(format!(
                "{0} holds another experiment, or the demo with another model. Name a new folder, or go on with `patchdeck run {0}`",
                dir.display()
            )));
        }
    } else if !is_begun && fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_some()) {
        bail!(UsageError(format!("{} is not empty; name a new folder for the demo", dir.display())));
    } else {
        store::replace(&dir.join(BEGUN), b"")?;
        parts
            .iter()
            .try_for_each(|part| extract(part, dir))
            .with_context(|| format!("cannot write the demo to {}", dir.display()))?;
        store::replace(
            &dir.join(paths::SETTINGS),
            super::new_experiment::with_sandbox_if_it_works(&settings).as_bytes(),
        )?;
        fs::remove_file(dir.join(BEGUN))?;
    }
    super::run::start(dir, RunOptions::default(), args.headless)
}

/// Present while the folder is being written, so that a half-written demo is written again.
const BEGUN: &str = ".unfinished";

fn extract(from: &Dir, to: &Path) -> std::io::Result<()> {
    for entry in from.entries().iter().filter(|entry| !paths::OUTPUT.iter().any(|name| entry.path() == *name)) {
        match entry {
            include_dir::DirEntry::Dir(dir) => {
                fs::create_dir_all(to.join(dir.path())).and_then(|()| extract(dir, to))?
            }
            include_dir::DirEntry::File(file) => fs::write(to.join(file.path()), file.contents())?,
        }
    }
    Ok(())
}

/// The settings with their `[model]` table replaced.
fn with_model(settings: &str, model: &str, base_url: Option<&str>) -> Result<String> {
    let is_provider =
        |(provider, _): &(&str, &str)| ["openai", "openai_responses", "anthropic", "ollama"].contains(provider);
    let (provider, name) = model.split_once(':').filter(is_provider).unwrap_or(("openai", model));
    let mut table = format!("provider = \"{provider}\"\nname = {}\n", toml::Value::from(name));
    table.extend(base_url.map(|url| format!("base_url = {}\n", toml::Value::from(url))));
    let (before, rest) = settings.split_once("\n[model]\n").context("the demo has no [model]")?;
    Ok(format!("{before}\n[model]\n{table}{}", rest.find("\n[").map_or("", |next| &rest[next..])))
}
