//! What a tool call asks for.

use serde::Deserialize;
use serde_json::{Value, json};

use super::grep::Grep;
use super::read::Read;
use crate::record::{ToolCall, ToolSpec};
use crate::text::clip;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Read(Read),
    Grep(Grep),
    RunTest { patch: Option<String>, tests: Option<Vec<String>> },
    Submit { patch: String, rationale: Option<String> },
}

impl Action {
    /// The error tells the model how to call instead.
    pub fn of(call: &ToolCall, offered: &[ToolSpec]) -> Result<Self, String> {
        let Some(spec) = offered.iter().find(|spec| spec.name == call.name) else {
            let names: Vec<&str> = offered.iter().map(|spec| spec.name).collect();
            return Err(format!("There is no tool `{}`. The tools are {}.", clip(&call.name, 100), names.join(", ")));
        };
        let wrong = |error: serde_json::Error| {
            let schema = &spec.parameters;
            format!("Wrong arguments: {}. Send one JSON object of this form: {schema}", clip(&error.to_string(), 300))
        };
        serde_json::from_value(json!({spec.name: call.input().map_err(wrong)?})).map_err(wrong)
    }
}

/// Whether a reply holds a call of one of the tools that the server has not recognised as one.
pub fn is_call_as_text(text: &str, offered: &[ToolSpec]) -> bool {
    const MARKS: [&str; 4] = ["<tool_call>", "[TOOL_CALLS]", "<function=", "<|python_tag|>"];
    let names_tool = |at: usize| {
        let object = serde_json::Deserializer::from_str(&text[at..]).into_iter::<Value>().next();
        object.and_then(Result::ok).is_some_and(|object| offered.iter().any(|spec| object["name"] == spec.name))
    };
    MARKS.iter().any(|mark| text.contains(mark)) || text.find('{').is_some_and(names_tool)
}
