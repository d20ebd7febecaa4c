//! The pages that sum up the board: the arms compared, and the errors.

use crate::board::{Board, TrialState};
use crate::record::FaultLocation;
use crate::report::Comparison;
use crate::text;
use crate::tui::doc::{Doc, Row, fit};
use crate::tui::glyphs;
use crate::tui::theme::Ink;

/// The table of `report`, on what has finished so far.
pub fn comparison(board: &Board) -> Doc {
    let comparison = Comparison::of(board);
    let mut doc = Doc::titled("Arms compared ─ provisional");
    if comparison.arms.is_empty() {
        return doc
            .saying("No arm of this experiment calls a model. `patchdeck report` lists the other patches.", Ink::Dim);
    }
    let why = if comparison.provisional {
        "trials or verdicts are still to come"
    } else {
        "`patchdeck report` has the final tables"
    };
    doc.push(Row::default().bold("Provisional: ", Ink::Warn).with(why, Ink::Warn));
    let location = board.settings.as_ref().map_or(FaultLocation::None, |settings| settings.fault_location);
    let bugs = text::count(comparison.bugs, "bug");
    doc.text(&format!("On the {bugs} that every arm has finished, with fault_location {location}."), Ink::Dim);
    let width = comparison.arms.iter().map(|(arm, _)| arm.len()).max().unwrap_or(0).clamp(3, 18);
    doc.heading(format!(
        "{} {:>9} {:>9} {:>9} {:>6} {:>10}",
        fit("arm", width),
        "plausible",
        "correct",
        "incorrect",
        "unsure",
        "unreviewed"
    ));
    for (arm, tally) in &comparison.arms {
        let most = tally.correct_at_most();
        let correct =
            if most > tally.correct { format!("{}–{most}", tally.correct) } else { tally.correct.to_string() };
        let row = Row::of(format!("{} {:>9}", fit(arm, width), tally.plausible), Ink::Text)
            .with(format!(" {correct:>9}"), Ink::Pass);
        doc.push(row.with(format!(" {:>9} {:>6} {:>10}", tally.incorrect, tally.unsure, tally.open), Ink::Text));
    }
    for (measure, pairs) in [("plausible", &comparison.plausible), ("correct", &comparison.correct)] {
        if !pairs.is_empty() {
            doc.heading(format!("Bugs with a {measure} patch in one arm of a pair (exact McNemar, Holm)"));
        }
        for pair in pairs {
            let [a, b] = pair.arms.each_ref().map(|arm| fit(arm, width));
            let row =
                Row::of(format!("{a} {:>3} : {:<3} {b} p {:.3}", pair.only[0], pair.only[1], pair.p_holm), Ink::Text);
            doc.push(row.with(format!("  {}", pair.conclusion()), Ink::Dim));
        }
    }
    if let Some(caveat) = comparison.warning() {
        doc.text(&caveat, Ink::Warn);
    }
    doc.heading(format!("Plausible in only one arm: {}", text::count(comparison.only_one.len(), "bug")));
    for (arm, _) in &comparison.arms {
        let bugs: Vec<_> =
            comparison.only_one.iter().filter(|(_, only)| only == arm).map(|(bug, _)| bug.as_str()).collect();
        if !bugs.is_empty() {
            doc.push(Row::of(text::clip(&bugs.join(" "), 2000), Ink::Text).gutter(fit(arm, width) + " ", Ink::Dim));
        }
    }
    doc
}

pub fn errors(board: &Board) -> Doc {
    let mut doc = Doc::titled("Errors");
    if let Some(reason) = board.live.pause.as_ref().and_then(|pause| pause.reason.as_ref()) {
        doc.heading("The run paused itself");
        doc.text(reason, Ink::Text);
    }
    let halts = board.halts();
    for (kind, heading) in [
        (TrialState::Error, "Errors: a machine, network or provider failed, and no round was used"),
        (TrialState::Unreproducible, "Unreproducible bugs"),
        (TrialState::Limit, "Trials ended by a limit"),
        (TrialState::Unavailable, "Arms unavailable"),
    ] {
        for (nth, (at, _, why)) in halts.iter().filter(|(_, state, _)| *state == kind).enumerate() {
            if nth == 0 {
                doc.heading(heading);
            }
            let (glyph, ink) = glyphs::state(kind);
            doc.push(Row::of(at, ink).gutter(format!("{glyph} "), ink));
            doc.rows.extend(why.lines().take(40).map(|line| Row::of(line, Ink::Text).gutter("  ", Ink::Text)));
        }
    }
    if !board.problems.is_empty() {
        doc.heading("Files that cannot be read");
        board.problems.values().for_each(|problem| doc.text(problem, Ink::Error));
    }
    if doc.rows.is_empty() { doc.saying("There are none.", Ink::Dim) } else { doc }
}
