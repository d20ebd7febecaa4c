//! What a single line looks like: a sentence, code, a line of a diff, or a marker.

/// Text at the margin that does not look like a line of code which lost its mark.
pub fn is_sentence(line: &str) -> bool {
    let opens = line.starts_with(|c: char| c.is_alphanumeric() || "`#>_[(<\"=".contains(c)) || line.starts_with("**");
    let starts_with_words =
        line.starts_with(char::is_uppercase) && line.split(' ').take(6).all(|word| !word.contains(['(', '=']));
    opens && (!ends_like_code(line) || (starts_with_words && line.split(' ').count() > 6))
}

pub fn ends_like_code(line: &str) -> bool {
    let code = line.split(" //").next().unwrap_or(line);
    code.trim_end().ends_with([';', '{', '}', '(', '&', '|', '+'])
}

pub fn is_comment(line: &str) -> bool {
    let line = line.trim();
    line == "*" || ["//", "/*", "* ", "*/"].iter().any(|sign| line.starts_with(sign))
}

pub fn may_be_in_hunk(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with([' ', '\t', '+', '-', '\\'])
}

/// A `+` or `-` line with code on it, as against a bullet with a remark.
pub fn is_change(line: &str) -> bool {
    let Some(text) = line.strip_prefix(['+', '-']).filter(|text| !text.starts_with(['+', '-'])) else { return false };
    let is_short = text.split_whitespace().count() <= 3;
    let is_statement = ends_like_code(text) && (is_short || text.contains(['(', '=', '{', '}']) || is_indented(text));
    let continues_code = text.trim_start().starts_with(['/', '@', '&', '|', '.']);
    let is_other_code = if line.starts_with('+') {
        is_indented(text) || continues_code || text.starts_with(char::is_alphabetic)
    } else {
        is_indented(text) && continues_code
    };
    (is_statement || is_other_code) && !text.contains('`') && !is_wordy(text)
}

/// A change that could not be a bullet which quotes a statement.
pub fn is_sure_change(line: &str) -> bool {
    is_change(line) && (!line.starts_with("- ") || is_indented(&line[1..]))
}

fn is_indented(text: &str) -> bool {
    text.starts_with("  ") || text.trim_start_matches(' ').starts_with('\t')
}

/// Starts with a capital and three plain words.
fn is_wordy(text: &str) -> bool {
    let words: Vec<&str> = text.split_whitespace().take(3).collect();
    let is_plain = |word: &&str| word.trim_end_matches([',', '.', ':', ';']).chars().all(char::is_alphabetic);
    words.len() == 3 && words[0].starts_with(char::is_uppercase) && words.iter().all(is_plain)
}

/// The word after a row of at least three of these marks, such as `SEARCH` in `<<<<<<< SEARCH`.
fn marker_word<'a>(line: &'a str, marks: &[char]) -> Option<&'a str> {
    let line = line.trim();
    let rest = line.trim_start_matches(marks);
    (line.len() - rest.len() >= 3).then(|| rest.trim_matches(|c: char| c.is_whitespace() || "<>-+:".contains(c)))
}

pub fn opens_search(line: &str) -> bool {
    marker_word(line, &['<', '-']).is_some_and(|word| word == "SEARCH")
        || marker_word(line, &['<']).is_some_and(|word| ["search", "original"].contains(&&*word.to_lowercase()))
}

pub fn is_divider(line: &str) -> bool {
    let line = line.trim();
    line.len() >= 3 && line.bytes().all(|byte| byte == b'=')
}

/// The divider of a block whose other markers are lost, as against the line under a heading.
pub fn is_divider_after(line: &str, before: &str) -> bool {
    is_divider(line) && ends_like_code(before)
}

pub fn closes_replace(line: &str) -> bool {
    let is_bare = line.trim().starts_with(">>>>>");
    marker_word(line, &['>', '+']).is_some_and(|word| word == "REPLACE")
        || marker_word(line, &['>']).is_some_and(|word| {
            ["replace", "updated", "end"].contains(&&*word.to_lowercase()) || (is_bare && word.is_empty())
        })
}

/// A line that only an edit would have, in any format, be it one that is not read here.
pub fn is_edit_marker(line: &str) -> bool {
    const OPENINGS: [&str; 9] = [
        "<<<<<",
        ">>>>>",
        "@@ -",
        "*** Update File:",
        "<search>",
        "<old_str>",
        "\"old_str\":",
        "\"old_string\":",
        "SEARCH:",
    ];
    let text = line.trim();
    let is_context_diff_range = text.starts_with("*** ") && text.ends_with(" ****");
    let is_misplaced =
        marker_word(text, &['<', '>', '=', '-', '+']).is_some_and(|word| ["SEARCH", "REPLACE"].contains(&word));
    OPENINGS.iter().any(|opening| text.starts_with(opening))
        || closes_replace(text)
        || is_misplaced
        || is_context_diff_range
}
