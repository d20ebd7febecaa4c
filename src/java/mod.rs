//! Reading Java source: its tokens, its declarations, and how two versions of it differ.

mod bodies;
mod brackets;
mod comments;
mod declarations;
mod diff;
mod locals;
mod normal_form;
mod outline;
mod syntax;
mod tokens;

pub use bodies::differ_only_in_bodies;
pub use comments::{comment_lines, without_comments};
pub use declarations::*;
pub use diff::*;
pub use locals::Scopes;
pub use normal_form::{normal_form, skeleton};
pub use outline::{methods, outline};
pub use tokens::{KEYWORDS, is_word, lexemes, lines_to_closing_brace, package_of, tokens};
