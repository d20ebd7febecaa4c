//! A diff of two Java sources by token, which tells real changes from those of layout and comments.

mod matching;
mod rows;
mod side;
#[cfg(test)]
mod tests;
mod token_diff;

pub use rows::Row;
pub use side::{Change, Span};
pub use token_diff::TokenDiff;
