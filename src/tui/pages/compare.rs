//! The pinned round against the one under the cursor.

use anyhow::Result;

use super::page::{Content, Page, Topic};
use crate::record::RoundKey;
use crate::review::Edit;
use crate::store::paths;
use crate::tui::cursor::Spot;
use crate::tui::doc::Doc;
use crate::tui::doc::diff;
use crate::tui::keys::Place;
use crate::tui::load::Files;

pub const PAGE: Page = Page {
    name: "compare",
    keys: "",
    place: Place::RUN,
    help: "compare this round with the pinned one",
    tabs: &["patches", "prompts"],
    content: Content::Files(read),
};

fn read(files: &mut Files, topic: &Topic) -> Result<Doc> {
    let Some((first, second)) = topic.pinned.as_ref().zip(topic.spot.as_ref().and_then(Spot::round)) else {
        return Ok(Doc { title: "Compare".into(), ..Doc::note("Pin a round first, and then go to another.") });
    };

    let tab = topic.tab.unwrap_or(0);
    let edits = match PAGE.tabs[tab] {
        "prompts" => vec![Edit { path: "prompt".into(), before: prompt(files, first)?, after: prompt(files, second)? }],
        // Patches are compared by the files that they give, so that only their effects differ.
        _ => diff::between(&patch(files, first)?, &patch(files, second)?),
    };
    let doc = match edits.is_empty() {
        true => Doc::note("Neither round has a patch."),
        false => files.diff(&edits, topic.view),
    };
    Ok(Doc { title: format!("Compare ─ {first} (−) with {second} (+)"), tab, ..doc })
}

fn prompt(files: &Files, key: &RoundKey) -> Result<String> {
    Ok(files.messages(key)?.iter().map(|message| format!("[{}]\n{}\n", message.role, message.content)).collect())
}

fn patch(files: &Files, key: &RoundKey) -> Result<Vec<Edit>> {
    Ok(files.edits(&key.bug_id, &paths::patch(key))?.unwrap_or_default())
}
