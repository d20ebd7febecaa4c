//! A report in each of its formats.

mod data;
mod format;
mod html;
mod latex;
mod markdown;

pub use format::Format;
