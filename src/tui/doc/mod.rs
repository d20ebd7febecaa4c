//! Text with inks, as a pane shows it. It knows no theme, and holds nothing that a terminal would obey.

pub mod code;
pub mod diff;
mod document;
mod format;
mod highlight;
mod line_diff;
pub mod markdown;
mod outlines;
mod pager;
mod row;

pub use document::{Anchor, Doc};
pub use format::{fit, progress_bar, short_count};
pub use highlight::Highlighter;
pub use outlines::Outlines;
pub use pager::{Direction, Pager};
pub use row::{Flow, Row, Run};
