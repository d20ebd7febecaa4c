//! The errors in full, the trials that were left out, and the files that cannot be read.

use super::page::{Content, Page, Scene};
use crate::board::TrialState;
use crate::tui::doc::{Doc, Row};
use crate::tui::keys::Place;
use crate::tui::style::{Ink, glyphs};

pub const PAGE: Page = Page {
    name: "errors",
    keys: "!",
    place: Place::RUN,
    help: "the errors, and the bugs and trials that were left out",
    tabs: &[],
    content: Content::Summary(errors),
};

const SECTIONS: [(TrialState, &str); 4] = [
    (TrialState::Error, "Errors: a machine, network or provider failed, and no round was used"),
    (TrialState::Unreproducible, "Unreproducible bugs"),
    (TrialState::Limit, "Trials ended by a limit"),
    (TrialState::Unavailable, "Arms unavailable"),
];
const MOST_LINES_OF_A_MESSAGE: usize = 40;

fn errors(scene: &Scene) -> Doc {
    let board = scene.board;
    let mut doc = Doc::titled("Errors");
    if let Some(reason) = board.live.pause.as_ref().and_then(|pause| pause.reason.as_ref()) {
        doc.heading("The run paused itself");
        doc.text(reason, Ink::Text);
    }

    let halts = board.halts();
    for (kind, heading) in SECTIONS {
        let mut of_kind = halts.iter().filter(|(_, state, _)| *state == kind).peekable();
        if of_kind.peek().is_some() {
            doc.heading(heading);
        }
        for (place, _, why) in of_kind {
            doc.push(Row::of(place, glyphs::state(kind).ink).signed(glyphs::state(kind)));
            let lines = why.lines().take(MOST_LINES_OF_A_MESSAGE);
            doc.rows.extend(lines.map(|line| Row::of(line, Ink::Text).gutter("  ", Ink::Text)));
        }
    }

    if !board.problems.is_empty() {
        doc.heading("Files that cannot be read");
        board.problems.values().for_each(|problem| doc.text(problem, Ink::Error));
    }
    if doc.rows.is_empty() { doc.saying("There are none.", Ink::Dim) } else { doc }
}
