//! The roles that colours play. A theme gives each its colour.

use crate::record::words;

words! {
    /// A theme's keys. Everything on screen is drawn in one of them.
    Ink {
        Background = "background", Text = "text", Dim = "dim", Border = "border", Accent = "accent",
        Selection = "selection", Pass = "pass", Fail = "fail", Warn = "warn", Error = "error",
        Keyword = "keyword", String = "string", Comment = "comment", Number = "number", Type = "type",
        Function = "function", Added = "added", AddedWord = "added_word", Removed = "removed",
        RemovedWord = "removed_word",
    }
}
