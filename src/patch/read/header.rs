//! The header lines of a unified diff: file names and hunk ranges.

/// What the `@@` lines before a hunk state.
#[derive(Debug, Default, PartialEq)]
pub struct Ranges<'a> {
    pub old_start: Option<usize>,
    pub counts: Option<Counts>,
    /// The text after each `@@`: lines that lead to the hunk, from the outermost.
    pub anchors: Vec<&'a str>,
}

/// How many lines a hunk has on each side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub old: usize,
    pub new: usize,
}

impl<'a> Ranges<'a> {
    /// Of several `@@` lines in a row, the last gives the numbers. The others are anchors, unless they have numbers.
    pub fn stacked(lines: &[&'a str]) -> Self {
        let Some((last, outer)) = lines.split_last() else { return Self::default() };
        let last = ranges(last);
        let outer = outer.iter().map(|line| ranges(line)).filter(|outer| outer.old_start.is_none());
        Self { anchors: outer.flat_map(|outer| outer.anchors).chain(last.anchors).collect(), ..last }
    }
}

pub fn ranges(line: &str) -> Ranges<'_> {
    let inner = line.trim_start_matches('@');
    let (numbers, heading) = inner.split_once("@@").unwrap_or((inner, ""));
    let old = range(numbers, '-');
    let new = range(numbers, '+');
    let anchor = if old.is_none() && heading.trim().is_empty() { numbers.trim() } else { heading.trim() };
    Ranges {
        old_start: old.map(|(start, _)| start),
        counts: old.zip(new).map(|((_, old), (_, new))| Counts { old, new }),
        anchors: if anchor.is_empty() { Vec::new() } else { vec![anchor] },
    }
}

/// The start and the count that follow `sign`.
fn range(numbers: &str, sign: char) -> Option<(usize, usize)> {
    let word = numbers.split_whitespace().find_map(|word| word.strip_prefix(sign))?;
    let (start, count) = word.split_once(',').unwrap_or((word, "1"));
    Some((start.parse::<u32>().ok()? as usize, count.parse::<u32>().ok()? as usize))
}

/// The name after `---` or `+++`, without quotes or a time. `None` stands for no file.
pub fn file_name(field: &str) -> Option<String> {
    let field = field.trim();
    let name = match field.strip_prefix('"').and_then(|rest| rest.rsplit_once('"')) {
        Some((quoted, _)) => unquote(quoted),
        None => {
            let field = field.split('\t').next().unwrap_or(field);
            // A space belongs to the name unless what precedes it is a file's name already.
            let mut ends = field.match_indices(' ').map(|(at, _)| &field[..at]);
            let whole = |name: &&str| has_extension(name) || *name == "/dev/null";
            ends.find(whole).unwrap_or(field).trim_matches('`').to_owned()
        }
    };
    (!matches!(name.as_str(), "/dev/null" | "dev/null" | "a/dev/null" | "b/dev/null")).then_some(name)
}

/// The two names of a `diff --git` line.
pub fn git_names(fields: &str) -> Vec<String> {
    let split = fields.find(" b/").or_else(|| fields.find(" \"b/")).or_else(|| fields.find(' '));
    let (old, new) = fields.split_at(split.unwrap_or(fields.len()));
    [old, new].into_iter().filter_map(file_name).filter(|name| !name.is_empty()).collect()
}

/// Undoes git's quoting, which writes bytes beyond ASCII in octal.
fn unquote(quoted: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = quoted;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let octal = escaped.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let literal = escaped.bytes().next().filter(|byte| matches!(byte, b'"' | b'\\'));
        bytes.push(octal.or(literal).unwrap_or(b'\\'));
        rest = &escaped[if octal.is_some() { 3 } else { usize::from(literal.is_some()) }..];
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty() && (1..=10).contains(&extension.len()) && extension.bytes().all(|b| b.is_ascii_lowercase())
    })
}

pub fn is_path(field: &str) -> bool {
    file_name(field).is_none_or(|name| !name.contains([';', '(', '=']) && (name.contains('/') || has_extension(&name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_their_times_and_quotes() {
        for field in ["a/my dir/A.java\t2020-01-01", "a/my dir/A.java 2020-01-01 10:00", "\"a/my dir/\\101.java\""] {
            assert_eq!(file_name(field).as_deref(), Some("a/my dir/A.java"));
        }
        assert_eq!(file_name("/dev/null 1970-01-01"), None);
    }

    #[test]
    fn ranges_may_be_partial_or_absent() {
        assert_eq!(
            ranges("@@ -3 +3,2 @@ f()"),
            Ranges { old_start: Some(3), counts: Some(Counts { old: 1, new: 2 }), anchors: vec!["f()"] }
        );
        assert_eq!(ranges("@@ void f() {"), Ranges { anchors: vec!["void f() {"], ..Ranges::default() });
        assert_eq!(ranges("@@"), Ranges::default());
    }
}
