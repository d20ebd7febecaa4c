//! What the panes and pages say. Everything here turns data into a `Doc`, with no I/O.

pub mod context;
pub mod diff;
pub mod excused;
pub mod ladder;
pub mod log;
pub mod prompt;
pub mod receipt;
pub mod review;
pub mod source;
pub mod table;
