//! Keeping a review blind.

use regex::{Regex, RegexBuilder};

use crate::java;
use crate::record::Receipt;
use crate::review::Edit;

/// Hides the names of arms and models, which tools write into comments and models into rationales.
pub struct Blindfold(Option<Regex>);

impl Blindfold {
    pub fn none() -> Self {
        Self(None)
    }

    /// Over these arms, and the models of these receipts. With no arm to hide, the review is not blind.
    pub fn over(arms: &[String], receipts: &[Receipt]) -> Self {
        if arms.is_empty() {
            return Self::none();
        }
        let models = receipts.iter().filter_map(|receipt| receipt.model.clone());
        Self::new(&arms.iter().cloned().chain(models).collect::<Vec<_>>())
    }

    fn new(names: &[String]) -> Self {
        let mut names: Vec<String> = names.iter().map(|name| regex::escape(name).replace('_', "[_ ]")).collect();
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let pattern = RegexBuilder::new(&format!(r"\b({})\b", names.join("|"))).case_insensitive(true).build();
        Self(pattern.ok())
    }

    pub fn prose(&self, text: &str) -> String {
        self.0.as_ref().map_or_else(|| text.to_owned(), |names| names.replace_all(text, "[hidden]").into_owned())
    }

    /// Only in the comments of new lines: the code must stay as it was judged.
    pub fn comments(&self, edit: &mut Edit) {
        let mut masked = String::new();
        let mut from = 0;
        let offset = |token: &str| token.as_ptr() as usize - edit.after.as_ptr() as usize;
        let tokens = java::tokens(&edit.after).into_iter().map(|token| (offset(token), token));
        for (start, token) in tokens.chain([(edit.after.len(), "")]) {
            for line in edit.after[from..start].split_inclusive('\n') {
                let hidden = self.prose(line);
                masked.push_str(if hidden == line || edit.before.contains(line) { line } else { &hidden });
            }
            masked.push_str(token);
            from = start + token.len();
        }
        edit.after = masked;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_leave_new_comments_and_rationales_but_not_the_code() {
        let blindfold = Blindfold::new(&["ACS".into(), "diagnostic_advice".into()]);
        let before = "// acs is old\nint a;\n".to_owned();
        let after = format!("{before}int acs = f(\"// ACS\"); // ACS's patch\n");
        let mut edit = Edit { path: "A.java".into(), before, after };
        blindfold.comments(&mut edit);
        assert_eq!(edit.after, "// acs is old\nint a;\nint acs = f(\"// ACS\"); // [hidden]'s patch\n");
        assert_eq!(blindfold.prose("As the Diagnostic advice says of macs"), "As the [hidden] says of macs");
    }
}
