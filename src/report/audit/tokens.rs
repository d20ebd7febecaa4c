//! The Java tokens of a patched file, found by lexing only around what the patch changed.
//!
//! Lexing each patched file whole would be most of the work of an audit.

use crate::java;

/// Files are compared in blocks of so many bytes.
const BLOCK: usize = 64;
/// The lexer reads at most so many bytes beyond the end of a token.
const LOOKAHEAD: usize = 4;

/// An original file, lexed once.
pub struct Lexed {
    source: String,
    /// Each token, and a line feed after it.
    lines: String,
    tokens: Vec<Token>,
}

struct Token {
    in_source: usize,
    in_lines: usize,
}

impl Lexed {
    pub fn new(source: String) -> Self {
        let mut lines = String::new();
        let mut tokens = Vec::new();
        for lexeme in java::lexemes(&source).filter(|lexeme| !lexeme.is_comment()) {
            tokens.push(Token { in_source: lexeme.start, in_lines: lines.len() });
            lines.extend([lexeme.text, "\n"]);
        }
        Self { source, lines, tokens }
    }

    /// The tokens of another version of the file, one to a line; `None` if they are this version's.
    pub fn changed_tokens(&self, changed: &str) -> Option<String> {
        let old = self.source.as_bytes();
        let new = changed.as_bytes();
        let same_start = equal_bytes(old.chunks(BLOCK), new.chunks(BLOCK));
        let same_end = equal_bytes(old.rchunks(BLOCK), new.rchunks(BLOCK));

        let restart = self.last_safe_token(same_start);
        let offset = restart.map_or(0, |token| token.in_source);
        let mut lines = self.lines[..restart.map_or(0, |token| token.in_lines)].to_owned();
        for lexeme in java::lexemes(&changed[offset..]).filter(|lexeme| !lexeme.is_comment()) {
            // The same text from the start of a token on gives the same tokens.
            let left = new.len() - offset - lexeme.start;
            if let Some(twin) = (left <= same_end).then(|| self.token_at(old.len() - left)).flatten() {
                lines.push_str(&self.lines[twin.in_lines..]);
                break;
            }
            lines.extend([lexeme.text, "\n"]);
        }

        if lines == self.lines {
            return None;
        }
        lines.pop();
        Some(lines)
    }

    /// The last token from which lexing can start again, if the first `same` bytes are unchanged.
    fn last_safe_token(&self, same: usize) -> Option<&Token> {
        let unchanged = &self.tokens[..self.tokens.partition_point(|token| token.in_source + LOOKAHEAD <= same)];
        // At the start of its text, the lexer would skip a byte-order mark.
        unchanged.iter().rfind(|token| !self.source[token.in_source..].starts_with('\u{feff}'))
    }

    fn token_at(&self, byte: usize) -> Option<&Token> {
        self.tokens.binary_search_by_key(&byte, |token| token.in_source).ok().map(|at| &self.tokens[at])
    }
}

/// How many bytes there are in the blocks before the first that differs.
fn equal_bytes<'a>(a: impl Iterator<Item = &'a [u8]>, b: impl Iterator<Item = &'a [u8]>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(block, _)| block.len()).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Text that is dense in what opens, closes and joins tokens.
    fn code(most: usize) -> impl Strategy<Value = String> {
        let pieces =
            ["a", "1", ".", " ", "\n", "<", "=", "/", "*", "\"", "'", "\\", "é", "\u{feff}", "\\u000a", "*/ \n"];
        prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..most).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_the_lexer(start in code(120), old in code(4), new in code(4), end in code(120)) {
            let before = format!("{start}{old}{end}");
            let after = format!("{start}{new}{end}");
            let tokens = java::tokens(&after).join("\n");
            let expected = (tokens != java::tokens(&before).join("\n")).then_some(tokens);
            prop_assert_eq!(Lexed::new(before).changed_tokens(&after), expected);
        }
    }
}
