//! Finds the edits in a reply, and keeps the rest as its rationale. It knows nothing of any file.

mod bare_code;
mod blocks;
pub mod cues;
mod envelope;
mod header;
mod hunk;
mod line_shape;
pub mod mentions;
mod parts;
mod pattern;
mod scanner;
mod search_replace;
mod thoughts;
mod unified;
mod walk;

pub use header::{Counts, ranges};
pub use line_shape::is_comment;
pub use parts::{Listing, Part, Scan};
pub use thoughts::without_thoughts;
pub use walk::scan;
