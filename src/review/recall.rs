//! Signs that a model remembers the developer's fix: wording of the fix that nothing had shown to it.

use std::collections::BTreeSet;

use super::edit::Edit;
use crate::java::{self, KEYWORDS};
use crate::record::{Message, Role};

/// Anyone might choose a shorter name, of one word or of several.
const LEAST_WORD: usize = 9;
const LEAST_COMPOUND: usize = 7;
/// Likewise a shorter message or comment.
const LEAST_SENTENCE: usize = 12;

const PRIMITIVES: [&str; 11] =
    ["boolean", "byte", "char", "class", "double", "float", "int", "long", "short", "var", "void"];

/// The new names, messages and comments of the fix that the candidate has too, and that the model was first to say.
pub fn recalled(candidate: &[Edit], fix: &[Edit], conversation: &[Message]) -> Vec<String> {
    let was_shown = |mark: &String| {
        conversation
            .iter()
            .find(|message| message.content.contains(mark))
            .is_some_and(|first| first.role != Role::Assistant)
    };
    new_wording(candidate).intersection(&new_wording(fix)).filter(|mark| !was_shown(mark)).cloned().collect()
}

fn new_wording(edits: &[Edit]) -> BTreeSet<String> {
    let all = edits.iter().flat_map(|edit| wording(&edit.after));
    all.filter(|mark| edits.iter().all(|edit| !edit.before.contains(mark))).collect()
}

fn wording(source: &str) -> Vec<String> {
    let tokens = java::tokens(source);
    let names = tokens.windows(2).filter(|pair| is_type(pair[0]) && is_telling_name(pair[1])).map(|pair| pair[1]);
    let messages =
        tokens.iter().filter_map(|token| token.strip_prefix('"')).map(|text| text.trim_matches(['"', ' ', ':']));
    let mut sentences: Vec<String> = messages.map(String::from).chain(java::comment_lines(source)).collect();
    sentences.retain(|text| text.len() >= LEAST_SENTENCE && text.contains(' '));
    names.map(String::from).chain(sentences).collect()
}

/// Whether a name after this token is being declared.
fn is_type(token: &str) -> bool {
    PRIMITIVES.contains(&token) || token.starts_with(char::is_uppercase) || [">", "]"].contains(&token)
}

fn is_telling_name(token: &str) -> bool {
    let is_compound =
        token.contains('_') || (token.contains(char::is_lowercase) && token.chars().skip(1).any(char::is_uppercase));
    let least = if is_compound { LEAST_COMPOUND } else { LEAST_WORD };
    token.starts_with(char::is_alphabetic) && !KEYWORDS.contains(&token) && token.len() >= least
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIX: &str = r#"// Overflow wraps around here
        long widenedSum = a; int i = Math.addExact(a, 1); throw new E("sum does not fit: " + a);"#;

    fn recalled_of(patched: &str, conversation: &[Message]) -> Vec<String> {
        let edit = |after: &str| [Edit { path: "A.java".into(), before: "int a;".into(), after: after.into() }];
        recalled(&edit(patched), &edit(FIX), conversation)
    }

    #[test]
    fn a_name_a_message_and_a_comment_count_but_not_what_anyone_would_write() {
        assert_eq!(recalled_of(FIX, &[]), ["Overflow wraps around here", "sum does not fit", "widenedSum"]);
        assert_eq!(recalled_of("long longerSum = a; int i = Math.addExact(a, 1);", &[]), [""; 0]);
    }

    #[test]
    fn what_was_shown_does_not_count_unless_it_was_the_models_own_echo() {
        let own = Message { role: Role::Assistant, ..Message::user("long widenedSum") };
        let conversation = [Message::user("expected: <sum does not fit: 3>"), own, Message::user("error: widenedSum")];
        assert_eq!(recalled_of(FIX, &conversation), ["Overflow wraps around here", "widenedSum"]);
    }
}
