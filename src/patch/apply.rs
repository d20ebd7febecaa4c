//! The way from a reply's bytes to its patch.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, bail};

use super::answer::Answer;
use super::change::Patch;
use super::limits::{MAX_HUNKS, MAX_LISTINGS, MAX_PATCH_BYTES};
use super::options::Options;
use super::read::{self, Part, Scan};
use super::refusal::Refusal;
use super::tree::Tree;
use super::{left_over, methods, plan};
use crate::record::ApplyStatus;
use crate::text;

const MAX_RATIONALE_CHARS: usize = 4_000;
/// So much prose after the last edit shows that a cut-off reply lost only its rationale.
const PROSE_AFTER_WHOLE_EDIT: usize = 200;

/// What a reply amounts to.
#[derive(Clone, Debug)]
pub struct Reading {
    pub result: Result<Patch, Refusal>,
    /// What the reply said beside its edits.
    pub rationale: String,
}

impl Reading {
    /// Of a round that ended with no patch, for this reason.
    pub fn without_patch(message: String) -> Self {
        Self { result: Err(Refusal { status: ApplyStatus::NoPatch, message }), rationale: String::new() }
    }

    pub fn with_rationale(self, rationale: &str) -> Self {
        Self { rationale: text::clip(rationale.trim(), MAX_RATIONALE_CHARS).into_owned(), ..self }
    }
}

/// Reads a patch file, but no more of it than `apply` needs to see that it is too large.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    read_from(File::open(path)?)
}

/// As [`read_file`].
pub fn read_from(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_PATCH_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_PATCH_BYTES {
        return Ok(bytes);
    }

    // A diff of sources in ISO-8859-1 keeps its bytes.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    Ok(if is_malformed { bytes } else { text.into_owned().into_bytes() })
}

/// Whether a file of unknown kind has anything like a diff or a method in it.
pub fn may_hold_edit(bytes: &[u8]) -> bool {
    let is_edit = |part: &Part| part.listing().is_none_or(methods::declares_something);
    !bytes.contains(&0) && read::scan(&decode(bytes)).parts.iter().any(is_edit)
}

/// Works out what `reply` does to `tree`. An error is the machine's fault; a refusal is the reply's.
pub fn apply(tree: &Tree, reply: &[u8], options: Options) -> Result<Reading> {
    if reply.len() > MAX_PATCH_BYTES {
        let message = format!("The patch is larger than the limit of {} MiB.", MAX_PATCH_BYTES >> 20);
        return Ok(Reading { result: Err(Refusal::rejected(message)), rationale: String::new() });
    }
    let reply = decode(reply);
    if reply.trim().is_empty() && !options.truncated {
        return Ok(Reading { result: Ok(Patch::default()), rationale: String::new() });
    }

    let scan = read::scan(&reply);
    let result = match patch_of(tree, &scan, options) {
        Ok(patch) => Ok(patch),
        Err(error) => Err(error.downcast::<Refusal>()?),
    };
    Ok(Reading { result, rationale: String::new() }.with_rationale(&scan.prose))
}

/// Line by line, since one diff can hold files of different encodings.
fn decode(reply: &[u8]) -> String {
    let text: String = reply.split_inclusive(|&byte| byte == b'\n').map(text::decode).collect();
    let text = text.trim_start_matches('\u{feff}');
    // Where there are line feeds, a carriage return belongs to the file that the diff quotes.
    if text.trim_end().contains('\n') { text.to_owned() } else { text.replace('\r', "\n") }
}

fn patch_of(tree: &Tree, scan: &Scan, options: Options) -> Result<Patch> {
    check_whole(scan, options)?;
    check_size(scan)?;

    let proposals = proposals(tree, scan, options)?;
    if proposals.is_empty() {
        bail!(no_patch(options));
    }
    let answer = Answer::choose(scan, &proposals)?;
    let patch = build(tree, scan, &answer.parts, options)?;
    if let Some(doubt) = answer.doubt.filter(|_| !all_give(tree, scan, &answer.parts, &patch, options)) {
        bail!(doubt);
    }
    left_over::check(tree, &answer.other_listings, &patch)?;

    let mut repairs = scan.repairs.clone();
    if options.truncated {
        repairs.push("the reply was cut off in the text after its patch".to_owned());
    }
    repairs.extend(answer.repairs);
    repairs.extend(patch.repairs);
    Ok(Patch { changes: patch.changes, repairs })
}

/// Refuses a reply that cannot be read, or that may have lost part of its patch.
fn check_whole(scan: &Scan, options: Options) -> Result<(), Refusal> {
    if let Some(refusal) = &scan.refusal {
        return Err(refusal.clone());
    }

    let has_edits = scan.edits().next().is_some();
    let last_method = scan.parts.last().and_then(Part::listing).filter(|_| options.methods && !has_edits);
    let ended_long_before = !scan.ends_in_fence && scan.ending().len() >= PROSE_AFTER_WHOLE_EDIT;
    if options.truncated && !(ended_long_before && (has_edits || last_method.is_some())) {
        return Err(Refusal::truncated("it reached the limit on output tokens"));
    }
    if scan.ends_in_fence && last_method.is_some_and(|listing| !listing.code.trim_end().ends_with('}')) {
        return Err(Refusal::truncated("its last method stops short"));
    }
    Ok(())
}

fn check_size(scan: &Scan) -> Result<(), Refusal> {
    if scan.edits().map(|edit| edit.hunks.len().max(1)).sum::<usize>() > MAX_HUNKS {
        return Err(Refusal::over_limit(MAX_HUNKS, "hunks"));
    }
    if scan.parts.iter().filter_map(Part::listing).count() > MAX_LISTINGS {
        return Err(Refusal::over_limit(MAX_LISTINGS, "listings"));
    }
    Ok(())
}

/// The indexes of the parts that propose a change. Whole methods count only where there is no other edit.
fn proposals(tree: &Tree, scan: &Scan, options: Options) -> Result<Vec<usize>> {
    let edits: Vec<usize> = (0..scan.parts.len()).filter(|&at| scan.parts[at].listing().is_none()).collect();
    if edits.is_empty() && options.methods { methods::proposals(tree, &scan.parts) } else { Ok(edits) }
}

fn build(tree: &Tree, scan: &Scan, parts: &[&Part], options: Options) -> Result<Patch> {
    if parts.iter().all(|part| part.listing().is_some()) {
        methods::patch(tree, parts, &scan.prose)
    } else {
        plan::patch(tree, parts, options)
    }
}

/// Whether each of several parts is the whole patch by itself, so that it does not matter which are meant.
fn all_give(tree: &Tree, scan: &Scan, parts: &[&Part], patch: &Patch, options: Options) -> bool {
    let wanted = patch.tokens_hash();
    parts.len() > 1
        && parts.iter().all(|part| build(tree, scan, &[part], options).is_ok_and(|alone| alone.tokens_hash() == wanted))
}

fn no_patch(options: Options) -> Refusal {
    let wanted = if options.methods {
        "each changed method, whole, in a ```java fence, with its file's path on the line before the fence"
    } else {
        "a unified diff: `--- a/PATH`, `+++ b/PATH`, then `@@` hunks whose lines start with a space, `-` or `+`"
    };
    Refusal { status: ApplyStatus::NoPatch, message: format!("No patch was found in the reply. Send {wanted}.") }
}
