//! What a report opens with: one table, and one sentence.

use super::table::{Cell, Table};
use crate::report::study::counting::Tally;
use crate::report::study::{Comparison, Pair, Study};
use crate::text::count;

/// The sentence names at most so many arms, or pairs of arms.
const MAX_NAMED: usize = 3;

/// The table for a paper.
pub fn summary(study: &Study, comparison: &Comparison) -> Table {
    let mut columns = vec![("bugs", "bugs"), ("plausible", "plausible"), ("correct", "correct")];
    let has_rivals = study.arms.len() > 1;
    columns.extend(has_rivals.then_some(("only_plausible", "only this one")));

    let cells = |(name, tally): &(String, Tally)| {
        let alone = comparison.only_one.iter().filter(|(_, arm)| arm == name).count();
        let correct = Cell::Range(tally.correct, tally.correct_at_most());
        let mut cells = vec![Cell::Count(tally.tried), Cell::Count(tally.plausible), correct];
        cells.extend(has_rivals.then_some(Cell::Count(alone)));
        cells
    };
    let rows = study.arms.iter().zip(comparison.arms.iter().map(cells));
    let title = format!("Bugs fixed, of the {} that every arm finished", comparison.bugs);
    let is_range = comparison.arms.iter().any(|(_, tally)| tally.correct < tally.correct_at_most());
    study
        .arm_table("summary", title, &columns, rows)
        .on_shared_bugs(comparison.bugs)
        .note("Plausible: the tests pass. Correct: a reviewer says so, or it equals the developer's fix.")
        .note_if_any(is_range.then_some("A range runs from the bugs judged correct to those not ruled out."))
        .note_if_any(has_rivals.then_some("Only this one: bugs for which no other row has a plausible patch."))
        .note_if_any(study.tools_note())
}

/// Goes by correct patches once every review is in, and by plausible ones until then.
pub fn sentence(comparison: &Comparison) -> String {
    if comparison.arms.is_empty() {
        return "No arm calls a model and no tool is imported, so there is nothing to compare.".to_owned();
    }
    if comparison.bugs == 0 {
        return "No bug is finished by every arm, so there is nothing to compare yet.".to_owned();
    }

    let is_reviewed = comparison.arms.iter().all(|(_, tally)| tally.open == 0);
    let has_plausible = comparison.arms.iter().any(|(_, tally)| tally.plausible > 0);
    if is_reviewed && has_plausible {
        format!("{}{}.", leaders(comparison, "correct", |tally| tally.correct), significance(&comparison.correct))
    } else {
        format!("{}{}.", leaders(comparison, "plausible", |tally| tally.plausible), significance(&comparison.plausible))
    }
}

fn leaders(comparison: &Comparison, measure: &str, score: fn(&Tally) -> usize) -> String {
    let best = comparison.arms.iter().map(|(_, tally)| score(tally)).max().unwrap_or(0);
    let leaders = comparison.arms.iter().filter(|(_, tally)| score(tally) == best);
    let names: Vec<String> = leaders.map(|(name, _)| comparison.label(name)).collect();

    let patch = format!("a {measure} patch for {best} of {}", count(comparison.bugs, "bug"));
    match &names[..] {
        _ if best == 0 => format!("No arm has a {measure} patch for any bug"),
        [only] if comparison.arms.len() == 1 => format!("{only} has {patch}"),
        all if all.len() == comparison.arms.len() => format!("Every arm has {patch}"),
        [leader] => format!("{leader} leads, with {patch}"),
        many if many.len() > MAX_NAMED => format!("{} arms share the lead, with {patch}", many.len()),
        few => format!("{} share the lead, with {patch}", listed(few)),
    }
}

/// The rest of the sentence; nothing where no pair is tested.
fn significance(pairs: &[Pair]) -> String {
    let significant = pairs.iter().filter_map(Pair::ranking);
    let differences: Vec<String> = significant.map(|[ahead, behind]| format!("{ahead} over {behind}")).collect();
    match differences.len() {
        _ if pairs.is_empty() => String::new(),
        0 if pairs.iter().all(|pair| pair.too_few) => "; the arms differ on too few bugs for a conclusion".to_owned(),
        0 => "; no difference that was tested is significant".to_owned(),
        1 => format!("; the lead of {} is significant", differences[0]),
        2..=MAX_NAMED => format!("; the leads of {} are significant", listed(&differences)),
        many => format!("; {many} of the {} pairs tested differ significantly", pairs.len()),
    }
}

/// `a, b and c`.
fn listed(items: &[String]) -> String {
    match items {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => items.concat(),
    }
}
