//! A lexer that also copes with fragments and with code that does not compile.

/// `>>` and `>>>` are absent, so that `List<List<T>>` and `List<List<T> >` read the same.
const OPERATORS: [&str; 21] = [
    "<<=", "...", "->", "::", "++", "--", "&&", "||", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "&=", "|=", "^=",
    "%=", "<<",
];

/// With the words that are keywords only in some places.
pub const KEYWORDS: [&str; 55] = [
    "abstract",
    "assert",
    "boolean",
    "break",
    "byte",
    "case",
    "catch",
    "char",
    "class",
    "const",
    "continue",
    "default",
    "do",
    "double",
    "else",
    "enum",
    "extends",
    "final",
    "finally",
    "float",
    "for",
    "goto",
    "if",
    "implements",
    "import",
    "instanceof",
    "int",
    "interface",
    "long",
    "native",
    "new",
    "package",
    "permits",
    "private",
    "protected",
    "public",
    "record",
    "return",
    "sealed",
    "short",
    "static",
    "strictfp",
    "super",
    "switch",
    "synchronized",
    "this",
    "throw",
    "throws",
    "transient",
    "try",
    "var",
    "void",
    "volatile",
    "while",
    "yield",
];

/// A token or a comment.
#[derive(Clone, Copy)]
pub struct Lexeme<'a> {
    /// Its byte offset in the source.
    pub start: usize,
    pub text: &'a str,
}

impl Lexeme<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_comment(&self) -> bool {
        (self.text.starts_with("//") || self.text.starts_with("/*")) && !may_hide_code(self.text)
    }
}

/// The tokens of `source`, without comments or white space.
pub fn tokens(source: &str) -> Vec<&str> {
    lexemes(source).filter(|lexeme| !lexeme.is_comment()).map(|token| token.text).collect()
}

pub fn lexemes(source: &str) -> impl Iterator<Item = Lexeme<'_>> {
    let mut rest = source.trim_start_matches('\u{feff}').trim_start();
    std::iter::from_fn(move || {
        let start = source.len() - rest.len();
        let (text, after) = rest.split_at(token_length(rest));
        rest = after.trim_start();
        (!text.is_empty()).then_some(Lexeme { start, text })
    })
}

/// The package that a source declares.
pub fn package_of(source: &str) -> Option<String> {
    let mut tokens = lexemes(source).filter(|lexeme| !lexeme.is_comment()).map(|token| token.text);
    (tokens.next()? == "package").then(|| tokens.take_while(|token| *token != ";").collect())
}

/// How many lines the source takes up to the brace that closes its first block.
pub fn lines_to_closing_brace(source: &str) -> Option<usize> {
    let mut depth = 0;
    let closing = lexemes(source).find(|lexeme| {
        depth += i32::from(lexeme.text == "{") - i32::from(lexeme.text == "}");
        lexeme.text == "}" && depth <= 0
    })?;
    Some(source[..closing.start].matches('\n').count() + 1)
}

/// Whether a token is a name, a keyword or a number.
pub fn is_word(token: &str) -> bool {
    token.starts_with(is_word_character)
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// javac reads Unicode escapes before comments, so an escaped line break, `*` or `/` can end a comment early.
fn may_hide_code(comment: &str) -> bool {
    comment.split("\\u").skip(1).any(|escape| {
        let digits = escape.trim_start_matches('u').get(..4).unwrap_or_default();
        ["000a", "000d", "002a", "002f"].iter().any(|code| code.eq_ignore_ascii_case(digits))
    })
}

fn token_length(text: &str) -> usize {
    if text.starts_with("//") {
        text.find(['\n', '\r']).unwrap_or(text.len())
    } else if let Some(comment) = text.strip_prefix("/*") {
        comment.find("*/").map_or(text.len(), |end| end + 4)
    } else if let Some(quote) = ["\"\"\"", "\"", "'"].into_iter().find(|quote| text.starts_with(quote)) {
        literal_length(text, quote)
    } else if is_word(text) {
        let is_number = text.starts_with(|c: char| c.is_ascii_digit());
        text.find(|c| !(is_word_character(c) || (is_number && c == '.'))).unwrap_or(text.len())
    } else {
        let operator = OPERATORS.into_iter().find(|operator| text.starts_with(operator));
        operator.map_or_else(|| text.chars().next().map_or(0, char::len_utf8), str::len)
    }
}

/// An unclosed literal ends with its line, unless it is a text block.
fn literal_length(text: &str, quote: &str) -> usize {
    let mut chars = text.char_indices().skip(quote.len());
    while let Some((at, c)) = chars.next() {
        if c == '\\' {
            chars.next();
        } else if text[at..].starts_with(quote) {
            return at + quote.len();
        } else if quote.len() == 1 && matches!(c, '\n' | '\r') {
            return at;
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_and_comments_do_not_count() {
        assert_eq!(tokens("a /* b */ += 1.5f; // c\r\nd"), ["a", "+=", "1.5f", ";", "d"]);
        assert_eq!(tokens("List<List<T>> x"), tokens("List<List<T> > x"));
        assert_ne!(tokens("a + ++b"), tokens("a++ + b"));
    }

    #[test]
    fn literals_stay_whole() {
        assert_eq!(tokens(r#"f("a // \" é", '\'')"#), ["f", "(", r#""a // \" é""#, ",", r"'\''", ")"]);
        assert_eq!(tokens("\"\"\"\n a \" b\"\"\";").len(), 2);
    }

    #[test]
    fn unfinished_text_is_read_to_its_end() {
        assert_eq!(tokens("\"open\nx /* open"), ["\"open", "x"]);
    }

    #[test]
    fn a_comment_that_an_escape_ends_is_kept() {
        assert_ne!(tokens("// \\u000A x = 1;"), tokens(""));
        assert_eq!(tokens("// \\u0020"), tokens(""));
    }
}
