//! `patchdeck init`: a commented experiment.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::config::{self, Catalog, Settings, UsageError};
use crate::record::BugId;
use crate::store::{paths, replace};
use crate::subject::Subject;
use crate::text::count;

const SETTINGS: &str = include_str!("experiment.toml");

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck init pilot --bugs Lang-1,Cli-5
  patchdeck init lang --bugs Lang-1..10
  patchdeck init everything --bugs all")]
pub struct Args {
    /// The folder to make
    dir: PathBuf,
    /// Bugs, ranges or projects of Defects4J, with commas between them; or `all`
    #[arg(long, required = true, num_args = 1..)]
    bugs: Vec<String>,
}

pub fn run(Args { dir, bugs }: Args) -> Result<ExitCode> {
    if dir.is_file() {
        bail!(UsageError(format!("{} is a file; name a folder", dir.display())));
    }
    if let Some(name) = [paths::SETTINGS, paths::MANIFEST].into_iter().find(|name| dir.join(name).exists()) {
        bail!(UsageError(format!("{} exists already; edit it, or name another folder", dir.join(name).display())));
    }
    let spec = bugs.join(",");
    let catalog = match Subject::catalog(&Settings::default(), &dir) {
        Ok(catalog) => catalog,
        // An experiment may be written on one machine and run on another.
        Err(error) if spec.split(',').all(|item| item.contains(|c: char| c.is_ascii_digit())) => {
            eprintln!("warning: the bugs' numbers will be checked when work starts: {error:#}");
            any_number()
        }
        Err(error) => return Err(error),
    };
    let bugs = config::select_bugs(&spec, &catalog)?;
    let rows: String = bugs.iter().map(|bug| format!("{bug}\n")).collect();
    replace(&dir.join(paths::MANIFEST), format!("bug_id\n{rows}").as_bytes())?;
    replace(&dir.join(paths::SETTINGS), SETTINGS.as_bytes())?;

    let (file, shown) = (dir.join(paths::SETTINGS), dir.display().to_string());
    let is_plain = shown.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    let word = if is_plain { shown.clone() } else { format!("'{}'", shown.replace('\'', r"'\''")) };
    writeln!(
        io::stdout(),
        "Made {shown}, with {}. Next:\n  patchdeck controls {word}\n  fill in [model] in {}\n  patchdeck doctor {word}\n  patchdeck run {word}",
        count(bugs.len(), "bug"),
        file.display()
    )?;
    Ok(ExitCode::SUCCESS)
}

/// Defects4J's projects, each with more bugs than any has.
fn any_number() -> Catalog {
    let projects = "Chart Cli Closure Codec Collections Compress Csv Gson JacksonCore JacksonDatabind JacksonXml Jsoup \
                    JxPath Lang Math Mockito Time";
    let of = |project| (1..=200).map(move |number| BugId::new(format!("{project}-{number}")));
    Catalog { active: projects.split(' ').flat_map(of).collect(), deprecated: Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_are_the_defaults_and_each_commented_one_is_valid() {
        assert_eq!(config::parse(SETTINGS).unwrap(), Settings::default());
        let lines = SETTINGS.lines().skip(2).map(|line| format!("{}\n", line.strip_prefix("# ").unwrap_or(line)));
        let all = config::parse(&lines.collect::<String>()).unwrap();
        assert!(all.model.is_some() && all.limits.dollars.is_some() && !all.validation.wrap.is_empty());
        assert_eq!(all.prompt, Settings::default().prompt);
    }
}
