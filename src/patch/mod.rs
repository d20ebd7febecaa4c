//! From a reply to a patch: find the edit, place it in the pristine tree by content, or say why not.
//!
//! `read` finds edits in a reply, `resolve` finds their files, `locate` their lines, and `source` makes the new
//! bytes. Nothing here writes to the tree but `Patch::write_to`.

mod canonical;
mod change;
mod edit;
mod locate;
mod methods;
mod plan;
mod read;
mod resolve;
mod source;
#[cfg(test)]
mod tests;
mod tree;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Result;

pub use change::{FileChange, Patch};
pub use read::without_thoughts;
pub use tree::Tree;

use crate::record::ApplyStatus;
use crate::text;

/// The largest reply or patch file that is searched for an edit.
pub const MAX_PATCH_BYTES: usize = 2 << 20;
const MAX_HUNKS: usize = 2_000;
const MAX_FILES: usize = 100;
const MAX_RATIONALE_CHARS: usize = 4_000;
/// So much prose after the last edit shows that a cut-off reply lost only its rationale.
const PROSE_AFTER_WHOLE_EDIT: usize = 200;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The provider said that the reply hit its token limit.
    pub truncated: bool,
    /// Whole Java methods count as edits.
    pub methods: bool,
}

/// What a reply amounts to.
#[derive(Debug)]
pub struct Reading {
    pub result: Result<Patch, Refusal>,
    /// What the reply said beside its edits.
    pub rationale: String,
}

/// Why a reply gives no patch, in words from which the model can mend it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub status: ApplyStatus,
    pub message: String,
}

impl Refusal {
    fn rejected(message: impl Into<String>) -> Self {
        Self { status: ApplyStatus::Rejected, message: message.into() }
    }

    fn forbidden(message: impl Into<String>) -> Self {
        Self { status: ApplyStatus::Forbidden, message: message.into() }
    }

    fn truncated(sign: &str) -> Self {
        let message = format!("The reply is cut off: {sign}. Send the whole patch again, and keep the reply short.");
        Self { status: ApplyStatus::Truncated, message }
    }
}

/// Reads a patch file, but no more of it than `apply` needs to see that it is too large.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_PATCH_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_PATCH_BYTES {
        return Ok(bytes);
    }
    // A diff of sources in ISO-8859-1 keeps its bytes.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    Ok(if is_malformed { bytes } else { text.into_owned().into_bytes() })
}

/// Whether a file of unknown kind has anything like a diff or a method in it.
pub fn may_hold_edit(bytes: &[u8]) -> bool {
    let text = text::decode(bytes);
    let found = read::scan(&text);
    !text.contains('\0') && (!found.edits.is_empty() || !found.listings.is_empty())
}

/// Works out what `reply` does to `tree`. An error is the machine's fault; a refusal is the reply's.
pub fn apply(tree: &Tree, reply: &[u8], options: Options) -> Result<Reading> {
    if reply.len() > MAX_PATCH_BYTES {
        let message = format!("The patch is larger than the limit of {} MiB.", MAX_PATCH_BYTES >> 20);
        return Ok(Reading { result: Err(Refusal::rejected(message)), rationale: String::new() });
    }
    // Line by line, since one diff can hold files of different encodings.
    let reply: String = reply.split_inclusive(|&byte| byte == b'\n').map(text::decode).collect();
    let found = read::scan(reply.trim_start_matches('\u{feff}'));
    let rationale = text::clip(found.prose.trim(), MAX_RATIONALE_CHARS).into_owned();
    let result = match build(tree, found, options, reply.trim().is_empty()) {
        Ok(patch) => Ok(patch),
        Err(error) => Err(error.downcast::<Refusal>()?),
    };
    Ok(Reading { result, rationale })
}

fn build(tree: &Tree, mut found: read::Found, options: Options, blank: bool) -> Result<Patch> {
    if let Some(refusal) = found.refusal.take() {
        return Err(refusal.into());
    }
    let has_methods = options.methods && found.edits.is_empty() && !found.listings.is_empty();
    let has_edit = has_methods || !found.edits.is_empty();
    if options.truncated {
        if !has_edit || found.open_fence || found.prose_since_edit < PROSE_AFTER_WHOLE_EDIT {
            return Err(Refusal::truncated("it reached the limit on output tokens").into());
        }
        found.repairs.push("the reply was cut off in the text after its patch".to_owned());
    }
    if blank {
        return Ok(Patch::default());
    }
    if has_methods {
        if found.open_fence && !found.listings.last().is_some_and(|last| last.code.trim_end().ends_with('}')) {
            return Err(Refusal::truncated("its last method stops short").into());
        }
        return Ok(methods::patch(tree, &found.listings, found.repairs)?.ok_or_else(|| no_patch(options))?);
    }
    if found.edits.is_empty() {
        return Err(no_patch(options).into());
    }
    if found.edits.iter().map(|edit| edit.hunks.len()).sum::<usize>() > MAX_HUNKS {
        return Err(Refusal::rejected(format!("The patch has more than the limit of {MAX_HUNKS} hunks.")).into());
    }
    plan::patch(tree, &found.edits, found.repairs)
}

fn no_patch(options: Options) -> Refusal {
    let wanted = if options.methods {
        "each changed method, whole, in a ```java fence, with its file's path on the line before the fence"
    } else {
        "a unified diff: `--- a/PATH`, `+++ b/PATH`, then `@@` hunks whose lines start with a space, `-` or `+`"
    };
    Refusal { status: ApplyStatus::NoPatch, message: format!("No patch was found in the reply. Send {wanted}.") }
}
