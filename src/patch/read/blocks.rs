//! Splits a reply at its fences, but not at those that have strayed into an edit.

use super::line_shape::{closes_replace, ends_like_code, is_change, is_sentence, may_be_in_hunk, opens_search};

/// The inside of a fence, or the text between two fences.
#[derive(Default)]
pub struct Block<'a> {
    /// Without line feeds, but with any carriage returns.
    pub lines: Vec<&'a str>,
    /// What follows the opening fence; `None` outside fences.
    pub label: Option<&'a str>,
    pub had_stray_fence: bool,
    /// Nothing follows it, not even a closing fence.
    pub ends_reply: bool,
    /// Its last line is the reply's, and has no line feed.
    pub ends_mid_line: bool,
}

impl Block<'_> {
    pub fn is_labelled_diff(&self) -> bool {
        matches!(self.label, Some("diff" | "patch" | "udiff"))
    }
}

#[derive(Clone, Copy)]
struct Fence<'a> {
    indent: usize,
    marks: &'a str,
    label: &'a str,
}

impl<'a> Fence<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let text = line.trim_start_matches(' ');
        let mark = text.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let label = text.trim_start_matches(mark);
        let marks = &text[..text.len() - label.len()];
        let fence = Self { indent: line.len() - text.len(), marks, label: label.trim() };
        (marks.len() >= 3 && !label.contains('`')).then_some(fence)
    }
}

pub fn split(text: &str) -> Vec<Block<'_>> {
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    let mut splitter = Splitter::default();
    let mut at = 0;
    while at < lines.len() {
        at += splitter.take(&lines[at..]);
    }

    let last = Block { ends_reply: true, ends_mid_line: !text.ends_with('\n'), ..splitter.current };
    splitter.done.push(last);
    splitter.done
}

#[derive(Default)]
struct Splitter<'a> {
    done: Vec<Block<'a>>,
    current: Block<'a>,
    /// The fence that opened the current block.
    open: Option<Fence<'a>>,
    is_in_hunk: bool,
}

impl<'a> Splitter<'a> {
    /// Takes in one or more of the lines that are left, and says how many.
    fn take(&mut self, rest: &[&'a str]) -> usize {
        if let Some(length) = delimited_edit(rest) {
            self.add_without_fences(&rest[..length]);
            return length;
        }
        let Some(fence) = Fence::parse(rest[0]).filter(|fence| self.is_boundary(fence)) else {
            self.add(rest[0]);
            return 1;
        };
        match self.hunk_beyond_fence(rest) {
            Some(length) => self.take_stray_fence(rest, length),
            None => {
                self.cross(fence);
                1
            }
        }
    }

    /// One space more than the opening fence has makes a fence a context line.
    fn is_boundary(&self, fence: &Fence) -> bool {
        match self.open {
            Some(open) => fence.indent != open.indent + 1 && fence.marks.starts_with(open.marks),
            None => !(self.is_in_hunk && fence.indent == 1),
        }
    }

    fn cross(&mut self, fence: Fence<'a>) {
        let reopens = !fence.label.is_empty() && !fence.label.contains(' ');
        self.begin(match self.open {
            None => Some(fence),
            Some(open) => reopens.then_some(Fence { label: fence.label, ..open }),
        });
    }

    fn begin(&mut self, fence: Option<Fence<'a>>) {
        let next = Block { label: fence.map(|fence| fence.label), ..Block::default() };
        self.done.push(std::mem::replace(&mut self.current, next));
        self.open = fence;
        self.is_in_hunk = self.current.is_labelled_diff();
    }

    /// A fence indented as part of a list has that indentation taken off its lines.
    fn unindented(&self, line: &'a str) -> &'a str {
        let indent = line.len() - line.trim_start_matches(' ').len();
        &line[indent.min(self.open.map_or(0, |open| open.indent))..]
    }

    fn add(&mut self, line: &'a str) {
        let line = self.unindented(line);
        if line.starts_with("@@") || line.starts_with("+++ ") {
            self.is_in_hunk = true;
        } else if self.open.is_none() && is_sentence(line) {
            self.is_in_hunk = false;
        }
        self.current.lines.push(line);
    }

    fn add_without_fences(&mut self, lines: &[&'a str]) {
        for line in lines {
            if Fence::parse(line).is_some_and(|fence| fence.indent != 1) {
                self.current.had_stray_fence = true;
            } else {
                self.current.lines.push(self.unindented(line));
            }
        }
    }

    /// Where a hunk goes on after the fence that `rest` starts with: how many lines that takes, with the fence.
    fn hunk_beyond_fence(&self, rest: &[&'a str]) -> Option<usize> {
        let is_in_body = |line: &str| line.starts_with("@@") || (may_be_in_hunk(line) && !is_file_header(line));
        let last = self.current.lines.last().filter(|last| self.is_in_hunk && is_in_body(last))?;
        let fences = rest.iter().take(2).take_while(|line| Fence::parse(line).is_some()).count();
        let is_body = |line: &&str| may_be_in_hunk(line) && Fence::parse(line).is_none() && !is_file_header(line);
        let body: Vec<&str> = rest[fences..].iter().map(|line| self.unindented(line)).take_while(is_body).collect();
        let is_closed =
            rest.get(fences + body.len()).and_then(|line| Fence::parse(line)).is_some_and(|it| it.label.is_empty());

        let goes_on = if fences == 2 {
            // Two fences in a row are two hunks, unless they part old lines from the new ones.
            last.starts_with('-') && body.first().is_some_and(|first| first.starts_with('+'))
        } else {
            let has_context = body.iter().any(|line| line.starts_with(' ') && ends_like_code(line));
            let adjoins = body.first().is_some_and(|first| !first.trim().is_empty());
            body.iter().any(|line| is_change(line)) && (adjoins || is_closed) || (has_context && adjoins && is_closed)
        };
        goes_on.then_some(fences + body.len())
    }

    /// Takes in a stray fence and the lines of the hunk after it. They end the block, unless another fence does.
    fn take_stray_fence(&mut self, rest: &[&'a str], length: usize) -> usize {
        self.add_without_fences(&rest[..length]);
        let next_line = rest.get(length);
        let next_fence = next_line.and_then(|line| Fence::parse(line));
        match (self.open, next_fence) {
            (Some(_), None) if !next_line.is_some_and(|line| line.starts_with("@@") || is_file_header(line)) => {
                self.begin(None)
            }
            (None, Some(fence)) if fence.label.is_empty() => return length + 1,
            _ => {}
        }
        length
    }
}

fn is_file_header(line: &str) -> bool {
    line.starts_with("--- ") || line.starts_with("+++ ")
}

/// How many lines the edit that starts here takes, if it has a closing marker of its own.
fn delimited_edit(lines: &[&str]) -> Option<usize> {
    let opens_envelope = |line: &str| line.trim_start().starts_with("*** Begin Patch");
    let closes_envelope = |line: &str| line.trim_start().starts_with("*** End Patch");
    let length = |opens: &dyn Fn(&str) -> bool, closes: &dyn Fn(&str) -> bool| {
        let end = opens(lines[0]).then(|| (1..lines.len()).find(|&at| opens(lines[at]) || closes(lines[at])))??;
        closes(lines[end]).then_some(end + 1)
    };
    length(&opens_search, &closes_replace).or_else(|| length(&opens_envelope, &closes_envelope))
}
