//! What the model said beside the patch under review, and what it thought before.

use anyhow::{Context, Result};

use super::page::{Content, Page, Topic};
use crate::record::Reply;
use crate::store::paths;
use crate::tui::doc::Doc;
use crate::tui::keys::Place;
use crate::tui::load::{Blindfold, Files};
use crate::tui::style::Ink;

pub const PAGE: Page = Page {
    name: "rationale",
    keys: "W",
    place: Place::REVIEW,
    help: "the model's rationale, and its reasoning",
    tabs: &[],
    content: Content::Files(read),
};

fn read(files: &mut Files, topic: &Topic) -> Result<Doc> {
    let receipts = files.receipts(topic.candidate.as_ref().context("there is no patch under review")?);
    let blindfold = Blindfold::over(&topic.hidden, &receipts);
    let explained = receipts.iter().find(|receipt| !receipt.rationale.trim().is_empty());

    let mut doc = Doc::titled("Rationale");
    match explained {
        Some(receipt) => doc.text(&blindfold.prose(receipt.rationale.trim()), Ink::Text),
        None => doc.text("The patch came with no rationale.", Ink::Dim),
    }

    // An error here would name the reply's file, and so its arm.
    let reply = explained.or(receipts.first()).and_then(|it| files.folder.read_json(&paths::reply(&it.key())).ok()?);
    if let Some(reply) = reply.filter(|reply: &Reply| !reply.reasoning.is_empty()) {
        doc.heading("Reasoning");
        doc.text(&blindfold.prose(&reply.reasoning), Ink::Dim);
    }
    Ok(doc)
}
