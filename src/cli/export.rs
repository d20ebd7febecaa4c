//! `patchdeck export`: a replication package.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use crate::config::{self, Settings};
use crate::report::{self, Private};
use crate::store::Folder;
use crate::text::neutralise;

/// How the name of a variable ends if its value is a secret.
const SECRET_ENDS: [&str; 4] = ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD"];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck export my-run
  patchdeck export my-run artifact && tar czf artifact.tar.gz artifact")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// The new folder for the package [default: the experiment's name and `-package`]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let folder = Folder::open(&args.dir)?;
    let out = args.out.unwrap_or_else(|| format!("{}-package", folder.name()).into());
    for remark in report::export(&folder, &out, &private(&folder, &args.dir)?)? {
        eprintln!("note: {}", neutralise(&remark));
    }
    writeln!(io::stdout(), "{}", out.display())?;
    Ok(ExitCode::SUCCESS)
}

/// What a run here may have met. Settings that no longer load name nothing.
fn private(folder: &Folder, dir: &Path) -> Result<Private> {
    let current = config::load(folder.root()).ok();
    let recorded = folder.plan()?.map(|plan| plan.settings);
    let mut settings: Vec<Settings> = current.into_iter().chain(recorded).collect();
    Ok(Private { keys: keys(&mut settings), folders: local_folders(folder, dir, &settings)? })
}

/// The values of the variables that the settings name as keys, or that are named like a secret.
fn keys(settings: &mut [Settings]) -> Vec<String> {
    let models = settings.iter_mut().flat_map(Settings::all_models_mut);
    let named: Vec<String> = models.filter_map(|model| model.api_key_env.clone()).collect();
    let is_secret =
        |name: &str| named.iter().any(|own| own == name) || SECRET_ENDS.iter().any(|end| name.ends_with(end));

    let secrets = std::env::vars_os().filter(|(name, _)| is_secret(&name.to_string_lossy()));
    secrets.map(|(_, key)| key.to_string_lossy().trim().to_owned()).collect()
}

/// `dir` is the experiment folder as the user spelled it, perhaps through a link.
fn local_folders(folder: &Folder, dir: &Path, settings: &[Settings]) -> Result<Vec<PathBuf>> {
    let mut folders = vec![folder.root().to_owned(), std::path::absolute(dir)?];
    let variables = ["HOME", "PATCHDECK_CACHE", "XDG_CACHE_HOME"];
    folders.extend(variables.into_iter().filter_map(std::env::var_os).map(PathBuf::from));
    folders.extend(directories::BaseDirs::new().map(|dirs| dirs.cache_dir().to_owned()));
    for Settings { subject, .. } in settings {
        folders
            .extend([&subject.home, &subject.java_home, &subject.root, &subject.repo].into_iter().flatten().cloned());
    }
    Ok(folders)
}
