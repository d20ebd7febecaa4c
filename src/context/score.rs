//! Ranks the candidates for the shared context. A score is a sum of reasons, each of which can be shown.

use std::collections::{BTreeMap, BTreeSet};

use super::candidates::{Found, Signals};
use super::sources::Located;
use super::triggers::Trigger;
use crate::config::Edition;

pub struct Candidate {
    pub located: Located,
    pub score: f64,
    pub reasons: Vec<String>,
    /// The lines that the triggers ran.
    pub lines: BTreeSet<u32>,
}

/// The best first; ties go by path and position.
pub fn rank(found: Found, triggers: &[Trigger], edition: Edition) -> Vec<Candidate> {
    let traced = found.executed().next().is_some();
    let vocabulary = Vocabulary::new(&found, triggers);
    let file_and_name = |located: &Located| (located.file.path.clone(), located.method().name.clone());
    let executed: BTreeSet<_> = found.executed().map(file_and_name).collect();

    let mut candidates: Vec<Candidate> = Vec::new();
    for (located, signals) in found.methods.into_values() {
        let mut reasons = behaviour(&signals, triggers.len(), traced);
        if signals.triggers.is_empty() && executed.contains(&file_and_name(&located)) {
            reasons.push((1.0, "overloads a method that runs".into()));
        }
        reasons.extend(vocabulary.reasons(&located));
        reasons.extend(shape(&located, &signals));
        if edition > Edition::First && located.file.is_generated() {
            reasons.push((-4.0, "in generated code".into()));
        }
        reasons.retain(|(points, _)| points.abs() >= 0.005);

        // Rounded, so that no platform's logarithm decides a tie.
        let score = (reasons.iter().map(|(points, _)| points).sum::<f64>() * 100.0).round() / 100.0;
        let reasons = reasons.iter().map(|(points, why)| format!("{points:+.2} {why}")).collect();
        candidates.push(Candidate { located, score, reasons, lines: signals.lines });
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    candidates
}

type Reason = (f64, String);

/// 1 at no distance, and a half at `half`.
fn near(distance: u32, half: f64) -> f64 {
    half / (half + f64::from(distance))
}

fn behaviour(signals: &Signals, triggers: usize, traced: bool) -> Vec<Reason> {
    let mut reasons = Vec::new();
    let mut add = |points: Option<f64>, why: &str| reasons.extend(points.map(|points| (points, why.to_owned())));
    add(signals.frame.map(|place| 2.0 + 2.0 * near(place as u32, 2.0)), "in the stack trace");
    add(signals.tested_class.then_some(1.5), "in the class that the test is named after");
    add(signals.tested_superclass.then_some(1.0), "in a superclass of the class that the test is named after");
    if signals.triggers.is_empty() {
        add(
            signals.named_depth.map(|depth| if traced { 1.0 } else { 3.0 } / f64::from(depth)),
            "called, going by the source",
        );
        return reasons;
    }

    let share = signals.triggers.len() as f64 / triggers as f64;
    add(Some(2.0 + 2.0 * share), &format!("run by {} of {triggers} triggers", signals.triggers.len()));
    add(signals.depth.map(|depth| 1.5 * near(depth.saturating_sub(1), 3.0)), "few calls from the test");
    add(signals.steps_since_run.map(|steps| near(steps, 2.0)), "runs near the failing line");
    add(signals.steps_since_new.map(|steps| near(steps, 2.0)), "takes a new path near the failing line");
    add(signals.later_methods.map(|later| 0.5 * near(later, 10.0)), "among the last to run");
    reasons
}

fn shape(located: &Located, signals: &Signals) -> Vec<Reason> {
    let method = located.method();
    vec![
        (if method.branches > 0 { 1.0 } else { 0.0 }, "has a branch".into()),
        (0.3 * (signals.lines.len() as f64).ln_1p(), "lines run".into()),
        (-0.1 * (method.bytes.len() as f64 / 100.0).ln_1p(), "its size".into()),
    ]
}

/// The words of the triggers, each weighed by how few candidates have it.
struct Vocabulary {
    test_names: BTreeSet<String>,
    test_words: BTreeSet<String>,
    rarity: BTreeMap<String, f64>,
}

impl Vocabulary {
    fn new(found: &Found, triggers: &[Trigger]) -> Self {
        let test_names = triggers.iter().flat_map(|trigger| words(trigger.id.short())).collect();
        let test_words = triggers.iter().flat_map(|trigger| words(&failing_part(trigger))).collect();

        let mut holders: BTreeMap<String, f64> = BTreeMap::new();
        for word in
            found.methods.values().flat_map(|(located, _)| words(&(located.method().label() + " " + located.source())))
        {
            *holders.entry(word).or_default() += 1.0;
        }
        let all = found.methods.len() as f64 + 1.0;
        let rarity = holders.into_iter().map(|(word, holders)| (word, (all / holders).ln() / all.ln())).collect();
        Self { test_names, test_words, rarity }
    }

    fn reasons(&self, located: &Located) -> Vec<Reason> {
        let name = words(located.method().called_as());
        let body = words(located.source());
        let class = words(located.method().class.rsplit('.').next().unwrap_or_default());
        [
            (1.5, &name, &self.test_names, "its name shares with the test's name"),
            (1.0, &class, &self.test_names, "its class's name shares with the test's name"),
            (1.0, &body, &self.test_names, "its code shares with the test's name"),
            (0.5, &name, &self.test_words, "its name shares with the test"),
            (0.5, &body, &self.test_words, "its code shares with the test"),
        ]
        .into_iter()
        .map(|(weight, ours, theirs, why)| self.overlap(weight, ours, theirs, why))
        .collect()
    }

    /// Points for the words that both have, and the rarest three of them.
    fn overlap(&self, weight: f64, ours: &BTreeSet<String>, theirs: &BTreeSet<String>, why: &str) -> Reason {
        let rarity = |word: &str| self.rarity.get(word).copied().unwrap_or(0.0);
        let mut shared: Vec<&str> = ours.intersection(theirs).map(String::as_str).collect();
        shared.sort_by(|a, b| rarity(b).total_cmp(&rarity(a)));

        let points = weight * shared.iter().map(|word| rarity(word)).sum::<f64>().ln_1p();
        shared.truncate(3);
        (points, format!("{why}: {}", shared.join(", ")))
    }
}

/// The message, and the test's last lines up to the failing one.
fn failing_part(trigger: &Trigger) -> String {
    const LINES: u32 = 15;
    let Some(test) = &trigger.test else { return trigger.message.clone() };
    let last = trigger.failing_line().unwrap_or(test.method().last_line);
    let lines = last.saturating_sub(LINES).max(test.method().first_line)..=last;
    lines.map(|line| test.file.line(line)).chain([trigger.message.as_str()]).collect::<Vec<_>>().join("\n")
}

/// The stems of the words in names and prose: `parsesXMLFiles` has `pars`, `xml` and `fil`.
fn words(text: &str) -> BTreeSet<String> {
    const COMMON: &str = "the and for not new int test void public private static final return this string assert \
        equal true false null throw exception get set with that should expected but was else";
    let bytes = text.as_bytes();
    let mut found = BTreeSet::new();
    let mut start = 0;
    for at in 0..=bytes.len() {
        let is = |offset: usize, kind: fn(&u8) -> bool| bytes.get((at + offset).wrapping_sub(1)).is_some_and(kind);
        let is_letter = is(1, u8::is_ascii_alphabetic);
        let is_hump = is(1, u8::is_ascii_uppercase) && (is(0, u8::is_ascii_lowercase) || is(2, u8::is_ascii_lowercase));
        if !is_letter || is_hump {
            if at >= start + 3 {
                found.insert(String::from_utf8_lossy(&bytes[start..at]).to_lowercase());
            }
            start = if is_letter { at } else { at + 1 };
        }
    }

    let common: BTreeSet<&str> = COMMON.split(' ').map(stem).collect();
    found.iter().map(|word| stem(word)).filter(|word| !common.contains(word)).map(String::from).collect()
}

fn stem(word: &str) -> &str {
    let cut = |end: &&str| word.strip_suffix(end).filter(|rest| rest.len() >= 3 && !word.ends_with("ss"));
    ["ing", "ers", "ed", "er", "es", "s", "e"].iter().find_map(cut).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_fall_into_stems() {
        assert_eq!(
            Vec::from_iter(words("testParsesXMLFiles_é2 parser, a.getClass()")),
            ["class", "fil", "pars", "xml"]
        );
    }
}
