//! `--bugs`: bugs, ranges, projects and named sets, joined by `,` for "or" and `+` for "and".

mod defects4j;
mod fix;
mod select;
#[cfg(test)]
mod tests;

pub use select::{Selection, needs_installation, select};
