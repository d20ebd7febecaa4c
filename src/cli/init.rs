//! `patchdeck init`: a commented experiment.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::benchmarks::{self, Benchmark};
use super::bug_sets::{self, Selection};
use super::new_experiment;
use crate::config::{Catalog, Settings, UsageError};
use crate::record::BugId;
use crate::store::{self, paths};
use crate::subject::Subject;
use crate::text::{count, neutralise, shell_word};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck init pilot --bugs Lang-1,Cli-5
  patchdeck init lang --bugs Lang-1..10
  patchdeck init small-fixes --bugs v1.2+single-function
  patchdeck init everything --bugs all
  patchdeck init quix --from ../QuixBugs")]
pub struct Args {
    /// The folder to make
    dir: PathBuf,
    /// Bugs, ranges or projects of Defects4J, or sets: all, v1.2, v2.0 (the bugs that it added), single-function,
    /// single-hunk, single-line. A comma is "or", and + is "and"
    #[arg(long, required_unless_present = "from", num_args = 1..)]
    bugs: Vec<String>,
    /// A clone of QuixBugs or HumanEval-Java, or a file of SWE-bench-style instances
    #[arg(long, value_name = "PATH", conflicts_with = "bugs")]
    from: Option<PathBuf>,
}

pub fn run(Args { dir, bugs, from }: Args) -> Result<ExitCode> {
    new_experiment::check_unused(&dir)?;
    let (bugs, steps) = match from {
        Some(path) => write_benchmark(&path, &dir)?,
        None => (write_defects4j(&bugs.join(","), &dir)?, Vec::new()),
    };

    let word = shell_word(&dir.display().to_string());
    let mut out = io::stdout();
    writeln!(out, "Made {}, with {}. Next:", dir.display(), count(bugs, "bug"))?;
    for step in steps {
        writeln!(out, "  (cd {word} && {})", neutralise(&step))?;
    }
    writeln!(out, "  patchdeck controls {word}")?;
    writeln!(out, "  fill in [model] in {}", dir.join(paths::SETTINGS).display())?;
    writeln!(out, "  patchdeck doctor {word}")?;
    writeln!(out, "  patchdeck run {word}")?;
    Ok(ExitCode::SUCCESS)
}

/// Returns how many bugs it has, and the commands that must still be run in `dir`.
fn write_benchmark(path: &Path, dir: &Path) -> Result<(usize, Vec<String>)> {
    let Benchmark { subject, bugs, files, steps } = benchmarks::read(path)?;
    ensure!(!bugs.is_empty(), UsageError(format!("{} holds no bug with a test. Is it whole?", path.display())));
    if let Some(used) = files.keys().map(|name| dir.join(name)).find(|file| file.exists()) {
        bail!(UsageError(format!("{} exists already; name another folder", used.display())));
    }
    new_experiment::write(dir, Some(&subject), &bugs)?;
    files.iter().try_for_each(|(name, bytes)| store::replace(&dir.join(name), bytes))?;
    Ok((bugs.len(), steps))
}

/// Returns how many bugs it has.
fn write_defects4j(words: &str, dir: &Path) -> Result<usize> {
    let Selection { bugs, warnings } = choose_bugs(words, dir)?;
    for warning in warnings {
        eprintln!("warning: {}", neutralise(&warning));
    }
    new_experiment::write(dir, None, &bugs)?;
    Ok(bugs.len())
}

fn choose_bugs(words: &str, dir: &Path) -> Result<Selection> {
    let settings = Settings::default();
    let catalog = match Subject::catalog(&settings, dir) {
        Ok(catalog) => catalog,
        Err(error) if bug_sets::needs_installation(words) => return Err(error),
        // An experiment may be written on one machine and run on another.
        Err(error) => {
            eprintln!("warning: the bugs' numbers will be checked when work starts: {error:#}");
            catalog_of_any_number()
        }
    };
    bug_sets::select(words, &catalog, &|| Subject::defects4j_home(&settings, dir))
}

/// Defects4J's projects, each with more bugs than any has.
fn catalog_of_any_number() -> Catalog {
    let projects = "Chart Cli Closure Codec Collections Compress Csv Gson JacksonCore JacksonDatabind JacksonXml Jsoup \
                    JxPath Lang Math Mockito Time";
    let bugs_of = |project| (1..=200).map(move |number| BugId::new(format!("{project}-{number}")));
    Catalog { active: projects.split(' ').flat_map(bugs_of).collect(), ..Catalog::default() }
}

#[cfg(test)]
mod tests {
    use crate::cli::new_experiment::SETTINGS;
    use crate::config::{self, Settings};

    #[test]
    fn the_settings_are_the_defaults_and_each_commented_one_is_valid() {
        assert_eq!(config::parse(SETTINGS).unwrap(), Settings::default());
        let lines = SETTINGS.lines().skip(2).map(|line| format!("{}\n", line.strip_prefix("# ").unwrap_or(line)));
        let all = config::parse(&lines.collect::<String>()).unwrap();
        assert!(all.model.is_some() && all.limits.dollars.is_some() && all.arm["explorer"].tools.is_some());
        assert_eq!(all.prompt, Settings::default().prompt);
    }
}
