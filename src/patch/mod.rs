//! From a reply to a patch: find the edit, place it in the pristine tree by content, or say why not.
//!
//! `read` finds the edits in a reply, and `answer` tells those that are meant from drafts. `target` finds their files,
//! `locate` their lines, and `source` makes the new bytes. Nothing here writes to the tree but `Patch::write_to`.

mod answer;
mod apply;
mod canonical;
mod change;
mod edit;
mod file_change;
mod left_over;
mod limits;
mod locate;
mod methods;
mod options;
mod plan;
mod read;
mod refusal;
mod resolve;
mod source;
mod splice;
mod target;
#[cfg(test)]
mod tests;
mod tree;

pub use apply::*;
pub use change::Patch;
pub use file_change::FileChange;
pub use limits::MAX_PATCH_BYTES;
pub use options::Options;
pub use read::without_thoughts;
pub use tree::Tree;
