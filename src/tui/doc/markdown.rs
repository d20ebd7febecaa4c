//! Prompts and replies as rows. Headings and fenced blocks get colours, and no word is hidden.

use super::code;
use super::document::Doc;
use super::highlight::Highlighter;
use super::row::Row;
use crate::tui::style::Ink;

/// With no highlighter, Java has no colours.
pub fn add(doc: &mut Doc, text: &str, mut highlighter: Option<&mut Highlighter>) {
    let lines: Vec<&str> = text.lines().collect();
    let mut rest = lines.as_slice();
    while let [line, after @ ..] = rest {
        rest = after;
        let (fence, language) = line.split_at(line.len() - line.trim_start_matches('`').len());
        if fence.len() < 3 {
            doc.line(line, if line.starts_with('#') { Ink::Accent } else { Ink::Text });
            continue;
        }

        let length = rest.iter().position(|inner| inner.starts_with(fence)).unwrap_or(rest.len());
        doc.line(line, Ink::Dim);
        add_block(doc, language.trim(), &rest[..length], highlighter.as_deref_mut());
        doc.rows.extend(rest.get(length).map(|closing| Row::of(closing, Ink::Dim)));
        rest = rest.get(length + 1..).unwrap_or_default();
    }
}

fn add_block(doc: &mut Doc, language: &str, lines: &[&str], highlighter: Option<&mut Highlighter>) {
    match language {
        "diff" | "patch" => doc.rows.extend(lines.iter().map(|line| code::raw_diff_row(line))),
        "java" => {
            let inks = highlighter.map(|highlighter| highlighter.java(lines)).unwrap_or_default();
            doc.rows.extend(code::excerpt(lines, &inks, 0..lines.len()).into_iter().map(|(_, row)| row));
        }
        _ => lines.iter().for_each(|line| doc.line(line, Ink::Text)),
    }
}
