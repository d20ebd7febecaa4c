//! Cuts a response into JSON events. Whatever was asked for, a server may answer with server-sent
//! events, with JSON lines, or with one document, so all three are read here.

use serde_json::{Value, json};

use super::answer::MAX_REPLY_MIB;
use super::{Fault, FaultKind};

/// Room for a whole reply in one event, escapes included.
const MAX_EVENT: usize = (MAX_REPLY_MIB * 4) << 20;

#[derive(Debug, PartialEq)]
pub enum Frame {
    Event(Value),
    /// `data: [DONE]`
    Done,
}

#[derive(Default)]
pub struct Frames {
    line: Vec<u8>,
    /// The lines of a document that is not complete yet.
    document: Vec<u8>,
}

impl Frames {
    /// The events that `bytes` complete. The last call must end in a line feed.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Result<Frame, Fault>> {
        let mut frames = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if self.line.len() + self.document.len() > MAX_EVENT {
                let message = format!("the reply is larger than the limit of {MAX_REPLY_MIB} MiB");
                frames.push(Err(Fault::new(FaultKind::Failed, message).billed()));
                break;
            }
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                frames.extend(self.take_line(line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line)));
            }
        }
        frames
    }

    fn take_line(&mut self, line: &[u8]) -> Option<Result<Frame, Fault>> {
        let is_aside = [&b":"[..], b"event:", b"id:", b"retry:"].iter().any(|field| line.starts_with(field));
        if is_aside || line.trim_ascii().is_empty() {
            return None;
        }
        // Older llama.cpp servers have a field of their own for errors.
        if let Some(error) = line.strip_prefix(b"error:") {
            let error = serde_json::from_slice(error).unwrap_or_else(|_| json!(String::from_utf8_lossy(error)));
            return Some(Ok(Frame::Event(json!({ "error": error }))));
        }
        let data = line.strip_prefix(b"data:").unwrap_or(line);
        if self.document.is_empty() && data.trim_ascii() == b"[DONE]" {
            return Some(Ok(Frame::Done));
        }
        let is_inner = !self.document.is_empty() && line.starts_with(b" ") && data.len() + self.document.len() > 4096;
        self.document.extend_from_slice(data);
        if is_inner {
            return None;
        }
        let text = String::from_utf8_lossy(&self.document);
        let frame = match serde_json::from_str(&text) {
            Ok(event) => Ok(Frame::Event(event)),
            Err(error) if error.is_eof() => return None,
            // Skipping it would leave a hole in the patch.
            Err(_) => Err(Fault::lost(format!("the server sent what is not JSON, or was cut off: {}", text.trim()))),
        };
        self.document.clear();
        Some(frame)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_framing_gives_the_same_event_however_it_is_split() {
        for stream in [
            ": keep-alive\r\n\r\nevent: x\r\ndata: {\"a\":\"é\"}\r\n\r\n",
            "data:{\"a\":\ndata: \"é\"}\n\n",
            "\u{feff}{\"a\":\"é\"}\n",
            "\n\n{\n  \"a\": \"é\"\n}\n",
        ] {
            for size in 1..stream.len() {
                let mut frames = Frames::default();
                let found: Vec<_> = stream.as_bytes().chunks(size).flat_map(|chunk| frames.push(chunk)).collect();
                assert_eq!(found, [Ok(Frame::Event(json!({"a": "é"})))], "{stream}");
            }
        }
    }

    proptest! {
        #[test]
        fn no_bytes_panic_or_give_more_events_than_lines(bytes: Vec<u8>) {
            let lines = bytes.iter().filter(|&&byte| byte == b'\n').count();
            prop_assert!(Frames::default().push(&bytes).len() <= lines);
        }
    }
}
