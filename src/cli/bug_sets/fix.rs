//! How large a developer's fix is. Defects4J keeps it as a diff from the fixed version to the buggy one.

use anyhow::{Context, Result};

use crate::java;

pub struct Fix {
    files: Vec<FileDiff>,
}

pub struct FileDiff {
    pub path: String,
    hunks: Vec<Hunk>,
}

struct Hunk {
    /// Where it starts in the fixed version, counting from 1.
    first_line: usize,
    lines: Vec<(Side, String)>,
}

/// Which versions have a line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Both,
    Fixed,
    Buggy,
}

impl Fix {
    /// Takes the unified diffs of git and of svn.
    pub fn parse(diff: &str) -> Self {
        let mut files: Vec<FileDiff> = Vec::new();
        let mut lines = diff.lines();
        while let Some(line) = lines.next() {
            if let Some(name) = line.strip_prefix("--- ") {
                let path = name.split('\t').next().unwrap_or(name);
                files.push(FileDiff { path: path.strip_prefix("a/").unwrap_or(path).to_owned(), hunks: Vec::new() });
            } else if let Some(file) = files.last_mut() {
                file.hunks.extend(Hunk::parse(line, &mut lines));
            }
        }
        Self { files }
    }

    /// One unbroken run of changed lines.
    pub fn is_single_hunk(&self) -> bool {
        self.runs_of_changes().len() == 1
    }

    /// At most one line out, and one in at the same place.
    pub fn is_single_line(&self) -> bool {
        let [run] = self.runs_of_changes()[..] else { return false };
        [Side::Fixed, Side::Buggy].into_iter().all(|side| run.iter().filter(|(own, _)| *own == side).count() <= 1)
    }

    /// `None` for a fix that changes several files, or adds one.
    pub fn only_java_file(&self) -> Option<&FileDiff> {
        let [file] = &self.files[..] else { return None };
        file.path.ends_with(".java").then_some(file)
    }

    fn runs_of_changes(&self) -> Vec<&[(Side, String)]> {
        let hunks = self.files.iter().flat_map(|file| &file.hunks);
        hunks.flat_map(|hunk| hunk.lines.split(|(side, _)| *side == Side::Both)).filter(|run| !run.is_empty()).collect()
    }
}

impl FileDiff {
    /// Whether the two versions' Java tokens differ in one method or constructor, and nowhere else.
    pub fn changes_one_method(&self, fixed: &str) -> Result<bool> {
        let buggy = self.buggy_version(fixed)?;
        let fixed_methods = java::methods(fixed);
        let buggy_methods = java::methods(&buggy);
        let differs = |(in_fixed, in_buggy): &(&java::Method, &java::Method)| {
            java::tokens(&fixed[in_fixed.bytes.clone()]) != java::tokens(&buggy[in_buggy.bytes.clone()])
        };
        let Some((in_fixed, in_buggy)) = fixed_methods.iter().zip(&buggy_methods).find(differs) else {
            return Ok(false);
        };

        let is_initializer = matches!(in_fixed.name.as_str(), "<clinit>" | "<block>");
        Ok(!is_initializer && tokens_around(fixed, in_fixed) == tokens_around(&buggy, in_buggy))
    }

    /// Some of Defects4J's diffs are a few lines off, so each hunk goes to the nearest place where it fits.
    fn buggy_version(&self, fixed: &str) -> Result<String> {
        let mut lines: Vec<&str> = fixed.lines().collect();
        for hunk in self.hunks.iter().rev() {
            let old = hunk.lines_of(Side::Fixed);
            let fits = |at: &usize| lines.get(*at..at + old.len()).is_some_and(|here| same_lines(here, &old));
            let nearest = (0..=lines.len()).filter(fits).min_by_key(|at| (at + 1).abs_diff(hunk.first_line));
            let start = nearest.with_context(|| format!("its patch does not fit {}", self.path))?;
            lines.splice(start..start + old.len(), hunk.lines_of(Side::Buggy));
        }
        Ok(lines.join("\n"))
    }
}

impl Hunk {
    /// Takes from `rest` as many lines as `header` announces; `None` if that is no hunk's header.
    fn parse<'a>(header: &str, rest: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut ranges = header.strip_prefix("@@ -")?.split(' ');
        let (first_line, mut in_fixed) = parse_range(ranges.next()?)?;
        let (_, mut in_buggy) = parse_range(ranges.next()?.strip_prefix('+')?)?;

        let mut lines = Vec::new();
        while in_fixed > 0 || in_buggy > 0 {
            let Some(line) = rest.next() else { break };
            let side = match line.chars().next() {
                Some('-') => Side::Fixed,
                Some('+') => Side::Buggy,
                Some('\\') => continue,
                _ => Side::Both,
            };
            in_fixed = in_fixed.saturating_sub(usize::from(side != Side::Buggy));
            in_buggy = in_buggy.saturating_sub(usize::from(side != Side::Fixed));
            lines.push((side, line.get(1..).unwrap_or_default().to_owned()));
        }
        Some(Self { first_line, lines })
    }

    fn lines_of(&self, version: Side) -> Vec<&str> {
        let own = self.lines.iter().filter(|(side, _)| [Side::Both, version].contains(side));
        own.map(|(_, text)| text.as_str()).collect()
    }
}

/// The first line and the number of lines in `464,20`, or in `464`.
fn parse_range(range: &str) -> Option<(usize, usize)> {
    let (first, length) = range.split_once(',').unwrap_or((range, "1"));
    Some((first.parse().ok()?, length.parse().ok()?))
}

fn same_lines(a: &[&str], b: &[&str]) -> bool {
    a.iter().map(|line| line.trim()).eq(b.iter().map(|line| line.trim()))
}

fn tokens_around<'a>(source: &'a str, method: &java::Method) -> [Vec<&'a str>; 2] {
    [java::tokens(&source[..method.bytes.start]), java::tokens(&source[method.bytes.end..])]
}
