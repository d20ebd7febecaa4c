//! A changed file as text, which is how a reviewer sees it.

use crate::patch::Patch;
use crate::text;

/// A side on which the file does not exist is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edit {
    pub path: String,
    pub before: String,
    pub after: String,
}

impl Edit {
    pub fn all_of(patch: &Patch) -> Vec<Self> {
        let decode = |bytes: &Option<Vec<u8>>| text::decode(bytes.as_deref().unwrap_or_default()).into_owned();
        let edits = patch.changes.iter().map(|change| Self {
            path: change.path.clone(),
            before: decode(&change.before),
            after: decode(&change.after),
        });
        edits.collect()
    }
}
