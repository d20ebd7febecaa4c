//! Collects what is wrong with settings, and where.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::record::is_safe_name;
use crate::text::clip;

pub const SECONDS: RangeInclusive<f64> = 0.01..=604_800.0;

pub struct Problem {
    /// The keys that lead to the setting.
    pub path: Vec<String>,
    pub message: String,
}

/// Checks the settings of one table.
pub struct Check<'a> {
    path: Vec<String>,
    found: &'a mut Vec<Problem>,
}

impl<'a> Check<'a> {
    /// For the top of the file.
    pub fn new(found: &'a mut Vec<Problem>) -> Self {
        Self { path: Vec::new(), found }
    }

    /// For a table inside this one.
    pub fn table(&mut self, key: &str) -> Check<'_> {
        Check { path: self.path_to(key), found: self.found }
    }

    pub fn refuse(&mut self, key: &str, message: impl Display) {
        self.found.push(Problem { path: self.path_to(key), message: message.to_string() });
    }

    pub fn require(&mut self, holds: bool, key: &str, message: impl Display) {
        if !holds {
            self.refuse(key, message);
        }
    }

    pub fn range<T: PartialOrd + Display>(&mut self, key: &str, value: Option<T>, range: RangeInclusive<T>) {
        let holds = value.is_none_or(|value| range.contains(&value));
        self.require(holds, key, format_args!("`{key}` must be from {} to {}", range.start(), range.end()));
    }

    /// Names become file names, on file systems that may ignore letter case.
    pub fn names<'n>(&mut self, what: &str, taken: &[&'n str], names: impl Iterator<Item = &'n String>) {
        let mut seen: BTreeMap<String, &str> = taken.iter().map(|&name| (name.to_lowercase(), name)).collect();
        for name in names {
            let rule = "use up to 64 letters, digits and _ - . +, starting with a letter or digit";
            self.require(is_safe_name(name), name, format_args!("`{}` cannot name {what}: {rule}", clip(name, 70)));
            let other = *seen.entry(name.to_lowercase()).or_insert(name);
            self.require(other == name, name, format_args!("`{name}` differs from `{other}` only in letter case"));
        }
    }

    fn path_to(&self, key: &str) -> Vec<String> {
        self.path.iter().cloned().chain([key.to_owned()]).collect()
    }
}
