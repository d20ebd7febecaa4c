//! Writing a user's two files, for `init` and `mine`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use crate::config::{self, BugSettings, SubjectSettings, UsageError};
use crate::process::Sandbox;
use crate::record::BugId;
use crate::store::{self, paths, replace};

pub const SETTINGS: &str = include_str!("experiment.toml");
/// The part of them that is about Defects4J.
const OF_DEFECTS4J: (&str, &str) = ("# [subject]", "# [prompt]");

pub fn check_unused(dir: &Path) -> Result<()> {
    if dir.is_file() {
        bail!(UsageError(format!("{} is a file; name a folder", dir.display())));
    }
    if let Some(name) = [paths::SETTINGS, paths::MANIFEST].into_iter().find(|name| dir.join(name).exists()) {
        bail!(UsageError(format!("{} exists already; edit it, or name another folder", dir.join(name).display())));
    }
    Ok(())
}

/// With no `subject`, the bugs are of Defects4J.
pub fn write(dir: &Path, subject: Option<&SubjectSettings>, bugs: &[BugId]) -> Result<()> {
    check_unused(dir)?;
    let mut settings = with_sandbox_if_it_works(SETTINGS);
    if let Some(subject) = subject {
        let (start, end) = OF_DEFECTS4J;
        settings.replace_range(settings.find(start).unwrap_or_default()..settings.find(end).unwrap_or_default(), "");
        settings += &format!(
            "\n[subject]\n{}",
            changed_settings(&SubjectSettings { bugs: Default::default(), ..subject.clone() })?
        );
        for (name, bug) in &subject.bugs {
            settings += &bug_table(name, bug)?;
        }
    }
    config::parse(&settings)?;

    let rows: String = bugs.iter().map(|bug| format!("{bug}\n")).collect();
    replace(&dir.join(paths::MANIFEST), format!("bug_id\n{rows}").as_bytes())?;
    replace(&dir.join(paths::SETTINGS), settings.as_bytes())
}

/// Adds a table to the end of the settings, and leaves the rest as the user has it.
pub fn add_bug(dir: &Path, name: &str, bug: &BugSettings) -> Result<()> {
    let path = dir.join(paths::SETTINGS);
    let settings = format!("{}\n{}", read_text(&path)?.trim_end(), bug_table(name, bug)?);
    let advice = || format!("cannot add {name} to {}. List its bugs as [subject.bugs.NAME] tables", path.display());
    config::parse(&settings).with_context(advice)?;
    replace(&path, settings.as_bytes())
}

/// Unless it is there.
pub fn add_to_manifest(dir: &Path, name: &str) -> Result<()> {
    let path = dir.join(paths::MANIFEST);
    let manifest = Some(read_text(&path)?).filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "bug_id".into());
    if manifest.split(|c: char| c.is_whitespace() || ",;\"|".contains(c)).any(|cell| cell == name) {
        return Ok(());
    }
    replace(&path, format!("{}\n{name}\n", manifest.trim_end()).as_bytes())
}

/// `settings` have `sandbox = false`.
pub fn with_sandbox_if_it_works(settings: &str) -> String {
    let is_working = Sandbox::check().is_ok();
    if is_working { settings.replace("sandbox = false ", "sandbox = true  ") } else { settings.to_owned() }
}

fn read_text(path: &Path) -> Result<String> {
    config::decode_text(&store::read(path)?.unwrap_or_default())
        .with_context(|| format!("{} is not text", path.display()))
}

fn bug_table(name: &str, bug: &BugSettings) -> Result<String> {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let key = if is_bare { name.to_owned() } else { toml::Value::from(name).to_string() };
    Ok(format!("\n[subject.bugs.{key}]\n{}", changed_settings(bug)?))
}

/// The lines of the settings that differ from their defaults.
fn changed_settings<T: Default + Serialize>(settings: &T) -> Result<String> {
    let defaults = toml::Table::try_from(T::default())?;
    let mut table = toml::Table::try_from(settings)?;
    table.retain(|key, value| defaults.get(key) != Some(value));
    Ok(toml::to_string_pretty(&table)?)
}
