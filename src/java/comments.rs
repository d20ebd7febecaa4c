//! The comments of a source file: finding them, and leaving them out.

use super::tokens::lexemes;

/// The source with each line where it was. A line that held only a comment is empty.
pub fn without_comments(source: &str) -> String {
    let mut code = String::with_capacity(source.len());
    let mut next = 0;
    for comment in lexemes(source).filter(|lexeme| lexeme.is_comment()) {
        code += &source[next..comment.start];
        next = comment.end();

        let line_breaks = comment.text.matches('\n').count();
        let ends_line = source[next..].lines().next().is_none_or(|rest| rest.trim().is_empty());
        if ends_line || line_breaks > 0 {
            code.truncate(code.trim_end_matches([' ', '\t']).len());
        } else if !code.ends_with(char::is_whitespace) {
            code.push(' ');
        }
        code += &"\n".repeat(line_breaks);
    }
    code + &source[next..]
}

/// The text of each line of comment that has words, without the signs around it.
pub fn comment_lines(source: &str) -> Vec<String> {
    let lines = lexemes(source).filter(|lexeme| lexeme.is_comment()).flat_map(|comment| comment.text.lines());
    let bare = lines.map(|line| line.trim_matches(|c: char| c == '/' || c == '*' || c.is_whitespace()));
    bare.filter(|line| line.contains(char::is_alphabetic)).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "/**\n * Adds.\n */\nint/* the */sum = 1; // see ABC-1\n  // why\nString s = \"// text\";\n";

    #[test]
    fn comments_go_and_every_line_keeps_its_number() {
        assert_eq!(without_comments(SOURCE), "\n\n\nint sum = 1;\n\nString s = \"// text\";\n");
    }

    #[test]
    fn comments_are_read_without_their_signs() {
        assert_eq!(comment_lines(SOURCE), ["Adds.", "the", "see ABC-1", "why"]);
    }
}
