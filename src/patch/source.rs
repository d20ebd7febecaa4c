//! A source file as lines to match, and the splicing of new lines into its bytes.

use std::borrow::Cow;

use super::splice::Splice;
use crate::{java, text};

const BOM: &[u8] = b"\xef\xbb\xbf";

pub struct Source<'a> {
    bytes: &'a [u8],
    /// With their endings.
    raw: Vec<&'a [u8]>,
    /// Decoded, without their endings.
    pub lines: Vec<Cow<'a, str>>,
}

/// How to write what the file itself gives no example of.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub latin1: bool,
    pub crlf: bool,
    /// `None` keeps the file's own way.
    pub final_newline: Option<bool>,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let body = bytes.strip_prefix(BOM).unwrap_or(bytes);
        let raw: Vec<&[u8]> = body.split_inclusive(|&byte| byte == b'\n').collect();
        let lines = raw.iter().map(|line| text::decode(without_ending(line))).collect();
        Self { bytes, raw, lines }
    }

    /// Its lines are those of the code alone, while its bytes keep the comments.
    pub fn without_comments(bytes: &'a [u8]) -> Self {
        let source = Self::new(bytes);
        let code = java::without_comments(&source.lines.join("\n"));
        let lines = code.split('\n').take(source.lines.len()).map(|line| Cow::Owned(line.to_owned())).collect();
        Self { lines, ..source }
    }

    /// The bytes after `splices`, which are in order and apart. Every other line keeps its bytes.
    pub fn spliced(&self, splices: &[Splice], style: Style) -> Vec<u8> {
        let latin1 = if self.bytes.is_ascii() { style.latin1 } else { std::str::from_utf8(self.bytes).is_err() };
        let mut out = Vec::with_capacity(self.bytes.len());
        if self.bytes.starts_with(BOM) {
            out.extend(BOM);
        }

        let body_start = out.len();
        let mut next = 0;
        for splice in splices {
            self.raw[next..splice.old.start].iter().for_each(|line| out.extend(*line));
            let ending = self.ending_near(splice.old.start, style);
            if out.len() > body_start && !out.ends_with(b"\n") {
                out.extend(ending);
            }
            for line in &splice.new {
                encode(line, latin1, &mut out);
                out.extend(ending);
            }
            next = splice.old.end;
        }
        self.raw[next..].iter().for_each(|line| out.extend(*line));

        let had_newline = self.raw.last().is_none_or(|line| line.ends_with(b"\n"));
        if !splices.is_empty() && next == self.raw.len() && !style.final_newline.unwrap_or(had_newline) {
            out.truncate(without_ending(&out).len());
        }
        out
    }

    fn ending_near(&self, line: usize, style: Style) -> &'static [u8] {
        let upto = &self.raw[..self.raw.len().min(line + 1)];
        let example = upto.iter().rfind(|line| line.ends_with(b"\n"));
        if example.map_or(style.crlf, |line| line.ends_with(b"\r\n")) { b"\r\n" } else { b"\n" }
    }
}

fn without_ending(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n")).unwrap_or(line)
}

/// What ISO-8859-1 lacks becomes a `\u` escape, which means the same to javac.
fn encode(line: &str, latin1: bool, out: &mut Vec<u8>) {
    if !latin1 {
        return out.extend(line.bytes());
    }
    for unit in line.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) => out.push(byte),
            Err(_) => out.extend(format!("\\u{unit:04x}").bytes()),
        }
    }
}
