//! The pages that cover the screen. To add one, write a file with a `PAGE`, and name it in the two lists below.
//! Its key, its line in the help, its place in the list of actions and its name in `keys.toml` follow from that.

mod activity;
mod chart;
mod compare;
mod errors;
mod failing_test;
mod harness_log;
mod heat;
mod help;
mod log;
mod methods;
mod page;
mod rationale;
mod table;

pub use page::{Content, Page, Scene, Topic};

pub const ALL: &[&Page] = &[
    &activity::PAGE,
    &harness_log::PAGE,
    &errors::PAGE,
    &table::PAGE,
    &log::PAGE,
    &methods::PAGE,
    &heat::PAGE,
    &compare::PAGE,
    &failing_test::PAGE,
    &rationale::PAGE,
    &help::PAGE,
];
