//! The keys as they are bound now, the signs, the filter's words and the reason codes.

use super::page::{Content, Page, Scene};
use crate::review::REASONS;
use crate::tui::doc::{Doc, Row, fit};
use crate::tui::keys::{Place, Scope};
use crate::tui::screen::Screen;
use crate::tui::style::{Ink, glyphs};

pub const PAGE: Page = Page {
    name: "help",
    keys: "?",
    place: Place::Anywhere,
    help: "the keys, the signs and the filter's words",
    tabs: &[],
    content: Content::Summary(help),
};

const FILTER_WORDS: [(&str, &str); 7] = [
    ("lang, lang-1", "part of a bug's name; a whole name matches that bug alone"),
    ("plausible, failed", "a trial is plausible, or finished without being so"),
    ("error, running, …", "a trial's state: also pending, finished, limit, unavailable, unreproducible"),
    ("queued, correct, …", "a patch's review: also incorrect, unsure, disputed"),
    ("only", "all arms have finished, and only one is plausible"),
    ("an arm's name", "the other words then look at that arm alone"),
    ("-word", "the word must not hold"),
];

fn entry(term: &str, ink: Ink, meaning: &str) -> Row {
    Row::of(meaning, Ink::Text).gutter(fit(term, 19), ink)
}

fn help(scene: &Scene) -> Doc {
    let mut sections = [("Watching a run", Place::RUN), ("Anywhere", Place::Anywhere), ("Reviewing", Place::REVIEW)];
    if scene.screen == Screen::Review {
        sections.reverse();
    }

    let mut doc = Doc::titled("Help");
    for (heading, place) in sections {
        let scope = Scope::from(if let Place::Only(screen) = place { screen } else { scene.screen });
        doc.heading(heading);
        for command in scene.keymap.commands.iter().filter(|command| command.place == place) {
            let keys = scene.keymap.keys(&[scope], command.action);
            doc.rows.extend((!keys.is_empty()).then(|| entry(&keys.join("  "), Ink::Accent, command.help)));
        }
    }

    doc.heading("Signs");
    doc.rows.extend(glyphs::ALL.map(|it| entry(&format!("{} {}", it.sign, it.label), it.ink, it.meaning)));
    doc.heading("Filters, such as: lang plausible");
    doc.rows.extend(FILTER_WORDS.map(|(word, meaning)| entry(word, Ink::Accent, meaning)));
    doc.heading("Reason codes");
    doc.rows.extend(REASONS.map(|(code, meaning)| entry(code, Ink::Accent, meaning)));
    doc
}
