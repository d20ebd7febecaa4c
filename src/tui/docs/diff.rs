//! Two texts as a diff: syntax colours over the rows' shades, and the changed words marked in paired lines.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::source::{code, file_name, shared_indent, skip};
use crate::java::{self, Method};
use crate::review::Edit;
use crate::text;
use crate::tui::doc::{Doc, Row};
use crate::tui::highlight::Highlighter;
use crate::tui::theme::Ink;

/// How much unchanged text surrounds a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Lines,
    Method,
    File,
}

impl Reach {
    pub fn next(self) -> Self {
        match self {
            Self::Lines => Self::Method,
            Self::Method => Self::File,
            Self::File => Self::Lines,
        }
    }
}

const CONTEXT_LINES: usize = 3;

/// A line of a diff. `old` is where it stands in the old text, from 0, even if it is only in the new.
struct Line {
    sign: char,
    old: usize,
    new: usize,
    changed: Vec<Range<usize>>,
}

pub fn diff(edits: &[Edit], reach: Reach, highlighter: &mut Highlighter) -> Doc {
    let mut doc = Doc::default();
    for edit in edits {
        add_file(&mut doc, edit, reach, highlighter);
    }
    let shaded = |ink| doc.rows.iter().filter(move |row| row.shade == Some(ink)).count();
    let what = match edits {
        [only] => file_name(&only.path).to_owned(),
        _ => text::count(edits.len(), "file"),
    };
    doc.title = format!("{what}  +{} −{}", shaded(Ink::Added), shaded(Ink::Removed));
    let first_change = doc.rows.iter().position(|row| matches!(row.shade, Some(Ink::Added | Ink::Removed)));
    (doc.anchor, doc.lead) = (first_change.unwrap_or(0), if reach == Reach::Lines { CONTEXT_LINES + 1 } else { 20 });
    doc
}

fn add_file(doc: &mut Doc, edit: &Edit, reach: Reach, highlighter: &mut Highlighter) {
    let (old, new): (Vec<&str>, Vec<&str>) = (edit.before.lines().collect(), edit.after.lines().collect());
    let lines = compare(&old, &new);
    let is_java = edit.path.ends_with(".java");
    let methods = if is_java { java::methods(&edit.before) } else { Vec::new() };
    let method_of = |line: &Line| -> Option<&Method> {
        // An added line lies between two old ones, and belongs to a method only if both do.
        let number = line.old as u32 + 1;
        methods.iter().find(|method| method.holds(number) && (line.sign != '+' || method.first_line < number))
    };
    let mut shown = vec![reach == Reach::File; old.len() + 1];
    for line in lines.iter().filter(|line| line.sign != ' ') {
        let mut range =
            line.old.saturating_sub(CONTEXT_LINES)..line.old + CONTEXT_LINES + usize::from(line.sign == '-');
        if let Some(method) = method_of(line).filter(|_| reach == Reach::Method) {
            range = (method.doc_line as usize).saturating_sub(1)..method.last_line as usize;
        }
        shown.iter_mut().take(range.end).skip(range.start).for_each(|shown| *shown = true);
    }
    let is_shown = |line: &Line| line.sign != ' ' || shown[line.old];
    let Some(last) = lines.iter().rfind(|line| is_shown(line)) else {
        let what = if edit.before == edit.after { "the same on both sides" } else { "only the line ends differ" };
        doc.heading(format!("{}: {what}", file_name(&edit.path)));
        return;
    };
    let mut inks = |lines: &[&str], end: usize| match is_java {
        true => highlighter.java(&lines[..end.min(lines.len())]),
        false => Vec::new(),
    };
    let (old_inks, new_inks) = (inks(&old, last.old + 1), inks(&new, last.new + 1));
    let digits = (last.old + 1).to_string().len();
    let text = |line: &Line| if line.sign == '+' { new[line.new] } else { old[line.old] };
    for hunk in lines.split(|line| !is_shown(line)).filter(|hunk| !hunk.is_empty()) {
        let method = hunk.iter().filter(|line| line.sign != ' ').find_map(method_of);
        doc.heading(method.map_or_else(|| file_name(&edit.path).to_owned(), Method::label));
        // A tool may write its lines at the margin, which should not cost the others their room.
        let indent = shared_indent(hunk.iter().filter(|line| line.sign != '+').map(text));
        for line in hunk {
            let inks = if line.sign == '+' { new_inks.get(line.new) } else { old_inks.get(line.old) };
            let (number, ink, shade) = match line.sign {
                '+' => (String::new(), Ink::Pass, Some(Ink::Added)),
                '-' => ((line.old + 1).to_string(), Ink::Fail, Some(Ink::Removed)),
                _ => ((line.old + 1).to_string(), Ink::Dim, None),
            };
            let row = code(text(line), inks, &line.changed, skip(text(line), indent));
            doc.push(Row { shade, ..row }.gutter(format!("{number:>digits$} {} ", line.sign), ink));
        }
    }
}

fn soon() -> Option<Instant> {
    Some(Instant::now() + Duration::from_secs(1))
}

fn compare(old: &[&str], new: &[&str]) -> Vec<Line> {
    let mut lines = Vec::new();
    for op in capture_diff_slices_deadline(Algorithm::Patience, old, new, soon()) {
        let (tag, olds, news) = op.as_tag_tuple();
        if tag == DiffTag::Equal {
            lines.extend(olds.zip(news).map(|(old, new)| Line { sign: ' ', old, new, changed: Vec::new() }));
            continue;
        }
        let [removed, added] = changed_words(&old[olds.clone()], &new[news.clone()]);
        lines.extend(olds.clone().zip(removed).map(|(old, changed)| Line { sign: '-', old, new: news.start, changed }));
        lines.extend(news.zip(added).map(|(new, changed)| Line { sign: '+', old: olds.end, new, changed }));
    }
    lines
}

/// The words and signs of some lines, each with its line and its offset there.
fn words<'a>(lines: &[&'a str]) -> (Vec<&'a str>, Vec<(usize, usize)>) {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut words = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|c| !in_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
            words.push((&rest[..length], (at, line.len() - rest.len())));
            rest = rest[length..].trim_start();
        }
    }
    words.into_iter().unzip()
}

/// For each removed and each added line, the words that the other side lacks. Where the sides have
/// little in common nothing is marked, since everything would be.
fn changed_words(old: &[&str], new: &[&str]) -> [Vec<Vec<Range<usize>>>; 2] {
    let mut changed = [old, new].map(|lines| vec![Vec::new(); lines.len()]);
    let sides = [words(old), words(new)];
    let ops = capture_diff_slices_deadline(Algorithm::Myers, &sides[0].0, &sides[1].0, soon());
    let kept: usize = ops.iter().filter(|op| op.tag() == DiffTag::Equal).map(|op| op.old_range().len()).sum();
    if kept * 2 <= sides[0].0.len().min(sides[1].0.len()) {
        return changed;
    }
    for op in ops.iter().filter(|op| op.tag() != DiffTag::Equal) {
        for (((words, places), range), marks) in sides.iter().zip([op.old_range(), op.new_range()]).zip(&mut changed) {
            for at in range.clone() {
                let (line, offset) = places[at];
                let end = offset + words[at].len();
                match marks[line].last_mut() {
                    Some(Range { end: last, .. }) if at > range.start => *last = end,
                    _ => marks[line].push(offset..end),
                }
            }
        }
    }
    changed
}

/// A line of a diff that is shown as it was written.
pub fn raw_line(line: &str) -> Row {
    match line.as_bytes() {
        [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] | [b'@', b'@', ..] => Row::of(line, Ink::Dim),
        [b'+', ..] => Row::of(line, Ink::Pass),
        [b'-', ..] => Row::of(line, Ink::Fail),
        _ => Row::of(line, Ink::Text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(reach: Reach) -> Doc {
        let body = "        a();\n".repeat(9);
        let before = format!("class A {{\n    void f() {{\n{body}        if (n > 8) b(\"日\");\n{body}    }}\n}}\n");
        let edit = Edit { path: "src/A.java".into(), after: before.replace("n > 8", "n >= limit"), before };
        diff(&[edit], reach, &mut Highlighter::new())
    }

    #[test]
    fn only_the_changed_words_are_marked() {
        let doc = shown(Reach::Lines);
        let marked = |row: &Row| -> String {
            let pieces = row.pieces(0..row.text.len());
            pieces.filter(|(_, run)| run.marked).map(|(range, _)| &row.text[range]).collect()
        };
        assert_eq!(doc.title, "A.java  +1 −1");
        assert_eq!((doc.rows[0].text.as_str(), doc.rows[4].text.as_str()), ("A.f()", "if (n > 8) b(\"日\");"));
        assert_eq!([marked(&doc.rows[4]), marked(&doc.rows[5])], ["8", "= limit"]);
    }

    #[test]
    fn context_grows_to_the_method_and_then_the_file() {
        assert_eq!([Reach::Lines, Reach::Method, Reach::File].map(|reach| shown(reach).rows.len()), [9, 23, 25]);
    }
}
