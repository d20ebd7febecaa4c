//! Makes sure that no listing beside a patch is an edit of its own, which would be lost without a word.

use anyhow::{Result, bail};

use super::change::Patch;
use super::methods;
use super::read::Part;
use super::read::cues::{self, Introduction};
use super::refusal::Refusal;
use super::tree::Tree;
use crate::{java, text};

/// A listing may quote the old code, show the new code, or give an example of its use.
pub fn check(tree: &Tree, parts: &[&Part], patch: &Patch) -> Result<()> {
    for part in parts {
        let Some(listing) = part.listing() else { continue };
        let is_quotation =
            matches!(cues::introduction(&part.intro), Introduction::OldCode | Introduction::EarlierPatch);
        if is_quotation || is_in_patched_files(&listing.code, patch) {
            continue;
        }

        if let Some(name) = methods::unapplied(tree, listing, patch)? {
            bail!(left_out(name));
        }
        if cues::asks_for_change(&part.intro) && is_new_code(tree, &listing.code)? {
            bail!(left_out(format!("`{}`", text::clip(listing.code.trim().lines().next().unwrap_or_default(), 80))));
        }
    }
    Ok(())
}

fn left_out(what: String) -> Refusal {
    Refusal::rejected(format!(
        "The reply gives {what} in a listing, apart from the rest of its patch. Send all the changes in one format, \
         and leave out code that is not to be applied."
    ))
}

fn is_in_patched_files(code: &str, patch: &Patch) -> bool {
    let mut versions = patch.changes.iter().flat_map(|change| [&change.before, &change.after]).flatten();
    versions.any(|bytes| holds(bytes, &java::tokens(code)))
}

/// Whether the listing is Java, no test, and found in none of the sources.
fn is_new_code(tree: &Tree, code: &str) -> Result<bool> {
    let tokens = java::tokens(code);
    let is_test = tokens.iter().any(|token| token.starts_with("assert") || *token == "Test");
    if is_test || !tokens.iter().any(|token| matches!(*token, ";" | "{")) || tokens.contains(&"...") {
        return Ok(false);
    }
    for path in tree.java_sources() {
        if holds(&tree.read(path)?, &tokens) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn holds(source: &[u8], tokens: &[&str]) -> bool {
    tokens.is_empty() || java::tokens(&text::decode(source)).windows(tokens.len()).any(|run| run == tokens)
}
