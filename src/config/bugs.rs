//! Bug names as people write them.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail};

use super::{Catalog, UsageError};
use crate::record::BugId;
use crate::text::{clip, closest};

/// The bug that `name` means: `Lang-1`, `Lang_1`, `lang 1`, `Lang-1b`.
pub fn find_bug(name: &str, catalog: &Catalog) -> Result<BugId> {
    Ok(Names::new(catalog).find(name).map_err(UsageError)?)
}

/// The bugs of `Lang-1,Cli-5`, `Lang`, `Lang-1..10` or `all`, each once, in the order given.
pub fn select_bugs(spec: &str, catalog: &Catalog) -> Result<Vec<BugId>> {
    let names = Names::new(catalog);
    let mut bugs = Vec::new();
    for item in spec.split(',').map(str::trim).filter(|item| !item.is_empty()) {
        bugs.extend(names.select(item).map_err(UsageError)?);
    }
    if bugs.is_empty() {
        bail!(UsageError("no bug is named. Write Lang-1,Cli-5 or Lang or Lang-1..10 or all".into()));
    }
    let mut seen = BTreeSet::new();
    bugs.retain(|bug| seen.insert(bug.clone()));
    Ok(bugs)
}

/// A catalog, indexed by forgiving spellings.
pub(super) struct Names<'a> {
    catalog: &'a Catalog,
    by_key: HashMap<String, Vec<&'a BugId>>,
}

impl<'a> Names<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
        for bug in catalog.active.iter().chain(&catalog.deprecated) {
            by_key.entry(key(bug.as_str())).or_default().push(bug);
        }
        Self { catalog, by_key }
    }

    /// Whether `name` is a bug, or at least a known project followed by a number.
    pub fn resembles_bug(&self, name: &str) -> bool {
        self.by_key.contains_key(&key(name)) || numbered(name).is_some_and(|(project, ..)| self.has_project(&project))
    }

    pub fn has_project(&self, name: &str) -> bool {
        !self.of_project(name).is_empty()
    }

    fn of_project(&self, name: &str) -> Vec<&'a BugId> {
        let name = name.trim();
        let of_it = |bug: &&BugId| bug.number().is_some() && bug.project().eq_ignore_ascii_case(name);
        self.catalog.active.iter().filter(of_it).collect()
    }

    pub fn find(&self, name: &str) -> Result<BugId, String> {
        let name = name.trim();
        let buggy = numbered(name).filter(|(.., version)| version == "b").map(|(p, n, _)| format!("{p}-{n}"));
        let found = self.by_key.get(&key(name)).or_else(|| self.by_key.get(&buggy?));
        let bug = match found.map(Vec::as_slice) {
            Some([bug]) => *bug,
            Some(several) => several.iter().find(|bug| bug.as_str() == name).ok_or_else(|| {
                let names: Vec<_> = several.iter().map(|bug| bug.as_str()).collect();
                format!("`{name}` could be {}; write it exactly", names.join(" or "))
            })?,
            None => return Err(self.unknown(name)),
        };
        if self.catalog.deprecated.contains(bug) {
            let others = self.describe(bug.project()).map(|others| format!(", or choose another: {others}"));
            return Err(format!("{bug} is deprecated in this Defects4J. Remove it{}", others.unwrap_or_default()));
        }
        Ok(bug.clone())
    }

    fn unknown(&self, name: &str) -> String {
        let shown = clip(name, 60);
        if let Some(bugs) = self.describe(name) {
            return format!("`{shown}` is a project, not a bug: {bugs}");
        }
        let projects: BTreeSet<&str> = self.catalog.active.iter().map(BugId::project).collect();
        if let Some((project, number, version)) = numbered(name) {
            if let (Some([bug, ..]), "f") =
                (self.by_key.get(&format!("{project}-{number}")).map(Vec::as_slice), &*version)
            {
                return format!("`{shown}` is the fixed version; did you mean {bug}?");
            }
            if let Some(bugs) = self.describe(&project) {
                return format!("unknown bug `{shown}`: {bugs}");
            }
            if let Some(project) = closest(&project, projects.iter().copied()) {
                return format!("unknown bug `{shown}`; did you mean {project}-{number}?");
            }
        }
        if let Some(bug) = closest(&shown, projects.iter().copied()) {
            let guess = self.of_project(bug).first().map_or(bug, |first| first.as_str());
            return format!("unknown bug `{shown}`; did you mean {guess}?");
        }
        let known: Vec<_> = projects.into_iter().collect();
        format!("unknown bug `{shown}`. The subject has: {}", clip(&known.join(", "), 300))
    }

    /// `Lang has 1, 3..17, 19..65`.
    fn describe(&self, project: &str) -> Option<String> {
        let bugs = self.of_project(project);
        let numbers: Vec<u32> =
            bugs.iter().filter_map(|bug| bug.number()).collect::<BTreeSet<_>>().into_iter().collect();
        let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}..{last}"),
            _ => run.iter().map(u32::to_string).collect(),
        });
        Some(format!("{} has {}", bugs.first()?.project(), runs.collect::<Vec<_>>().join(", ")))
    }

    /// Projects and ranges leave deprecated bugs out.
    fn select(&self, item: &str) -> Result<Vec<BugId>, String> {
        let sorted = |bugs: Vec<&BugId>| bugs.into_iter().collect::<BTreeSet<_>>().into_iter().cloned().collect();
        if item.eq_ignore_ascii_case("all") {
            return Ok(sorted(self.catalog.active.iter().collect()));
        }
        if self.has_project(item) {
            return Ok(sorted(self.of_project(item)));
        }
        let Some((from, to)) = item.split_once("..") else { return self.find(item).map(|bug| vec![bug]) };
        let malformed = || format!("`{}` is not a range; write it as Lang-1..10", clip(item, 60));
        let (project, first, _) = numbered(from).ok_or_else(malformed)?;
        let repeated = numbered(to).filter(|(again, ..)| *again == project).map(|(_, last, _)| last);
        let last = to.trim().parse().ok().or(repeated).ok_or_else(malformed)?;
        let known = self.describe(&project).ok_or_else(|| self.unknown(from))?;
        let mut bugs = self.of_project(&project);
        bugs.retain(|bug| bug.number().is_some_and(|number| (first..=last).contains(&number)));
        if bugs.is_empty() {
            return Err(format!("`{item}` holds no bug: {known}"));
        }
        Ok(sorted(bugs))
    }
}

/// One spelling for all that mean the same bug.
fn key(name: &str) -> String {
    match numbered(name) {
        Some((project, number, version)) => format!("{project}-{number}{version}"),
        None => name.trim().to_lowercase().replace(is_separator, "-"),
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '-' | '_' | '#' | ':' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}

/// The project in lower case, the number, and Defects4J's `b` or `f` if there is one.
fn numbered(name: &str) -> Option<(String, u32, String)> {
    let name = name.trim().to_lowercase();
    let (rest, version) = name.strip_suffix(['b', 'f']).map_or((&*name, ""), |rest| name.split_at(rest.len()));
    let whole = rest.rsplit_once(['.', ',']).filter(|(_, zeros)| !zeros.is_empty() && zeros.bytes().all(|b| b == b'0'));
    let rest = whole.map_or(rest, |(rest, _)| rest);
    let (project, digits) = rest.split_at(rest.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let project = project.trim_end_matches(is_separator).replace(is_separator, "-");
    Some((project, digits.parse().ok()?, version.to_owned())).filter(|(project, ..)| !project.is_empty())
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn catalog() -> Catalog {
        let active = ["Cli-5", "Lang-1", "Lang-3", "Lang-4", "Lang-10", "off_by_one"];
        Catalog { active: active.map(BugId::new).into(), deprecated: vec![BugId::new("Lang-2")] }
    }

    #[test]
    fn spellings_of_one_bug() {
        for name in ["Lang-1", "Lang_1", "lang 1", "LANG1", "Lang-1b", " Lang – 01 ", "Lang-1.0"] {
            assert_eq!(find_bug(name, &catalog()).unwrap().as_str(), "Lang-1", "{name}");
        }
        assert_eq!(find_bug("Off By One", &catalog()).unwrap().as_str(), "off_by_one");
    }

    #[test]
    fn wrong_names_get_a_suggestion() {
        for (name, hint) in [
            ("Lnag-3", "did you mean Lang-3?"),
            ("Lang-99", "Lang has 1, 3..4, 10"),
            ("Lang-2", "deprecated"),
            ("Lang-1f", "fixed version"),
            ("Lang-1.5", "unknown bug"),
            ("Lang", "is a project"),
            ("off_by_on", "did you mean off_by_one?"),
            ("", "The subject has: Cli, Lang, off_by_one"),
        ] {
            let error = find_bug(name, &catalog()).unwrap_err();
            assert!(error.is::<UsageError>() && error.to_string().contains(hint), "{name}: {error}");
        }
    }

    #[test]
    fn selections_skip_deprecated_bugs_and_repeats() {
        let select =
            |spec| select_bugs(spec, &catalog()).map(|bugs| bugs.iter().map(|b| format!("{b} ")).collect::<String>());
        assert_eq!(select("Lang-3, cli,Lang-1..4").unwrap(), "Lang-3 Cli-5 Lang-1 Lang-4 ");
        assert_eq!(select("Lang-4..Lang-10").unwrap(), "Lang-4 Lang-10 ");
        assert_eq!(select("all").unwrap(), "Cli-5 Lang-1 Lang-3 Lang-4 Lang-10 off_by_one ");
        for wrong in ["", "Lang-5..9", "Lang-4..1", "Lang-1..Cli-5", "Lang-1..x"] {
            assert!(select(wrong).is_err(), "{wrong}");
        }
    }
}
