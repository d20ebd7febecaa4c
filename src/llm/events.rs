//! Cuts a response into JSON events. Whatever was asked for, a server may answer with server-sent
//! events, with JSON lines or with one document, and may put a bare JSON error among its events.

use std::convert::Infallible;
use std::io::Cursor;
use std::sync::mpsc;
use std::task::Poll;

use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use serde_json::{Value, json};
use sse_stream::{Sse, SseByteStream};

use super::decoder::TextDecoder;
use crate::provider::{Answer, Fault, MAX_REPLY_MIB};

/// Room for a whole reply in one event, escapes included.
const MAX_EVENT_BYTES: usize = (MAX_REPLY_MIB * 4) << 20;
const SSE_FIELDS: [&str; 5] = [":", "data:", "event:", "id:", "retry:"];

#[derive(Debug, PartialEq)]
pub enum Event {
    Json(Value),
    /// `data: [DONE]`
    Done,
}

pub struct EventDecoder {
    text: TextDecoder,
    /// A line that has not ended yet.
    line: String,
    sse: SseParser,
    /// The lines of a JSON document that is not complete yet.
    document: String,
    bytes_since_event: usize,
}

impl EventDecoder {
    pub fn new() -> Self {
        Self {
            text: TextDecoder::new(),
            line: String::new(),
            sse: SseParser::new(),
            document: String::new(),
            bytes_since_event: 0,
        }
    }

    /// The events that `bytes` complete.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Result<Event, Fault>> {
        let text = self.text.decode(bytes);
        self.push_text(&text)
    }

    /// The event that the response has left without its blank line.
    pub fn finish(&mut self) -> Vec<Result<Event, Fault>> {
        self.push_text("\n\n")
    }

    fn push_text(&mut self, text: &str) -> Vec<Result<Event, Fault>> {
        let mut events = Vec::new();
        for piece in text.split_inclusive('\n') {
            self.line.push_str(piece);
            if piece.ends_with('\n') {
                let line = std::mem::take(&mut self.line);
                events.extend(self.read_line(line));
            }
        }
        self.bytes_since_event = if events.is_empty() { self.bytes_since_event + text.len() } else { 0 };
        if self.bytes_since_event > MAX_EVENT_BYTES {
            events.push(Err(Answer::too_large()));
        }
        events
    }

    fn read_line(&mut self, line: String) -> Vec<Result<Event, Fault>> {
        // Older llama.cpp servers have a field of their own for errors.
        if let Some(error) = line.strip_prefix("error:") {
            let error = serde_json::from_str(error).unwrap_or_else(|_| json!(error));
            return vec![Ok(Event::Json(json!({ "error": error })))];
        }
        let is_sse = line.trim().is_empty() || SSE_FIELDS.iter().any(|field| line.starts_with(field));
        let json = match is_sse {
            true => self.sse.push(line),
            false => Ok(line),
        };
        match json {
            Ok(json) => json.lines().filter_map(|line| self.read_json_line(line)).collect(),
            Err(fault) => vec![Err(fault)],
        }
    }

    fn read_json_line(&mut self, line: &str) -> Option<Result<Event, Fault>> {
        if self.document.is_empty() && line.trim() == "[DONE]" {
            return Some(Ok(Event::Done));
        }
        // An indented line does not end a long document, and parsing at each would take quadratic time.
        let is_inner = self.document.len() > 4096 && line.starts_with([' ', '\t']);
        self.document.push_str(line);
        self.document.push('\n');
        if is_inner {
            return None;
        }
        let event = match serde_json::from_str(&self.document) {
            Ok(event) => Ok(Event::Json(event)),
            Err(error) if error.is_eof() => return None,
            // Skipping it would leave a hole in the patch.
            Err(_) => Err(Fault::interrupted(format!(
                "the server sent what is not JSON, or was cut off: {}",
                self.document.trim()
            ))),
        };
        self.document.clear();
        Some(event)
    }
}

/// `sse-stream`, fed line by line.
struct SseParser {
    input: mpsc::Sender<String>,
    output: BoxStream<'static, Result<Sse, sse_stream::Error>>,
}

impl SseParser {
    fn new() -> Self {
        let (input, lines) = mpsc::channel();
        let lines = stream::poll_fn(move |_| match lines.try_recv() {
            Ok(line) => Poll::Ready(Some(Ok::<_, Infallible>(Cursor::new(line)))),
            Err(_) => Poll::Pending,
        });
        Self { input, output: SseByteStream::new(lines).boxed() }
    }

    /// The data of the events that `line` ends; empty where it ends none.
    fn push(&mut self, line: String) -> Result<String, Fault> {
        let _ = self.input.send(line);
        let mut data = Vec::new();
        while let Some(Some(event)) = self.output.next().now_or_never() {
            let event =
                event.map_err(|error| Fault::interrupted(format!("the server sent a broken event: {error}")))?;
            data.extend(event.data);
        }
        Ok(data.join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn decode(stream: &[u8], chunk_size: usize) -> Vec<Result<Event, Fault>> {
        let mut decoder = EventDecoder::new();
        let mut events: Vec<_> = stream.chunks(chunk_size).flat_map(|chunk| decoder.push(chunk)).collect();
        events.extend(decoder.finish());
        events
    }

    #[test]
    fn every_framing_gives_the_same_event_however_it_is_split() {
        for stream in [
            ": keep-alive\r\n\r\nevent: x\r\ndata: {\"error\":\"é\"}\r\n\r\n",
            "data:{\"error\":\ndata: \"é\"}\n\n",
            "retry: soon\ndata:\n\ndata: {\"error\":\"é\"}",
            "\u{feff}{\"error\":\"é\"}\n",
            "\n\n{\n  \"error\": \"é\"\n}",
            "error: \"é\"\n\n",
        ] {
            for size in 1..stream.len() {
                assert_eq!(decode(stream.as_bytes(), size), [Ok(Event::Json(json!({"error": "é"})))], "{stream}");
            }
        }
    }

    #[test]
    fn events_without_blank_lines_stay_apart() {
        let events = [Event::Json(json!([1])), Event::Json(json!([2])), Event::Done];
        assert_eq!(decode(b"data: [1]\ndata: [2]\ndata: [DONE]\n", 5), events.map(Ok));
    }

    #[test]
    fn an_event_without_end_is_refused() {
        assert_eq!(EventDecoder::new().push(&vec![b'x'; MAX_EVENT_BYTES + 1]), [Err(Answer::too_large())]);
    }

    proptest! {
        #[test]
        fn no_bytes_panic_or_give_more_events_than_lines(bytes: Vec<u8>) {
            let lines = bytes.iter().filter(|byte| b"\r\n".contains(byte)).count();
            prop_assert!(EventDecoder::new().push(&bytes).len() <= lines);
        }
    }
}
