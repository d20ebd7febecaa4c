//! Finds methods and classes that stand in the prose with no fence around them.

use super::line_shape::{ends_like_code, is_comment, is_sentence};
use super::pattern::Pattern;
use super::scanner::Scanner;
use crate::java;

/// A signature may be wrapped over so many lines.
const MAX_HEAD_LINES: usize = 12;

/// The tokens of a declaration up to its opening brace, each followed by a space.
static HEAD: Pattern = Pattern::new(
    r"^ (@_[\w$]+_(\(_[^{}]*?\)_)? | (public|protected|private|static|final|abstract|synchronized|default|strictfp)_)*
      ( (class|interface|enum)_[A-Z][\w$]*_((<|extends|implements)_[^;(){}]*)?
      | (<_[^(){}]*>_)? ([\w$]+_(\._[\w$]+_)*(<_[^(){}]*>_)?(\[_\]_)*)? [\w$]+_ \(_[^;{}]*\)_ (\[_\]_)*
        (throws_[\w$.,_]+)?
      ) \{",
);

/// Sorts the lines between two fences into prose and listings.
pub fn read(lines: &[&str], scanner: &mut Scanner) {
    let mut done = 0;
    while let Some(head) = (done..lines.len()).find(|&at| starts_declaration(&lines[at..])) {
        let preamble = lines[done..head].iter().rev().take_while(|line| may_precede_declaration(line)).count();
        let start = (head - preamble..head).find(|&at| starts_preamble(lines[at])).unwrap_or(head);
        let end = head + code_length(&lines[head..]);

        lines[done..start].iter().for_each(|line| scanner.add_prose(line));
        scanner.add_listing(&lines[start..end]);
        done = end;
    }
    lines[done..].iter().for_each(|line| scanner.add_prose(line));
}

fn starts_declaration(lines: &[&str]) -> bool {
    const STATEMENTS: [&str; 9] = ["if", "for", "while", "switch", "catch", "try", "else", "return", "new"];
    let first = lines[0];
    let may_declare = first.contains('(') || ["class ", "interface ", "enum "].iter().any(|word| first.contains(word));
    if !may_declare || is_comment(first) {
        return false;
    }
    let Some(last) = lines.iter().take(MAX_HEAD_LINES).position(|line| line.contains('{')) else { return false };

    let text = lines[..=last].join("\n");
    let tokens = java::tokens(&text);
    let head = &tokens[..tokens.iter().position(|token| *token == "{").map_or(0, |brace| brace + 1)];
    // A heading such as `Fixed free()` closes its bracket, and then another declaration starts.
    let opened = head.windows(3).filter(|three| three[2] == "(" && three[0] != "@").count();
    opened <= 1 && head.first().is_some_and(|word| !STATEMENTS.contains(word)) && HEAD.is_in(&head.join(" "))
}

/// Imports, fields, comments, annotations and modifiers.
fn may_precede_declaration(line: &str) -> bool {
    const OPENINGS: [&str; 7] = ["@", "import ", "package ", "public", "protected", "private", "static"];
    let text = line.trim();
    let is_field = text.ends_with(';') && !is_sentence(text);
    let opens = OPENINGS.iter().any(|opening| text.starts_with(opening)) && !text.ends_with(['.', ':']);
    text.is_empty() || is_comment(text) || text.ends_with("*/") || is_field || opens
}

/// A line with a star and no comment open is a bullet.
fn starts_preamble(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('*')
}

/// Takes all the code that follows, so that a brace too many is noticed, and cuts no method short.
fn code_length(lines: &[&str]) -> usize {
    let mut length = 0;
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        if starts_declaration(&lines[at..]) {
            at += declaration_length(&lines[at..]);
            length = at;
        } else if ends_like_code(line) && !is_sentence(line) && !line.starts_with(['-', '*']) {
            at += 1;
            length = at;
        } else if may_precede_declaration(line) {
            at += 1;
        } else {
            break;
        }
    }
    length
}

/// Up to the closing brace, or else all the lines. It looks at ever more of them, so that a short method costs little.
fn declaration_length(lines: &[&str]) -> usize {
    let mut window = MAX_HEAD_LINES;
    loop {
        match java::lines_to_closing_brace(&lines[..window.min(lines.len())].join("\n")) {
            Some(length) => return length,
            None if window >= lines.len() => return lines.len(),
            None => window *= 4,
        }
    }
}
