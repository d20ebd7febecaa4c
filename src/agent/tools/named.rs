//! Reading a class, a method or a field by its name.

use std::path::Path;

use super::project::{ProjectFiles, ToolResult, fitting};
use crate::java::{self, Outline, Type, simple_name};
use crate::text::clip;

/// A name such as `pkg.Outer.Inner.method`, in its parts.
struct Name<'a> {
    last: &'a str,
    qualifiers: Vec<&'a str>,
}

impl<'a> Name<'a> {
    fn parse(name: &'a str) -> Self {
        let without_parameters = name.split('(').next().unwrap_or(name).trim();
        let mut qualifiers: Vec<&str> =
            without_parameters.split(['.', '#', ':', '$']).filter(|it| !it.is_empty()).collect();
        Self { last: qualifiers.pop().unwrap_or_default(), qualifiers }
    }

    /// `owner` is a binary name, or a package.
    fn fits_owner(&self, owner: &str) -> bool {
        owner.split(['.', '$']).collect::<Vec<_>>().ends_with(&self.qualifiers)
    }

    fn may_be_top_class_of(&self, path: &str) -> bool {
        let stem = Path::new(path).file_stem().unwrap_or_default();
        self.qualifiers.iter().chain([&self.last]).any(|part| stem == *part)
    }
}

/// `within` is the only file to look in, if there is one.
pub fn read(project: &ProjectFiles, written: &str, within: Option<&str>, most_lines: usize) -> ToolResult {
    let name = Name::parse(written);
    let all: Vec<&str> =
        project.files().filter(|path| path.ends_with(".java") && within.is_none_or(|it| it == *path)).collect();
    let likely: Vec<&str> = all.iter().copied().filter(|path| name.may_be_top_class_of(path)).collect();

    let mut lines = Vec::new();
    for path in if likely.is_empty() { all } else { likely } {
        let text = project.text(path)?.filter(|text| text.contains(name.last));
        if let Some(text) = text.filter(|_| lines.len() <= most_lines) {
            lines.extend(declarations(path, &text, &name, most_lines));
        }
    }
    if lines.is_empty() {
        let written = clip(written, 200);
        return Ok(Err(format!(
            "Nothing is declared as {written}. It may be inherited: read its class, or search for it."
        )));
    }
    let total = lines.len();
    let (text, taken) = fitting(lines, most_lines);
    Ok(Ok(if taken < total { text + "There is more. Read on by `path` and `start_line`." } else { text }))
}

fn declarations(path: &str, text: &str, name: &Name, most_lines: usize) -> Vec<String> {
    let outline = java::outline(text);
    let quote = |first: u32, last: u32| {
        let heading = format!("{path}, lines {first} to {last}:");
        [heading].into_iter().chain(numbered(text, first as usize, last as usize)).collect::<Vec<_>>()
    };

    let is_named = |class: &&Type| {
        let owner = class.class.rsplit_once(['.', '$']).map_or("", |(owner, _)| owner);
        simple_name(&class.class) == name.last && name.fits_owner(owner)
    };
    if let Some(class) = outline.types.iter().find(is_named) {
        let is_long = (class.last_line - class.first_line) as usize >= most_lines - 1;
        return if is_long { members(path, &outline, class) } else { quote(class.first_line, class.last_line) };
    }

    let methods = outline.methods.iter().filter(|it| it.called_as() == name.last && name.fits_owner(&it.class));
    let fields =
        outline.fields.iter().filter(|it| it.names.iter().any(|own| own == name.last) && name.fits_owner(&it.class));
    let spans = methods.map(|it| (it.doc_line, it.last_line)).chain(fields.map(|it| (it.first_line, it.last_line)));
    spans.flat_map(|(first, last)| quote(first, last)).collect()
}

fn members(path: &str, outline: &Outline, class: &Type) -> Vec<String> {
    let Type { first_line, last_line, .. } = class;
    let is_inside = |line: &u32| (first_line..=last_line).contains(&line);
    let fields = outline.fields.iter().filter(|field| is_inside(&field.first_line));
    let methods = outline.methods.iter().filter(|method| is_inside(&method.first_line));

    let mut lines = vec![format!("{path}, lines {first_line} to {last_line}, is too long to show. Read its members:")];
    lines.extend(fields.map(|field| format!("line {}: {}", field.first_line, field.names.join(", "))));
    lines.extend(
        methods.map(|method| format!("lines {} to {}: {}", method.first_line, method.last_line, method.label())),
    );
    lines
}

/// The lines from `first` to `last`, each after its number and a tab.
pub fn numbered(text: &str, first: usize, last: usize) -> impl Iterator<Item = String> {
    (1..=last).zip(text.lines()).skip(first - 1).map(|(number, line)| format!("{number}\t{line}"))
}
