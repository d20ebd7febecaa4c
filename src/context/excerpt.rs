//! Chosen lines of source files, shown as they stand so that a patch can quote them, within a size.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::sources::{Located, SourceFile};
use crate::java::Field;
use crate::record::MethodKey;

/// A field with a longer initialiser shows only its first line.
const FIELD_LINES: u32 = 6;
const SUMMARY_LINES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Javadoc {
    Whole,
    /// The first sentence.
    Summary,
    None,
}

pub struct Excerpts {
    /// In the order in which they were first added to.
    files: Vec<Excerpt>,
    /// In bytes.
    pub room: usize,
    /// The methods that are shown whole.
    pub whole: BTreeSet<MethodKey>,
}

struct Excerpt {
    file: Rc<SourceFile>,
    lines: BTreeSet<u32>,
    text: String,
}

impl Excerpts {
    pub fn new(room: usize) -> Self {
        Self { files: Vec::new(), room, whole: BTreeSet::new() }
    }

    pub fn size(&self) -> usize {
        self.files.iter().map(|excerpt| excerpt.text.len()).sum()
    }

    /// Adds a method with the fields that it uses, if all of that fits.
    pub fn add_method(&mut self, located: &Located, javadoc: Javadoc) -> bool {
        let method = located.method();
        if !self.whole.contains(&located.key()) && self.size() + method.bytes.len() > self.room {
            return false;
        }

        let mut lines = javadoc_lines(located, javadoc);
        lines.extend(method.first_line..=method.last_line);
        lines.extend(used_field_lines(located));
        let added = self.add_lines(&located.file, lines);
        if added {
            self.whole.insert(located.key());
        }
        added
    }

    /// Adds a method's signature and some of its lines, if they fit.
    pub fn add_part(&mut self, located: &Located, lines: impl IntoIterator<Item = u32>) -> bool {
        let method = located.method();
        let signature = method.first_line..=method.body_line.unwrap_or(method.last_line);
        let inside = lines.into_iter().filter(|line| method.holds(*line));
        self.add_lines(&located.file, signature.chain(inside).collect())
    }

    /// Adds lines under the headers of their classes, if they fit.
    pub fn add_lines(&mut self, file: &Rc<SourceFile>, mut lines: BTreeSet<u32>) -> bool {
        lines.extend(header_lines(file, &lines));

        let at = self.files.iter().position(|excerpt| excerpt.file.path == file.path);
        let old = at.map(|at| &self.files[at]);
        lines.extend(old.iter().flat_map(|old| &old.lines));
        let text = render(file, &lines);
        if self.size() - old.map_or(0, |old| old.text.len()) + text.len() > self.room {
            return false;
        }

        let excerpt = Excerpt { file: Rc::clone(file), lines, text };
        match at {
            Some(at) => self.files[at] = excerpt,
            None => self.files.push(excerpt),
        }
        true
    }

    pub fn shows(&self, file: &SourceFile, line: u32) -> bool {
        self.files.iter().any(|excerpt| excerpt.file.path == file.path && excerpt.lines.contains(&line))
    }

    /// Adds a field's declaration, or the first line of a long one, if it fits.
    pub fn add_field(&mut self, file: &Rc<SourceFile>, field: &Field) -> bool {
        self.add_lines(file, field_lines(field).collect())
    }

    pub fn text(&self) -> String {
        self.files.iter().map(|excerpt| excerpt.text.as_str()).collect::<String>().trim_end().to_owned()
    }
}

fn used_field_lines(located: &Located) -> Vec<u32> {
    let mut lines = Vec::new();
    let tokens = located.tokens();
    for field in &located.file.outline.fields {
        // An enum's constant may hold methods, which are chosen on their own.
        if field.names.iter().any(|name| tokens.contains(name.as_str())) && !holds_methods(&located.file, field) {
            lines.extend(field_lines(field));
        }
    }
    lines
}

fn field_lines(field: &Field) -> RangeInclusive<u32> {
    let is_long = field.last_line - field.first_line >= FIELD_LINES;
    field.first_line..=if is_long { field.first_line } else { field.last_line }
}

/// The headers of the types, and the first lines of the fields, that hold one of `lines`.
fn header_lines(file: &SourceFile, lines: &BTreeSet<u32>) -> Vec<u32> {
    let spans = |first: u32, last: u32| lines.range(first..=last).next().is_some();
    let types = file.outline.types.iter().filter(|declared| spans(declared.first_line, declared.last_line));
    let mut headers: Vec<u32> = types.flat_map(|declared| declared.first_line..=declared.body_line).collect();
    let fields = file.outline.fields.iter().filter(|field| spans(field.first_line, field.last_line));
    headers.extend(fields.map(|field| field.first_line));
    headers
}

fn holds_methods(file: &SourceFile, field: &Field) -> bool {
    file.outline.methods.iter().any(|method| (field.first_line..=field.last_line).contains(&method.first_line))
}

fn javadoc_lines(located: &Located, javadoc: Javadoc) -> BTreeSet<u32> {
    let all = located.method().doc_line..located.method().first_line;
    if javadoc == Javadoc::None {
        return BTreeSet::new();
    }
    if javadoc == Javadoc::Whole || all.len() <= SUMMARY_LINES + 1 {
        return all.collect();
    }
    let ends_sentence = |line: &u32| {
        let text = located.file.line(*line).trim_end().trim_end_matches("</p>");
        text.ends_with('.') || text.contains(". ")
    };
    let end = all.clone().take(SUMMARY_LINES + 1).find(ends_sentence).unwrap_or(all.start + 1);
    (all.start..=end).chain(all.last()).collect()
}

fn render(file: &SourceFile, lines: &BTreeSet<u32>) -> String {
    let mut code = String::new();
    let mut next = 1;
    for &line in lines.iter().filter(|line| !file.is_left_out(**line)) {
        let text = file.line(line);
        if (next..line).all(|skipped| file.line(skipped).trim().is_empty()) {
            (next..line)
                .filter(|blank| !file.is_left_out(*blank))
                .for_each(|blank| code.extend([file.line(blank), "\n"]));
        } else if text.trim() == "*/" {
            code.extend([text.trim_end().trim_end_matches('/'), " ...\n"]);
        } else {
            let _ = writeln!(code, "// ... line {line}:");
        }
        code.extend([text, "\n"]);
        next = line + 1;
    }

    let fence = if code.contains("```") { "````" } else { "```" };
    format!("{}{}\n{fence}java\n{code}{fence}\n\n", file.path, if file.is_test { " (test: do not edit)" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "package p;\r\nclass A {\r\n  int used;\r\n  int unused;\r\n  /**\r\n   * Adds.\r\n   *\r\n   \
        * More.\r\n   */\r\n  int add() {\r\n    return used + 1;\r\n  }\r\n\r\n  void other() {}\r\n}\r\n";

    #[test]
    fn a_method_comes_with_its_class_its_fields_and_its_javadoc() {
        let file = Rc::new(SourceFile::new("src/A.java", false, SOURCE));
        let mut excerpts = Excerpts::new(1000);
        assert!(file.methods().all(|method| excerpts.add_method(&method, Javadoc::Summary)));
        let expected = "src/A.java\n```java\n// ... line 2:\nclass A {\n  int used;\n// ... line 5:\n  /**\n   * Adds.\n   \
            * ...\n   */\n  int add() {\n    return used + 1;\n  }\n\n  void other() {}\n```";
        assert_eq!(excerpts.text(), expected);
        assert!(excerpts.add_method(&file.method_at(11).unwrap(), Javadoc::Whole) && excerpts.text().contains("More."));
    }

    #[test]
    fn what_does_not_fit_leaves_no_trace() {
        let file = Rc::new(SourceFile::new("src/A.java", false, SOURCE));
        let mut excerpts = Excerpts::new(100);
        let added: Vec<bool> = file.methods().map(|method| excerpts.add_method(&method, Javadoc::Whole)).collect();
        assert_eq!(added, [false, true]);
        assert!(excerpts.size() <= 100 && excerpts.whole.len() == 1 && !excerpts.text().contains("used"));
    }
}
