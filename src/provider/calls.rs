//! Tool calls: gathered from the pieces in which they arrive, and put back into later requests.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::api::string;
use crate::record::{Message, ToolCall, ToolSpec};

/// A piece of a call. Any of its parts may be missing.
#[derive(Default)]
pub struct Piece<'a> {
    pub index: Option<u64>,
    pub id: &'a str,
    pub name: &'a str,
    pub arguments: String,
    pub extra: Value,
}

/// The calls of one reply, each with the index that its pieces bear.
#[derive(Default)]
pub struct Calls(Vec<(Option<u64>, ToolCall)>);

impl Calls {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(_, call)| call.id.len() + call.name.len() + call.arguments.len()).sum()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Starts a call.
    pub fn start(&mut self, piece: Piece) {
        let Piece { index, id, name, arguments, extra } = piece;
        self.0.push((index, ToolCall { id: id.to_owned(), name: name.to_owned(), arguments, extra }));
    }

    /// Adds to the latest call with the piece's index, unless the piece is plainly of another.
    pub fn add(&mut self, piece: Piece) {
        let latest = self.0.iter_mut().rfind(|(index, _)| piece.index.is_none() || *index == piece.index);
        let Some((_, call)) = latest.filter(|(_, call)| !starts_another(call, &piece)) else {
            return self.start(piece);
        };
        for (known, given) in [(&mut call.id, piece.id), (&mut call.name, piece.name)] {
            if known.is_empty() {
                given.clone_into(known);
            }
        }
        call.arguments += &piece.arguments;
        if !piece.extra.is_null() {
            call.extra = piece.extra;
        }
    }

    /// The calls, each with an id that no other in the conversation has.
    pub fn whole(&self, earlier: &[Message]) -> Vec<ToolCall> {
        let mut taken: HashSet<String> = earlier.iter().flat_map(|it| &it.calls).map(|call| call.id.clone()).collect();
        let mut with_own_id = |call: &ToolCall| {
            let is_usable = !call.id.is_empty() && !taken.contains(&call.id);
            // Nine letters and digits suit every server.
            let id = if is_usable { call.id.clone() } else { format!("call{:05}", taken.len()) };
            taken.insert(id.clone());
            ToolCall { id, ..call.clone() }
        };
        self.0.iter().map(|(_, call)| with_own_id(call)).collect()
    }
}

/// Some servers give every call the same index, or none.
fn starts_another(call: &ToolCall, piece: &Piece) -> bool {
    let has_other_id = !piece.id.is_empty() && !call.id.is_empty() && piece.id != call.id;
    let is_whole = || !call.arguments.is_empty() && call.input().is_ok();
    !piece.name.is_empty() && !call.name.is_empty() && (has_other_id || (!piece.arguments.is_empty() && is_whole()))
}

/// A call's `function`, as Chat Completions and Ollama give it.
pub fn function_piece(call: &Value) -> Piece<'_> {
    Piece {
        index: call["index"].as_u64(),
        id: string(&call["id"]),
        name: string(&call["function"]["name"]),
        arguments: arguments_text(&call["function"]["arguments"]),
        extra: call["extra_content"].clone(),
    }
}

/// Arguments come as a string of JSON, or as the object itself.
pub fn arguments_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        object => object.to_string(),
    }
}

/// The tools as Chat Completions and Ollama take them. Null where there are none.
pub fn function_tools(tools: &[ToolSpec]) -> Value {
    declared(tools, |tool| {
        let function = json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters});
        json!({"type": "function", "function": function})
    })
}

/// Null where there are none, so that the field is left out.
pub fn declared(tools: &[ToolSpec], declare: impl Fn(&ToolSpec) -> Value) -> Value {
    if tools.is_empty() { Value::Null } else { tools.iter().map(declare).collect() }
}

/// The message's items in their order, with each of the type `kind` made sound by `mend`. `None` where they do not
/// hold its calls.
pub fn items_with_calls(message: &Message, kind: &str, mend: impl Fn(&mut Value, &ToolCall)) -> Option<Vec<Value>> {
    let mut items = message.items.clone();
    let of_calls: Vec<&mut Value> = items.iter_mut().filter(|item| item["type"] == kind).collect();
    if of_calls.len() != message.calls.len() {
        return None;
    }
    of_calls.into_iter().zip(&message.calls).for_each(|(item, call)| mend(item, call));
    Some(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gathered(pieces: Value, earlier: &[Message]) -> Vec<String> {
        let mut calls = Calls::default();
        pieces.as_array().unwrap().iter().for_each(|piece| calls.add(function_piece(piece)));
        calls.whole(earlier).iter().map(|call| format!("{} {} {}", call.id, call.name, call.arguments)).collect()
    }

    #[test]
    fn interleaved_pieces_go_by_their_index() {
        let pieces = json!([
            {"index": 0, "id": "a", "function": {"name": "read", "arguments": ""}},
            {"index": 1, "id": "b", "function": {"name": "grep", "arguments": "{\"p\""}},
            {"index": 0, "function": {"arguments": "{}"}},
            {"index": 1, "id": "b", "function": {"name": "grep", "arguments": ":1}"}},
        ]);
        assert_eq!(gathered(pieces, &[]), ["a read {}", "b grep {\"p\":1}"]);
    }

    #[test]
    fn calls_with_no_index_do_not_merge_and_get_ids_of_their_own() {
        let call = |id| json!({"id": id, "function": {"name": "read", "arguments": "{}"}});
        let calls = vec![ToolCall { id: "old".into(), ..ToolCall::default() }];
        let earlier = [Message { calls, ..Message::assistant("") }];
        let found = gathered(json!([call("a"), call("a"), call(""), call("old")]), &earlier);
        assert_eq!(found, ["a read {}", "call00002 read {}", "call00003 read {}", "call00004 read {}"]);
    }
}
