//! The table of `report`, on what has finished so far.

use unicode_width::UnicodeWidthStr;

use super::page::{Content, Page, Scene};
use crate::board::Board;
use crate::record::{FaultLocation, Refutation};
use crate::report::Comparison;
use crate::text;
use crate::tui::doc::{Doc, Row, fit};
use crate::tui::keys::Place;
use crate::tui::style::Ink;

pub const PAGE: Page = Page {
    name: "table",
    keys: "t",
    place: Place::RUN,
    help: "the arms compared, so far",
    tabs: &[],
    content: Content::Summary(table),
};

fn table(scene: &Scene) -> Doc {
    let comparison = Comparison::of(scene.board);
    let mut doc = Doc::titled("Arms compared ─ provisional");
    if comparison.arms.is_empty() {
        return doc.saying("No arm calls a model, and no tool is imported.", Ink::Dim);
    }

    let why = match comparison.provisional {
        true => "trials or verdicts are still to come",
        false => "`patchdeck report` has the final tables",
    };
    doc.push(Row::strong("Provisional: ", Ink::Warn).with(why, Ink::Warn));
    let location = scene.board.settings.as_ref().map_or(FaultLocation::None, |settings| settings.fault_location);
    let bugs = text::count(comparison.bugs, "bug");
    doc.text(&format!("On the {bugs} that every arm has finished, with fault_location {location}."), Ink::Dim);

    let width =
        comparison.arms.iter().map(|(arm, _)| comparison.label(arm).width()).max().unwrap_or(0).max("arm".len());
    add_tallies(&mut doc, &comparison, width);
    add_refuted(&mut doc, scene.board);
    add_pairs(&mut doc, &comparison, width);
    add_only_one(&mut doc, &comparison, width);
    doc
}

/// `width` is that of the arms' names, here and below.
fn add_tallies(doc: &mut Doc, comparison: &Comparison, width: usize) {
    doc.gap();
    doc.push(
        Row::heading(format!("{} plausible   correct incorrect unsure unreviewed", fit("arm", width))).unwrapped(),
    );
    for (arm, tally) in &comparison.arms {
        let correct = match tally.correct_at_most() {
            most if most > tally.correct => format!("{}–{most}", tally.correct),
            most => most.to_string(),
        };
        let row = Row::of(format!("{} {:>9}", fit(&comparison.label(arm), width), tally.plausible), Ink::Text)
            .with(format!(" {correct:>9}"), Ink::Pass)
            .with(format!(" {:>9} {:>6} {:>10}", tally.incorrect, tally.unsure, tally.open), Ink::Text);
        doc.push(row.unwrapped());
    }
}

fn add_refuted(doc: &mut Doc, board: &Board) {
    let searches = board.candidates.iter().filter_map(|it| board.refutations.of(&it.bug_id, &it.tokens_hash));
    let searched = searches.clone().count();
    if searched > 0 {
        let refuted = searches.filter_map(Refutation::counterexample).count();
        let said = format!("Refuted: {refuted} of the {searched} plausible patches searched. That is no verdict.");
        doc.text(&said, Ink::Dim);
    }
}

fn add_pairs(doc: &mut Doc, comparison: &Comparison, width: usize) {
    for (measure, pairs) in [("plausible", &comparison.plausible), ("correct", &comparison.correct)] {
        if !pairs.is_empty() {
            doc.heading(format!("Bugs with a {measure} patch in one arm of a pair (exact McNemar, Holm)"));
        }
        for pair in pairs {
            let [first, second] = pair.arms.each_ref().map(|arm| fit(&comparison.label(arm), width));
            let counts = format!("{first} {:>3} : {:<3} {second} p {:.3}", pair.only[0], pair.only[1], pair.p_holm);
            doc.push(Row::of(counts, Ink::Text).with(format!("  {}", pair.conclusion()), Ink::Dim).unwrapped());
        }
    }
    if let Some(warning) = comparison.warning() {
        doc.text(&warning, Ink::Warn);
    }
}

fn add_only_one(doc: &mut Doc, comparison: &Comparison, width: usize) {
    doc.heading(format!("Plausible in only one arm: {}", text::count(comparison.only_one.len(), "bug")));
    for (arm, _) in &comparison.arms {
        let own = comparison.only_one.iter().filter(|(_, only)| only == arm);
        let bugs: Vec<_> = own.map(|(bug, _)| bug.as_str()).collect();
        if !bugs.is_empty() {
            let label = fit(&comparison.label(arm), width + 1);
            doc.push(Row::of(text::clip(&bugs.join(" "), 2000), Ink::Text).gutter(label, Ink::Dim));
        }
    }
}
