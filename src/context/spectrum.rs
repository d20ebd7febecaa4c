//! Ochiai's ranking of lines, and the guidance made from it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::rc::Rc;

use super::cover::Passing;
use super::excerpt::{Excerpts, Javadoc};
use super::score::Candidate;
use super::sources::{Located, SourceFile, Sources};
use super::tracer::Traced;
use crate::guidance::Passage;
use crate::record::{MethodKey, SuspiciousLine, TestId};
use crate::text::{clip, count};

const METHODS_LISTED: usize = 10;
const LINES_LISTED: usize = 4;
/// The list may take this part of the budget. The rest is for source.
const LIST_SHARE: usize = 3;
/// Further down the ranking, a method's source is more noise than help.
const METHODS_SHOWN: usize = 40;

/// How many triggers ran each line, by its file as the JVM names it.
pub fn failing_counts(traces: &[Traced]) -> BTreeMap<(String, u32), u32> {
    let mut counts = BTreeMap::new();
    for traced in traces {
        let lines = traced.usages.iter().flat_map(|usage| usage.lines.keys().map(|line| (usage.file.clone(), *line)));
        lines.collect::<BTreeSet<_>>().into_iter().for_each(|line| *counts.entry(line).or_default() += 1);
    }
    counts
}

/// The lines of one method, or those of one file that are in no method, the most suspicious first.
pub struct Group {
    pub file: Rc<SourceFile>,
    pub method: Option<Located>,
    pub lines: Vec<SuspiciousLine>,
}

pub struct Spectrum {
    pub lines: Vec<SuspiciousLine>,
    /// By their most suspicious lines.
    pub groups: Vec<Group>,
    /// The tests that count for nothing, as they failed or did not end, twice.
    pub dropped: Vec<TestId>,
}

/// A line, with what orders it and groups it.
struct Ranked {
    line: SuspiciousLine,
    file: Rc<SourceFile>,
    method: Option<Located>,
    /// Its method's place among the candidates for the shared context.
    place: usize,
}

impl Spectrum {
    /// The counts of `passing` go with `failing`, in order. Ties go by the order of `candidates`, then by path and line.
    pub fn new(
        failing: &BTreeMap<(String, u32), u32>,
        passing: Passing,
        triggers: usize,
        candidates: &[Candidate],
        sources: &Sources,
    ) -> Self {
        let places: BTreeMap<MethodKey, usize> =
            candidates.iter().enumerate().map(|(place, c)| (c.located.key(), place)).collect();
        let mut ranked = Vec::new();
        for (((file, line), &ef), &ep) in failing.iter().zip(&passing.counts) {
            let Some(file) = sources.compiled_from(file).filter(|file| !file.is_test) else { continue };
            let method = file.method_at(*line);
            let place = method.as_ref().and_then(|method| places.get(&method.key()).copied()).unwrap_or(usize::MAX);
            let score = ochiai(ef, ep, triggers);
            let line = SuspiciousLine {
                path: file.path.clone(),
                line: *line,
                method: file.label_at(*line),
                score,
                ef,
                ep,
                tied: 0,
            };
            ranked.push(Ranked { line, file, method, place });
        }

        ranked.sort_by(|a, b| b.line.score.total_cmp(&a.line.score).then(a.place.cmp(&b.place)));
        for tie in ranked.chunk_by_mut(|a, b| a.line.score == b.line.score) {
            let tied = tie.len() as u32;
            tie.iter_mut().for_each(|member| member.line.tied = tied);
        }

        let groups = by_method(&ranked);
        let lines = ranked.into_iter().map(|ranked| ranked.line).collect();
        Self { lines, groups, dropped: Vec::from_iter(passing.dropped) }
    }

    /// The best rank, from 1, of one of the methods: as listed, and if every tie went against it.
    pub fn rank_of(&self, methods: &BTreeSet<MethodKey>) -> Option<(u32, u32)> {
        let at = self
            .groups
            .iter()
            .position(|group| group.method.as_ref().is_some_and(|method| methods.contains(&method.key())))?;
        let score = |group: &Group| group.lines.first().map_or(0.0, |line| line.score);
        let worst = self.groups.iter().filter(|group| score(group) >= score(&self.groups[at])).count();
        Some((at as u32 + 1, worst as u32))
    }

    /// The list of suspicious lines, then the source of their methods. Those in `shown` are not shown again.
    pub fn guidance(&self, shown: &BTreeSet<MethodKey>, bytes: usize) -> Passage {
        const SOURCE: &str = "\nSuspicious methods that the context above lacks:\n\n";
        let Some(mut text) = self.list(bytes) else { return Passage::default() };

        let mut excerpts = Excerpts::new(bytes.saturating_sub(text.len() + SOURCE.len()));
        let methods = self.groups.iter().take(METHODS_SHOWN).filter_map(|group| group.method.as_ref());
        for method in methods.filter(|method| !shown.contains(&method.key())) {
            excerpts.add_method(method, Javadoc::Summary);
        }
        if excerpts.size() > 0 {
            text = text + SOURCE + &excerpts.text();
        }
        Passage { text: text.trim_end().to_owned(), methods: excerpts.whole }
    }

    /// `None` where not even the first entry fits.
    fn list(&self, bytes: usize) -> Option<String> {
        let mut text = "The most suspicious lines by Ochiai score, from 0 to 1, grouped by method. A line scores high when \
            the failing tests run it and few passing tests do. It is a hint: the fault may also be code that is missing nearby.\n"
            .to_owned();
        let heading = text.len();
        for (at, group) in self.groups.iter().enumerate().take(METHODS_LISTED) {
            let entry = group.entry(at + 1);
            let room = if at == 0 { bytes } else { bytes / LIST_SHARE };
            if text.len() + entry.len() > room {
                break;
            }
            text += &entry;
        }
        (text.len() > heading).then_some(text)
    }
}

/// The groups come in the order of their first lines.
fn by_method(ranked: &[Ranked]) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut index_of = BTreeMap::new();
    for Ranked { line, file, method, .. } in ranked {
        let at = *index_of.entry((&file.path, method.as_ref().map(Located::key))).or_insert(groups.len());
        if at == groups.len() {
            groups.push(Group { file: Rc::clone(file), method: method.clone(), lines: Vec::new() });
        }
        groups[at].lines.push(line.clone());
    }
    groups
}

impl Group {
    fn entry(&self, rank: usize) -> String {
        let Some(best) = self.lines.first() else { return String::new() };
        let tie = if best.tied > 1 {
            format!("; {} tie at {:.3}", count(best.tied as usize, "line"), best.score)
        } else {
            String::new()
        };
        let mut entry = format!("{rank}. {} (run by {} failing and {} passing{tie})\n", best.method, best.ef, best.ep);

        // A closing brace is listed only where the method owes its rank to it.
        let has_code = |line: &SuspiciousLine| self.file.line(line.line).trim() != "}";
        let best_code = self.lines.iter().find(|line| has_code(line)).map_or(0.0, |line| line.score);
        let lines: Vec<_> = self.lines.iter().filter(|line| has_code(line) || line.score > best_code).collect();
        let unlisted = lines.iter().skip(LINES_LISTED).filter(|line| line.score == best.score).count();

        // One more line takes no more room than saying that there is one.
        for line in lines.iter().take(LINES_LISTED + usize::from(unlisted == 1)) {
            let code = clip(self.file.line(line.line).trim(), 110);
            let _ = writeln!(entry, "   {:.3} line {}: {code}", line.score, line.line);
        }
        if unlisted > 1 {
            let _ = writeln!(entry, "   {:.3} and {unlisted} more of its lines", best.score);
        }
        entry
    }
}

/// ef / sqrt((ef + nf) · (ef + ep)), as the root of one quotient, so that equal scores are equal numbers.
fn ochiai(ef: u32, ep: u32, failing: usize) -> f64 {
    (f64::from(ef).powi(2) / (failing as f64 * f64::from(ef + ep))).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_follow_the_formula_and_tie_exactly() {
        assert_eq!((ochiai(2, 0, 2), ochiai(1, 3, 1)), (1.0, 0.5));
        assert_eq!(ochiai(1, 2, 3), ochiai(3, 24, 3));
    }

    #[test]
    fn an_entry_lists_the_line_that_gives_it_its_rank() {
        let listed = |scores: &[(u32, f64)]| {
            let file = Rc::new(SourceFile::new("A.java", false, "a();\nb();\nc();\nd();\ne();\nf();\n}\n"));
            let line = |&(line, score): &(u32, f64)| SuspiciousLine {
                path: "A.java".into(),
                line,
                method: "A.m()".into(),
                score,
                ef: 1,
                ep: 0,
                tied: 1,
            };
            let entry = Group { file, method: None, lines: scores.iter().map(line).collect() }.entry(1);
            entry.lines().skip(1).filter_map(|line| line.rsplit(": ").next()).map(str::trim).collect::<String>()
        };
        assert_eq!(listed(&[(7, 1.0), (1, 0.1)]), "}a();");
        assert_eq!(listed(&[(1, 1.0), (7, 1.0)]), "a();");
        let tied = [1, 2, 3, 4, 5, 6].map(|line| (line, 0.5));
        assert_eq!(listed(&tied[..5]), "a();b();c();d();e();");
        assert_eq!(listed(&tied), "a();b();c();d();0.500 and 2 more of its lines");
    }
}
