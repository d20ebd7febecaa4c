//! Keeping a child's output in bounded memory.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

/// Longer lines arrive in pieces.
const LINE_LIMIT: u64 = 1 << 20;
/// How much of the start of the output is kept, and how much of its end.
const HALF: usize = 1 << 20;

/// Hands over each line, without its end, until the stream ends or `each` returns false.
pub fn read_lines(stream: impl Read, mut each: impl FnMut(String) -> bool) {
    let mut reader = BufReader::new(stream);
    let mut line = Vec::new();
    while matches!(reader.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut line), Ok(1..)) {
        let text = String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(&line)).into_owned();
        if !each(text) {
            return;
        }
        line.clear();
    }
}

/// The start and the end of a stream of lines.
#[derive(Default)]
pub struct Capture {
    head: String,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Capture {
    pub fn push(&mut self, line: &str) {
        if self.tail.is_empty() && self.head.len() + line.len() < HALF {
            self.head.push_str(line);
            self.head.push('\n');
            return;
        }
        self.tail.extend(line.as_bytes());
        self.tail.push_back(b'\n');
        let excess = self.tail.len().saturating_sub(HALF);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    pub fn finish(mut self) -> String {
        if self.dropped > 0 {
            self.head.push_str(&format!("[patchdeck: {} bytes left out]\n", self.dropped));
        }
        self.head + &String::from_utf8_lossy(self.tail.make_contiguous())
    }
}
