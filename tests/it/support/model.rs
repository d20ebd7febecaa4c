//! A model server on loopback. It speaks each provider's format, chosen by the request's path, and
//! fails in whatever way it is told to.

#![allow(dead_code, reason = "the unit tests and the integration tests each use their own part of this")]

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

pub const HTTP_PROVIDERS: [&str; 4] = ["openai", "openai_responses", "anthropic", "ollama"];
/// The usage of every whole reply.
pub const INPUT_TOKENS: u64 = 1200;
pub const OUTPUT_TOKENS: u64 = 80;

#[derive(Clone, Debug)]
pub struct Request {
    /// How many requests came before this one.
    pub index: usize,
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Request {
    pub fn messages(&self) -> Vec<&str> {
        let messages = self.body["messages"].as_array().or(self.body["input"].as_array());
        messages.into_iter().flatten().filter_map(|message| message["content"].as_str()).collect()
    }

    /// The results of tool calls, in order, in any provider's form.
    pub fn tool_results(&self) -> Vec<&str> {
        let messages = self.body["messages"].as_array().or(self.body["input"].as_array()).into_iter().flatten();
        let parts = messages.flat_map(|message| message["content"].as_array().into_iter().flatten().chain([message]));
        let is_result = |part: &&Value| {
            part["role"] == "tool" || part["type"] == "tool_result" || part["type"] == "function_call_output"
        };
        parts.filter(is_result).map(|part| part["content"].as_str().or(part["output"].as_str()).unwrap()).collect()
    }

    /// The round, from 1, where no round was dropped.
    pub fn round(&self) -> usize {
        self.messages().len().div_ceil(2)
    }
}

#[derive(Clone, Debug)]
pub enum Response {
    /// A whole reply, after some reasoning, with its usage.
    Text(String),
    /// Likewise, with calls of tools in place of text: each a name and its arguments.
    Calls(Vec<(&'static str, String)>),
    /// Likewise, with a pause before each piece.
    Slow(String, Duration),
    /// A reply that ends at the output limit.
    Truncated(String),
    /// This text, and then a connection that breaks.
    Cut(String),
    /// This text, and then an orderly end of the body with no terminal event.
    Unfinished(String),
    /// This text, and then silence until the client hangs up.
    Stall(String),
    /// Not even a status line.
    Silence,
    /// A queue that never ends.
    KeepAlive,
    /// This text, and then the provider's overload error, all inside a 200.
    ErrorInside(String),
    /// A status, headers, and a body as it is.
    Raw(u16, Vec<(&'static str, String)>, String),
}

impl Response {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn call(tool: &'static str, arguments: Value) -> Self {
        Self::Calls(vec![(tool, arguments.to_string())])
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, json!({"error": {"message": message}}))
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::Raw(status, Vec::new(), body.to_string())
    }

    /// A stream of just these server-sent events.
    pub fn events(events: impl IntoIterator<Item = Value>) -> Self {
        Self::Raw(200, Vec::new(), events.into_iter().map(|event| format!("data: {event}\n\n")).collect())
    }

    /// An error with a `Retry-After`.
    pub fn busy(status: u16, retry_after: &str) -> Self {
        Self::Raw(status, vec![("retry-after", retry_after.into())], json!({"error": {"message": "busy"}}).to_string())
    }
}

/// Serves until it is dropped.
pub struct ModelServer {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    is_closed: Arc<AtomicBool>,
}

impl ModelServer {
    /// `respond` runs on the connection's own thread, so it may block.
    pub fn start(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { address: listener.local_addr().unwrap(), requests: Arc::default(), is_closed: Arc::default() };
        let requests = Arc::clone(&server.requests);
        let is_closed = Arc::clone(&server.is_closed);
        let respond = Arc::new(respond);
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !is_closed.load(Ordering::SeqCst)) {
                let requests = Arc::clone(&requests);
                let respond = Arc::clone(&respond);
                thread::spawn(move || {
                    let request = receive(&stream, &requests)?;
                    send(stream, &request.path, respond(&request))
                });
            }
        });
        server
    }

    /// Gives these in order, and then the last one again and again.
    pub fn sequence(responses: impl Into<Vec<Response>>) -> Self {
        let responses = responses.into();
        Self::start(move |request| responses[request.index.min(responses.len() - 1)].clone())
    }

    /// The `base_url`, for any provider.
    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// A `[model]` table that more lines can follow.
    pub fn settings(&self, provider: &str) -> String {
        format!("[model]\nprovider = \"{provider}\"\nname = \"loopback\"\nbase_url = \"{}\"\n", self.url())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

fn receive(stream: &TcpStream, requests: &Mutex<Vec<Request>>) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines();
    let path = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??.split(' ').nth(1).unwrap_or_default().to_owned();
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: BTreeMap<String, String> = lines.map_while(|line| header(line.ok()?)).collect();
    let mut body = vec![0; headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let body = serde_json::from_slice(&body)?;
    let mut requests = requests.lock().unwrap();
    let request = Request { index: requests.len(), path, headers, body };
    requests.push(request.clone());
    Ok(request)
}

fn send(mut stream: TcpStream, path: &str, response: Response) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let until_hang_up = |mut stream: &TcpStream| io::copy(&mut stream, &mut io::sink()).map(drop);
    let wire = Wire::of(path);
    let text = match &response {
        Response::Raw(status, headers, body) => {
            let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
            let length = body.len();
            return write!(
                stream,
                "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}content-length: {length}\r\n\r\n{body}"
            );
        }
        Response::Silence => return until_hang_up(&stream),
        Response::KeepAlive | Response::Calls(_) => "",
        Response::Text(text) | Response::Slow(text, _) | Response::Truncated(text) | Response::Cut(text) => text,
        Response::Unfinished(text) | Response::Stall(text) | Response::ErrorInside(text) => text,
    };
    stream.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\ntransfer-encoding: chunked\r\n\r\n")?;
    let chunk = |data: &str| (&stream).write_all(format!("{:x}\r\n{data}\r\n", data.len()).as_bytes());
    let emit = |events: Vec<Value>| events.iter().try_for_each(|event| chunk(&wire.frame(event)));
    if matches!(response, Response::KeepAlive) {
        loop {
            chunk(if wire == Wire::Ollama { "\n" } else { ": keep-alive\n\n" })?;
            thread::sleep(Duration::from_millis(20));
        }
    }
    emit(wire.opening())?;
    if let Response::Calls(calls) = &response {
        emit(wire.calls(calls))?;
    }
    for piece in text.chars().collect::<Vec<_>>().chunks(16) {
        if let Response::Slow(_, pause) = &response {
            thread::sleep(*pause);
        }
        emit(vec![wire.piece(&String::from_iter(piece))])?;
    }
    match response {
        Response::Cut(_) => return Ok(()),
        Response::Stall(_) => return until_hang_up(&stream),
        Response::Unfinished(_) => {}
        Response::ErrorInside(_) => emit(vec![wire.overload()])?,
        _ => {
            emit(wire.closing(matches!(response, Response::Truncated(_))))?;
            if wire == Wire::Chat {
                chunk("data: [DONE]\n\n")?;
            }
        }
    }
    chunk("")
}

#[derive(Clone, Copy, PartialEq)]
enum Wire {
    Chat,
    Responses,
    Anthropic,
    Ollama,
}

impl Wire {
    fn of(path: &str) -> Self {
        match path.split('?').next() {
            Some("/v1/chat/completions") => Self::Chat,
            Some("/v1/responses") => Self::Responses,
            Some("/v1/messages") => Self::Anthropic,
            Some("/api/chat") => Self::Ollama,
            _ => panic!("no provider has the path {path}"),
        }
    }

    fn frame(self, event: &Value) -> String {
        match (self, event["type"].as_str()) {
            (Self::Ollama, _) => format!("{event}\n"),
            (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
            (_, None) => format!("data: {event}\n\n"),
        }
    }

    fn opening(self) -> Vec<Value> {
        let thought = "Let me see. ";
        match self {
            Self::Chat => vec![
                json!({"model": "served", "choices": [{"delta": {"content": null, "reasoning_content": thought}}]}),
            ],
            Self::Responses => vec![json!({"type": "response.reasoning_summary_text.delta", "delta": thought})],
            Self::Anthropic => vec![
                json!({"type": "message_start", "message": {"model": "served", "usage": {
                    "input_tokens": 1, "cache_creation_input_tokens": 100, "cache_read_input_tokens": 200, "output_tokens": 1}}}),
                json!({"type": "ping"}),
                json!({"type": "content_block_start", "content_block": {"type": "thinking", "thinking": ""}}),
                json!({"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": thought}}),
                json!({"type": "content_block_delta", "delta": {"type": "signature_delta", "signature": "abc"}}),
                json!({"type": "content_block_start", "content_block": {"type": "text", "text": ""}}),
            ],
            Self::Ollama => vec![json!({"message": {"content": "", "thinking": thought}, "done": false})],
        }
    }

    fn piece(self, text: &str) -> Value {
        match self {
            Self::Chat => json!({"choices": [{"delta": {"content": text}, "finish_reason": null}], "usage": null}),
            Self::Responses => json!({"type": "response.output_text.delta", "delta": text}),
            Self::Anthropic => json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}),
            Self::Ollama => json!({"message": {"content": text}, "done": false}),
        }
    }

    /// The ids repeat from reply to reply, as some servers' do.
    fn calls(self, calls: &[(&str, String)]) -> Vec<Value> {
        let reasoning = json!({"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "abc"});
        let mut events = Vec::from_iter(
            (self == Self::Responses).then(|| json!({"type": "response.output_item.done", "item": reasoning})),
        );
        for (index, (name, arguments)) in calls.iter().enumerate() {
            let id = format!("id{index}");
            let (start, end) = arguments.split_at(arguments.len() / 2);
            let in_chat = |call: Value| json!({"choices": [{"delta": {"tool_calls": [call]}}]});
            let in_block = |piece| json!({"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": piece}});
            events.extend(match self {
                Self::Chat => vec![
                    in_chat(json!({"index": index, "id": id, "function": {"name": name, "arguments": start},
                        "extra_content": {"google": {"thought_signature": "abc"}}})),
                    in_chat(json!({"index": index, "function": {"arguments": end}})),
                ],
                Self::Responses => vec![json!({"type": "response.output_item.done", "item": {
                    "type": "function_call", "id": "fc", "call_id": id, "name": name, "arguments": arguments}})],
                Self::Anthropic => vec![
                    json!({"type": "content_block_start", "content_block": {"type": "tool_use", "id": id, "name": name, "input": {}}}),
                    in_block(start),
                    in_block(end),
                ],
                Self::Ollama => {
                    let arguments = serde_json::from_str(arguments).unwrap_or(json!({"broken": true}));
                    vec![json!({"message": {"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}, "done": false})]
                }
            });
        }
        events
    }

    fn closing(self, is_cut: bool) -> Vec<Value> {
        let reason = |cut, whole| if is_cut { cut } else { whole };
        match self {
            Self::Chat => vec![
                json!({"choices": [{"delta": {}, "finish_reason": reason("length", "stop")}]}),
                json!({"choices": [], "usage": {
                    "prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
                    "prompt_tokens_details": {"cached_tokens": 200}, "completion_tokens_details": {"reasoning_tokens": 4}}}),
            ],
            Self::Responses => vec![json!({"type": reason("response.incomplete", "response.completed"), "response": {
                "model": "served", "status": reason("incomplete", "completed"), "error": null,
                "incomplete_details": is_cut.then(|| json!({"reason": "max_output_tokens"})),
                "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}}})],
            Self::Anthropic => vec![
                json!({"type": "message_delta", "delta": {"stop_reason": reason("max_tokens", "end_turn")},
                    "usage": {"input_tokens": INPUT_TOKENS - 300, "output_tokens": OUTPUT_TOKENS}}),
                json!({"type": "message_stop"}),
            ],
            Self::Ollama => vec![json!({"model": "served", "done": true, "done_reason": reason("length", "stop"),
                "prompt_eval_count": INPUT_TOKENS, "eval_count": OUTPUT_TOKENS})],
        }
    }

    fn overload(self) -> Value {
        match self {
            Self::Chat => {
                json!({"error": {"code": 502, "message": "overloaded"}, "choices": [{"finish_reason": "error"}]})
            }
            Self::Responses => {
                json!({"type": "response.failed", "response": {"error": {"code": "server_error", "message": "overloaded"}}})
            }
            Self::Anthropic => json!({"type": "error", "error": {"type": "overloaded_error", "message": "overloaded"}}),
            Self::Ollama => json!({"error": "overloaded"}),
        }
    }
}
