//! The report's tables, each worked out from a study.

pub mod agents;
pub mod answer;
pub mod apart;
mod arm_columns;
pub mod budget;
pub mod doubts;
pub mod losses;
pub mod memory;
pub mod overlap;
pub mod pairs;
mod receipts;
pub mod refuted;
pub mod samples;
pub mod scores;
mod table;

pub use receipts::BugReceipts;
pub use table::{Cell, Table, one_line};
