//! Works out which bugs the words after `--bugs` choose.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::defects4j::Installation;
use crate::config::{self, Catalog, UsageError};
use crate::record::BugId;
use crate::store::map_in_parallel;
use crate::text;

type Release = [(&'static str, RangeInclusive<u32>)];

/// The bugs of Defects4J 1.2.
const V1_2: &Release = &[
    ("Chart", 1..=26),
    ("Closure", 1..=133),
    ("Lang", 1..=65),
    ("Math", 1..=106),
    ("Mockito", 1..=38),
    ("Time", 1..=27),
];

/// The bugs that Defects4J 2.0 added.
const V2_0: &Release = &[
    ("Cli", 1..=40),
    ("Closure", 134..=176),
    ("Codec", 1..=18),
    ("Collections", 25..=28),
    ("Compress", 1..=47),
    ("Csv", 1..=16),
    ("Gson", 1..=18),
    ("JacksonCore", 1..=26),
    ("JacksonDatabind", 1..=112),
    ("JacksonXml", 1..=6),
    ("Jsoup", 1..=93),
    ("JxPath", 1..=22),
];

#[derive(Clone, Copy)]
enum NamedSet {
    Release(&'static Release),
    /// The bugs whose fix passes this test.
    ByFix(fn(&Installation, &BugId) -> Result<bool>),
}

const NAMED_SETS: [(&str, NamedSet); 5] = [
    ("v1.2", NamedSet::Release(V1_2)),
    ("v2.0", NamedSet::Release(V2_0)),
    ("single-function", NamedSet::ByFix(Installation::is_single_function)),
    ("single-hunk", NamedSet::ByFix(|defects4j, bug| Ok(defects4j.fix(bug)?.is_single_hunk()))),
    ("single-line", NamedSet::ByFix(|defects4j, bug| Ok(defects4j.fix(bug)?.is_single_line()))),
];

pub struct Selection {
    /// Each once, in the order given.
    pub bugs: Vec<BugId>,
    /// Of bugs that are left out because their fix could not be read.
    pub warnings: Vec<String>,
}

/// Whether the words name a set or a project, whose bugs only an installation of Defects4J can tell.
pub fn needs_installation(words: &str) -> bool {
    words.split([',', '+']).any(|term| named_set(term).is_some() || !term.contains(|c: char| c.is_ascii_digit()))
}

/// Chooses among the catalog's bugs. `home` finds Defects4J, and is called only for a set that goes by the fix.
pub fn select(words: &str, catalog: &Catalog, home: &dyn Fn() -> Result<PathBuf>) -> Result<Selection> {
    let mut selection = Selection { bugs: Vec::new(), warnings: Vec::new() };
    for alternative in words.split(',').map(str::trim).filter(|alternative| !alternative.is_empty()) {
        // A local bug may have a `+` in its name, or be named like a set.
        let own_bug = catalog.active.iter().find(|bug| bug.as_str() == alternative);
        let found = match own_bug {
            Some(bug) => Selection { bugs: vec![bug.clone()], warnings: Vec::new() },
            None => intersection(alternative, catalog, home)?,
        };
        selection.bugs.extend(found.bugs);
        selection.warnings.extend(found.warnings);
    }

    let mut seen = HashSet::new();
    selection.bugs.retain(|bug| seen.insert(bug.clone()));
    if selection.bugs.is_empty() {
        let advice = "Write Lang-1,Cli-5 or Lang or Lang-1..10 or v1.2+single-line or all".to_owned();
        let why = selection.warnings.first().unwrap_or(&advice);
        bail!(UsageError(format!("`{}` names no bug. {why}", text::clip(words, 100))));
    }
    Ok(selection)
}

/// The bugs that are in all of the terms between the `+` signs.
fn intersection(terms: &str, catalog: &Catalog, home: &dyn Fn() -> Result<PathBuf>) -> Result<Selection> {
    let mut terms: Vec<&str> = terms.split('+').map(str::trim).collect();
    // Reading fixes takes time, so it comes last, when few bugs are left.
    terms.sort_by_key(|term| matches!(named_set(term), Some(NamedSet::ByFix(_))));

    let mut bugs = Vec::from_iter(BTreeSet::from_iter(catalog.active.iter().cloned()));
    let mut warnings = Vec::new();
    for term in terms {
        match named_set(term) {
            Some(NamedSet::Release(release)) => bugs.retain(|bug| is_in(release, bug)),
            Some(NamedSet::ByFix(test)) => {
                let installation = Installation::at(home().with_context(|| format!("`{term}` needs Defects4J"))?);
                let tested = with_fix_that(&bugs, term, |bug| test(&installation, bug));
                bugs = tested.bugs;
                warnings.extend(tested.warnings);
            }
            None => {
                let named: HashSet<BugId> = plain_bugs(term, catalog)?.into_iter().collect();
                bugs.retain(|bug| named.contains(bug));
            }
        }
    }
    Ok(Selection { bugs, warnings })
}

fn named_set(term: &str) -> Option<NamedSet> {
    let name = term.trim().to_lowercase().replace(['_', ' '], "-");
    NAMED_SETS.into_iter().find(|(known, _)| *known == name).map(|(_, set)| set)
}

fn is_in(release: &Release, bug: &BugId) -> bool {
    let has = |numbers: &RangeInclusive<u32>| bug.number().is_some_and(|number| numbers.contains(&number));
    release.iter().any(|(project, numbers)| *project == bug.project() && has(numbers))
}

/// A bug, a range, a project or `all`.
fn plain_bugs(term: &str, catalog: &Catalog) -> Result<Vec<BugId>> {
    let names = NAMED_SETS.map(|(name, _)| name);
    config::select_bugs(term, catalog).map_err(|error| match text::closest(term, names) {
        Some(_) => {
            UsageError(format!("there is no set `{}`; the sets are {}", text::clip(term, 60), names.join(", "))).into()
        }
        None => error,
    })
}

/// The bugs that pass the test of the set of this name.
fn with_fix_that(bugs: &[BugId], set: &str, test: impl Fn(&BugId) -> Result<bool> + Sync) -> Selection {
    let mut passed = Vec::new();
    let mut unread = Vec::new();
    for (bug, result) in bugs.iter().zip(map_in_parallel(bugs, test)) {
        match result {
            Ok(true) => passed.push(bug.clone()),
            Ok(false) => {}
            Err(error) => unread.push((bug, error)),
        }
    }

    let warning = unread.first().map(|(first, error)| {
        let projects = Vec::from_iter(BTreeSet::from_iter(unread.iter().map(|(bug, _)| bug.project()))).join(", ");
        let bugs = text::count(unread.len(), "bug");
        format!(
            "`{set}` is incomplete: it leaves out {bugs} of {projects} that could not be checked. {first}: {error:#}"
        )
    });
    Selection { bugs: passed, warnings: Vec::from_iter(warning) }
}
