//! Changed files as a text: Java by its tokens, with syntax colours, and anything else by its lines.

use std::ops::Range;
use std::rc::Rc;

use super::code::{self, file_name};
use super::document::{Anchor, Doc};
use super::highlight::{Highlighter, Inks};
use super::line_diff::LineDiff;
use super::outlines::Outlines;
use super::row::Row;
use crate::java::{self, Change, Method, Span, TokenDiff};
use crate::review::Edit;
use crate::text;
use crate::tui::style::Ink;

/// A line of the old text and a line of the new, either of which may be missing.
type Pair = java::Row;

const CONTEXT_LINES: usize = 2;

/// How much unchanged text surrounds a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Lines,
    Method,
    File,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DiffView {
    pub reach: Reach,
    /// The least change that is shown as one.
    least: Change,
}

impl Default for DiffView {
    fn default() -> Self {
        Self { reach: Reach::Lines, least: Change::Code }
    }
}

impl DiffView {
    pub fn expand(&mut self) {
        self.reach = match self.reach {
            Reach::Lines => Reach::Method,
            Reach::Method => Reach::File,
            Reach::File => Reach::Lines,
        };
    }

    pub fn shows_layout(self) -> bool {
        self.least < Change::Code
    }

    pub fn toggle_layout(&mut self) {
        self.least = if self.shows_layout() { Change::Code } else { Change::Layout };
    }
}

/// What turns the files that `first` leaves into those that `second` leaves.
pub fn between(first: &[Edit], second: &[Edit]) -> Vec<Edit> {
    let undone = |edit: &Edit| Edit { path: edit.path.clone(), before: edit.after.clone(), after: edit.before.clone() };
    let mut edits: Vec<Edit> = first.iter().map(undone).collect();
    for edit in second {
        match edits.iter_mut().find(|undone| undone.path == edit.path) {
            Some(undone) => undone.after.clone_from(&edit.after),
            None => edits.push(edit.clone()),
        }
    }
    edits
}

pub fn render(edits: &[Edit], view: DiffView, highlighter: &mut Highlighter, outlines: &mut Outlines) -> Doc {
    let files: Vec<FileDiff> = edits.iter().map(|edit| FileDiff::new(edit, view, outlines)).collect();
    let mut doc = Doc::default();
    for file in &files {
        file.add_to(&mut doc, highlighter);
    }

    let lead = if view.reach == Reach::Lines { CONTEXT_LINES + 1 } else { 20 };
    doc.anchor = doc.changes.first().map_or(Anchor::Start, |&row| Anchor::Row { row, lead });
    doc.title = title(&files, doc.changes.len());
    doc
}

fn title(files: &[FileDiff], changes: usize) -> String {
    let mut parts = vec![text::count(changes, "change")];
    if files.iter().any(FileDiff::hides_layout) {
        parts.push("layout hidden".to_owned());
    }
    parts.push(match files {
        [only] => file_name(&only.edit.path).to_owned(),
        _ => text::count(files.len(), "file"),
    });
    parts.join(" ─ ")
}

enum Alignment {
    Tokens(TokenDiff),
    Lines(LineDiff),
}

struct FileDiff<'a> {
    edit: &'a Edit,
    view: DiffView,
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    alignment: Alignment,
    /// Of the old text.
    methods: Rc<[Method]>,
}

/// The syntax colours of both sides, as far as they are shown.
struct Colours {
    old: Vec<Inks>,
    new: Vec<Inks>,
}

impl<'a> FileDiff<'a> {
    fn new(edit: &'a Edit, view: DiffView, outlines: &mut Outlines) -> Self {
        let old: Vec<&str> = edit.before.lines().collect();
        let new: Vec<&str> = edit.after.lines().collect();
        if edit.path.ends_with(".java") {
            let alignment = Alignment::Tokens(TokenDiff::new(&edit.before, &edit.after));
            Self { edit, view, old, new, alignment, methods: outlines.methods(&edit.before) }
        } else {
            let alignment = Alignment::Lines(LineDiff::new(&old, &new));
            Self { edit, view, old, new, alignment, methods: Rc::default() }
        }
    }

    fn pairs(&self) -> &[Pair] {
        match &self.alignment {
            Alignment::Tokens(diff) => &diff.rows,
            Alignment::Lines(diff) => &diff.rows,
        }
    }

    fn is_change(&self, pair: &Pair) -> bool {
        pair.change >= self.view.least
    }

    fn hides_layout(&self) -> bool {
        self.pairs().iter().any(|pair| pair.change != Change::None && !self.is_change(pair))
    }

    /// The method of the old text in which the pair at this position lies.
    fn method_at(&self, pairs: &[Pair], at: usize) -> Option<&Method> {
        // An added line lies between two old ones, and belongs to a method only if both do.
        let before = pairs[..=at].iter().rev().find_map(|pair| pair.old)? as u32 + 1;
        let after = pairs[at..].iter().find_map(|pair| pair.old)? as u32 + 1;
        self.methods.iter().find(|method| method.holds(before) && method.holds(after))
    }

    fn hunks(&self) -> Vec<Vec<Pair>> {
        if let (Alignment::Tokens(diff), Reach::Lines) = (&self.alignment, self.view.reach) {
            return diff.hunks(self.view.least, CONTEXT_LINES);
        }

        let pairs = self.pairs();
        let mut is_shown = vec![self.view.reach == Reach::File; pairs.len()];
        for at in (0..pairs.len()).filter(|at| self.is_change(&pairs[*at])) {
            let around = at.saturating_sub(CONTEXT_LINES)..pairs.len().min(at + CONTEXT_LINES + 1);
            let method = self.method_at(pairs, at).and_then(|method| span_of(method, pairs));
            is_shown[method.unwrap_or(around)].fill(true);
        }
        let positions: Vec<usize> = (0..pairs.len()).filter(|at| is_shown[*at]).collect();
        positions.chunk_by(|a, b| a + 1 == *b).map(|run| pairs[run[0]..][..run.len()].to_vec()).collect()
    }

    fn colours(&self, hunks: &[Vec<Pair>], highlighter: &mut Highlighter) -> Colours {
        let mut up_to = |lines: &[&str], last: Option<usize>| match (last, &self.alignment) {
            (Some(last), Alignment::Tokens(_)) => highlighter.java(&lines[..=last]),
            _ => Vec::new(),
        };
        let shown = || hunks.iter().flatten();
        let old = up_to(&self.old, shown().filter_map(|pair| pair.old).max());
        let new = up_to(&self.new, shown().filter(|pair| self.is_change(pair)).filter_map(|pair| pair.new).max());
        Colours { old, new }
    }

    fn add_to(&self, doc: &mut Doc, highlighter: &mut Highlighter) {
        let name = file_name(&self.edit.path);
        let hunks = self.hunks();
        if hunks.is_empty() {
            let what = match self.hides_layout() {
                true => "the same code; only layout or comments differ",
                false if self.edit.before == self.edit.after => "the same on both sides",
                false => "only the line ends differ",
            };
            return doc.line(&format!("{name}: {what}"), Ink::Dim);
        }

        let colours = self.colours(&hunks, highlighter);
        let mut last_heading = String::new();
        for hunk in &hunks {
            let mut changes = (0..hunk.len()).filter(|at| self.is_change(&hunk[*at]));
            let heading =
                changes.find_map(|at| self.method_at(hunk, at)).map_or_else(|| name.to_owned(), Method::label);
            doc.push(if heading == last_heading {
                Row::of("…", Ink::Dim)
            } else {
                Row::heading(&heading).unwrapped()
            });
            last_heading = heading;
            self.add_hunk(doc, hunk, &colours);
        }
    }

    /// What is not shown as a change is drawn from the old text, so that a new layout does not show at all.
    fn add_hunk(&self, doc: &mut Doc, hunk: &[Pair], colours: &Colours) {
        let old_indent = code::shared_indent(hunk.iter().filter_map(|pair| Some(self.old[pair.old?])));
        let new_indent = old_indent.saturating_add_signed(self.indent_shift(hunk));
        let digits = self.old.len().max(1).to_string().len();

        for run in hunk.chunk_by(|a, b| self.is_change(a) == self.is_change(b)) {
            let is_change = self.is_change(&run[0]);
            if is_change {
                doc.changes.push(doc.rows.len());
            }
            for line in run.iter().filter_map(|pair| pair.old) {
                let row = code::row(self.old[line], colours.old.get(line), &self.old_marks(line), old_indent);
                let number = format!("{:>digits$}", line + 1);
                doc.push(match is_change {
                    true => Row { shade: Some(Ink::Removed), ..row }.gutter(format!("{number} - "), Ink::Fail),
                    false => row.gutter(format!("{number}   "), Ink::Dim),
                });
            }
            for line in run.iter().filter(|_| is_change).filter_map(|pair| pair.new) {
                let row = code::row(self.new[line], colours.new.get(line), &self.new_marks(line), new_indent);
                doc.push(Row { shade: Some(Ink::Added), ..row }.gutter(format!("{:digits$} + ", ""), Ink::Pass));
            }
        }
    }

    /// How much further the new text indents this hunk. Tools often write a whole method at the margin.
    fn indent_shift(&self, hunk: &[Pair]) -> isize {
        let shift = |pair: &Pair| {
            let old = Some(self.old[pair.old?]).filter(|line| !line.trim().is_empty())?;
            Some(code::indent_of(self.new[pair.new?]) as isize - code::indent_of(old) as isize)
        };
        hunk.iter().filter(|pair| !self.is_change(pair)).find_map(shift).unwrap_or(0)
    }

    fn old_marks(&self, line: usize) -> Vec<Range<usize>> {
        match &self.alignment {
            Alignment::Tokens(diff) => self.marks(diff.old_spans(line)),
            Alignment::Lines(diff) => diff.old_marks[line].clone(),
        }
    }

    fn new_marks(&self, line: usize) -> Vec<Range<usize>> {
        match &self.alignment {
            Alignment::Tokens(diff) => self.marks(diff.new_spans(line)),
            Alignment::Lines(diff) => diff.new_marks[line].clone(),
        }
    }

    fn marks(&self, spans: &[Span]) -> Vec<Range<usize>> {
        spans.iter().filter(|span| span.change >= self.view.least).map(|span| span.bytes.clone()).collect()
    }
}

/// The positions of the pairs from a method's Javadoc to its end.
fn span_of(method: &Method, pairs: &[Pair]) -> Option<Range<usize>> {
    let position = |number: u32| pairs.iter().position(|pair| pair.old.is_some_and(|old| old + 1 == number as usize));
    Some(position(method.doc_line)?..position(method.last_line)? + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(path: &str, change: impl Fn(&str) -> String, view: DiffView) -> Doc {
        let body = "        a();\n".repeat(9);
        let before = format!("class A {{\n    void f() {{\n{body}        if (n > 8) b(\"日\");\n{body}    }}\n}}\n");
        let edit = Edit { path: path.into(), after: change(&before), before };
        render(&[edit], view, &mut Highlighter::new(), &mut Outlines::default())
    }

    fn marked(doc: &Doc) -> Vec<&str> {
        doc.rows.iter().filter_map(|row| Some(&row.text[row.first_change()?])).collect()
    }

    #[test]
    fn only_the_changed_tokens_or_words_are_marked() {
        let change = |text: &str| text.replace("n > 8", "n >= 8");
        let java = shown("src/A.java", change, DiffView::default());
        assert_eq!(java.title, "1 change ─ A.java");
        assert_eq!([&java.rows[0].text, &java.rows[3].text], ["A.f()", "if (n > 8) b(\"日\");"]);
        assert_eq!(marked(&java), [">", ">="]);
        assert_eq!(marked(&shown("notes.txt", change, DiffView::default())), ["="]);
    }

    #[test]
    fn context_grows_to_the_method_and_then_the_file() {
        let rows =
            |reach| shown("A.java", |text| text.replace('8', "9"), DiffView { reach, ..DiffView::default() }).rows;
        assert_eq!([Reach::Lines, Reach::Method, Reach::File].map(|reach| rows(reach).len()), [7, 23, 25]);
    }

    #[test]
    fn a_new_layout_is_hidden_until_it_is_asked_for() {
        let change = |text: &str| text.replace("        a();", "a( );").replace('8', "9");
        let mut view = DiffView::default();
        let hidden = shown("A.java", change, view);
        assert_eq!(hidden.title, "1 change ─ layout hidden ─ A.java");
        assert_eq!(hidden.rows.len(), 7);
        view.toggle_layout();
        assert!(shown("A.java", change, view).rows.iter().any(|row| row.text == "a( );"));
    }
}
