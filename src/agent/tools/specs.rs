//! What a model is told of its tools. The list and its order never change within a conversation.

use serde_json::{Value, json};

use crate::config::{PatchFormat, Tool};
use crate::record::ToolSpec;

pub const SUBMIT: &str = "submit";

pub fn specs(tools: &[Tool], format: PatchFormat) -> Vec<ToolSpec> {
    let offered = [Tool::Read, Tool::Grep, Tool::RunTest].into_iter().filter(|tool| tools.contains(tool));
    let spec = |tool| match tool {
        Tool::Read => read(),
        Tool::Grep => grep(),
        Tool::RunTest => run_test(format),
    };
    offered.map(spec).chain([submit(format)]).collect()
}

fn read() -> ToolSpec {
    let description = "Read the buggy project. Give `path` for a file's lines or a folder's names, \
                       or `name` for a class, method or field.";
    let properties = json!({
        "path": text("From the top of the project, such as src/main/java/pkg/Parser.java"),
        "start_line": {"type": "integer", "description": "The first line to show, from 1"},
        "end_line": {"type": "integer", "description": "The last line to show"},
        "name": text("Such as Parser, or Parser.parse"),
    });
    spec(Tool::Read.as_str(), description, properties, &[])
}

fn grep() -> ToolSpec {
    let properties = json!({
        "pattern": text("A regular expression, matched against each line"),
        "path": text("Search only this folder or file, or files with this ending, such as *.java"),
    });
    spec(Tool::Grep.as_str(), "Search the buggy project's files.", properties, &["pattern"])
}

fn run_test(format: PatchFormat) -> ToolSpec {
    let description = "Compile the buggy version with a patch, and run the failing tests or those that you name. \
                       Nothing is kept: each call starts from the buggy version.";
    let properties = json!({
        "patch": text(&format!("{} Leave it out to test the buggy version.", patch_form(format))),
        "tests": {"type": "array", "items": {"type": "string"}, "description": "Each as Class::method, or Class"},
    });
    spec(Tool::RunTest.as_str(), description, properties, &[])
}

fn submit(format: PatchFormat) -> ToolSpec {
    let properties = json!({"patch": text(patch_form(format)), "rationale": text("Why it repairs the bug, in short")});
    spec(SUBMIT, "Hand in the patch, which ends your work on it.", properties, &["patch"])
}

fn patch_form(format: PatchFormat) -> &'static str {
    match format {
        PatchFormat::Diff => "A unified diff against the buggy version, with context lines copied exactly.",
        PatchFormat::Method => "Each changed method, whole, in a ```java fence after its file's path.",
    }
}

fn text(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

fn spec(name: &'static str, description: &str, properties: Value, required: &[&str]) -> ToolSpec {
    let parameters = json!({"type": "object", "properties": properties, "required": required});
    ToolSpec { name, description: description.to_owned(), parameters }
}
