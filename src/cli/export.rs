//! `export`: a replication package.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::config::{self, Settings};
use crate::report::{self, Private};
use crate::store::Folder;
use crate::text::neutralise;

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

/// The keys and folders that a run here may have met. Settings that no longer load name none.
fn private(folder: &Folder, dir: &std::path::Path) -> Result<Private> {
    let settings: Vec<Settings> =
        config::load(folder.root()).into_iter().chain(folder.plan()?.map(|plan| plan.settings)).collect();
    let models =
        settings.iter().flat_map(|own| own.arm.values().filter_map(|arm| arm.model.as_ref()).chain(&own.model));
    let named: Vec<&str> = models.filter_map(|model| model.api_key_env.as_deref()).collect();
    let is_secret = |name: &str| {
        named.contains(&name) || ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD"].iter().any(|end| name.ends_with(end))
    };
    let secrets = std::env::vars_os().filter(|(name, _)| is_secret(&name.to_string_lossy()));
    let keys = secrets.map(|(_, key)| key.to_string_lossy().trim().to_owned()).collect();

    let mut folders = vec![folder.root().to_owned(), std::path::absolute(dir)?];
    folders.extend(
        ["HOME", "PATCHDECK_CACHE", "XDG_CACHE_HOME"].into_iter().filter_map(std::env::var_os).map(PathBuf::from),
    );
    folders.extend(directories::BaseDirs::new().map(|dirs| dirs.cache_dir().to_owned()));
    folders.extend(
        settings
            .iter()
            .flat_map(|own| [&own.subject.home, &own.subject.java_home, &own.subject.root])
            .flatten()
            .cloned(),
    );
    Ok(Private { keys, folders })
}
