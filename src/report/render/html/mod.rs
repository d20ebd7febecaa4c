//! The report as one HTML page, with plots and every patch. It loads nothing and runs no script.
//!
//! All markup is in `templates/`. The code here only works out the values that they show.

mod figure;
mod page;
mod patches;
mod plot;
mod templates;

pub use page::{document, table};
