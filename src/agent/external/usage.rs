//! What each known agent says of its own run. Whatever it does not say is unknown, never zero.

use serde_json::Value;

use crate::config::UsageFormat;
use crate::provider::Usage;
use crate::text::clip;

#[derive(Debug, Default, PartialEq)]
pub struct AgentReport {
    pub usage: Usage,
    /// Calls of its model.
    pub steps: Option<u32>,
    pub tool_calls: Option<u32>,
    pub verdict: Verdict,
}

/// How it says that it ended, where its exit code would mislead.
#[derive(Debug, Default, PartialEq)]
pub enum Verdict {
    #[default]
    Unsaid,
    ReachedLimit,
    Failed(String),
}

impl AgentReport {
    /// `file` is the text at `PATCHDECK_USAGE`.
    pub fn read(format: UsageFormat, file: &str, stdout: &str) -> Self {
        let document = || serde_json::from_str(file.trim_start_matches('\u{feff}')).unwrap_or_default();
        let mut report = match format {
            UsageFormat::Patchdeck => own_format(&document()),
            UsageFormat::MiniSweAgent => mini_swe_agent(&document()),
            UsageFormat::Aider => aider(&json_lines(file)),
            UsageFormat::ClaudeCode => claude_code(&json_lines(stdout)),
            UsageFormat::Codex => codex(&json_lines(stdout)),
        };
        // An agent that has no price for its model says 0.
        report.usage.dollars = report.usage.dollars.filter(|dollars| *dollars > 0.0);
        Self { usage: report.usage.without_zeros(), ..report }
    }
}

fn own_format(said: &Value) -> AgentReport {
    let usage = Usage {
        input: said["input_tokens"].as_u64(),
        output: said["output_tokens"].as_u64(),
        cached: said["cached_tokens"].as_u64(),
        dollars: said["cost_usd"].as_f64(),
        ..Usage::default()
    };
    AgentReport {
        usage,
        steps: number(&said["steps"]),
        tool_calls: number(&said["tool_calls"]),
        verdict: Verdict::Unsaid,
    }
}

fn mini_swe_agent(trajectory: &Value) -> AgentReport {
    let messages = trajectory["messages"].as_array().map_or(&[][..], Vec::as_slice);
    let responses: Vec<&Value> =
        messages.iter().map(|it| &it["extra"]["response"]).filter(|it| it.is_object()).collect();
    let info = &trajectory["info"];
    let steps = number(&info["model_stats"]["api_calls"]);

    // It keeps no response of a call that it could not parse, and a part of the tokens is no count.
    let counted = if steps == Some(responses.len() as u32) { &responses[..] } else { &[] };
    let usage = Usage {
        input: sum(counted, "/usage/prompt_tokens"),
        output: sum(counted, "/usage/completion_tokens"),
        cached: sum(counted, "/usage/prompt_tokens_details/cached_tokens"),
        dollars: info["model_stats"]["instance_cost"].as_f64(),
        ..Usage::default()
    };
    let verdict = match info["exit_status"].as_str().unwrap_or_default() {
        "" | "Submitted" => Verdict::Unsaid,
        "LimitsExceeded" | "TimeExceeded" => Verdict::ReachedLimit,
        status => failed(status),
    };
    let actions = messages.iter().filter_map(|message| message["extra"]["actions"].as_array()).flatten();
    AgentReport { usage, steps, tool_calls: steps.map(|_| actions.count() as u32), verdict }
}

fn aider(events: &[Value]) -> AgentReport {
    let calls: Vec<&Value> = events.iter().filter(|event| event["event"] == "message_send").collect();
    let usage = Usage {
        input: sum(&calls, "/properties/prompt_tokens"),
        output: sum(&calls, "/properties/completion_tokens"),
        dollars: calls.iter().map(|call| call["properties"]["cost"].as_f64()).sum(),
        ..Usage::default()
    };
    // It exits with 0 though it could not reach its model.
    let verdict =
        if usage.without_zeros().output.is_none() { failed("no reply from its model") } else { Verdict::Unsaid };
    AgentReport { usage, steps: (!calls.is_empty()).then_some(calls.len() as u32), tool_calls: None, verdict }
}

fn claude_code(lines: &[Value]) -> AgentReport {
    let Some(result) = lines.iter().rfind(|line| line["type"] == "result") else { return AgentReport::default() };
    let counts = &result["usage"];
    let cached = counts["cache_read_input_tokens"].as_u64();
    let cache_writes = counts["cache_creation_input_tokens"].as_u64();
    let usage = Usage {
        input: counts["input_tokens"]
            .as_u64()
            .map(|own| cached.into_iter().chain(cache_writes).fold(own, u64::saturating_add)),
        output: counts["output_tokens"].as_u64(),
        cached,
        cache_writes,
        reasoning: None,
        dollars: result["total_cost_usd"].as_f64(),
    };
    let subtype = result["subtype"].as_str().unwrap_or_default();
    let verdict = match subtype {
        "error_max_turns" | "error_max_budget_usd" => Verdict::ReachedLimit,
        "success" if result["is_error"] != true => Verdict::Unsaid,
        _ => failed(result["result"].as_str().unwrap_or(subtype)),
    };
    let blocks = lines.iter().filter_map(|line| line["message"]["content"].as_array()).flatten();
    let tool_calls = blocks.filter(|block| block["type"] == "tool_use").count() as u32;
    AgentReport { usage, steps: number(&result["num_turns"]), tool_calls: Some(tool_calls), verdict }
}

fn codex(lines: &[Value]) -> AgentReport {
    let of_type = |kind: &'static str| lines.iter().filter(move |line| line["type"] == kind);
    let turns: Vec<&Value> = of_type("turn.completed").collect();
    let usage = Usage {
        input: sum(&turns, "/usage/input_tokens"),
        output: sum(&turns, "/usage/output_tokens"),
        cached: sum(&turns, "/usage/cached_input_tokens"),
        ..Usage::default()
    };
    let failure = of_type("turn.failed").next().map(|line| line["error"]["message"].as_str().unwrap_or("turn.failed"));
    let is_call =
        |line: &&Value| ["command_execution", "file_change", "web_search"].iter().any(|it| line["item"]["type"] == *it);
    let tool_calls = (!lines.is_empty()).then(|| of_type("item.completed").filter(is_call).count() as u32);
    AgentReport { usage, steps: None, tool_calls, verdict: failure.map_or(Verdict::Unsaid, failed) }
}

fn failed(why: &str) -> Verdict {
    Verdict::Failed(clip(why, 300).into_owned())
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

/// `None` where there are no items, or one lacks the count.
fn sum(items: &[&Value], pointer: &str) -> Option<u64> {
    let counts: Option<Vec<u64>> = items.iter().map(|item| item.pointer(pointer)?.as_u64()).collect();
    counts?.into_iter().reduce(u64::saturating_add)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn lines(lines: Value) -> String {
        lines.as_array().unwrap().iter().map(|line| format!("{line}\n")).collect()
    }

    fn figures(report: &AgentReport) -> (Option<u64>, Option<u64>, Option<f64>, Option<u32>) {
        (report.usage.input, report.usage.output, report.usage.dollars, report.steps)
    }

    #[test]
    fn what_is_not_said_is_unknown() {
        use UsageFormat::*;
        for format in [Patchdeck, MiniSweAgent, Aider, ClaudeCode, Codex] {
            assert_eq!(figures(&AgentReport::read(format, "{", "Done.")), (None, None, None, None), "{format}");
        }
    }

    #[test]
    fn mini_swe_agent_is_counted_only_if_every_call_is() {
        let message =
            json!({"extra": {"actions": [{}], "response": {"usage": {"prompt_tokens": 10, "completion_tokens": 2}}}});
        let read = |calls| {
            let info =
                json!({"exit_status": "LimitsExceeded", "model_stats": {"instance_cost": 0.0, "api_calls": calls}});
            AgentReport::read(
                UsageFormat::MiniSweAgent,
                &json!({"info": info, "messages": [message, message]}).to_string(),
                "",
            )
        };
        assert_eq!(figures(&read(2)), (Some(20), Some(4), None, Some(2)));
        assert_eq!(figures(&read(3)), (None, None, None, Some(3)));
        assert_eq!(read(2).verdict, Verdict::ReachedLimit);
    }

    #[test]
    fn aider_has_failed_if_no_model_replied() {
        let sent =
            json!({"event": "message_send", "properties": {"prompt_tokens": 10, "completion_tokens": 2, "cost": 0.5}});
        let report = AgentReport::read(UsageFormat::Aider, &lines(json!([{"event": "launched"}, sent, sent])), "");
        assert_eq!(figures(&report), (Some(20), Some(4), Some(1.0), Some(2)));
        assert!(matches!(AgentReport::read(UsageFormat::Aider, "", "").verdict, Verdict::Failed(_)));
    }

    #[test]
    fn claude_code_may_call_a_failure_a_success() {
        let usage = json!({"input_tokens": 1, "cache_read_input_tokens": 20, "output_tokens": 5});
        let result = json!({"type": "result", "subtype": "success", "is_error": true, "result": "API Error: 401",
            "usage": usage, "total_cost_usd": 0.25, "num_turns": 3});
        let report = AgentReport::read(UsageFormat::ClaudeCode, "", &lines(json!([result])));
        assert_eq!(figures(&report), (Some(21), Some(5), Some(0.25), Some(3)));
        assert_eq!(report.verdict, Verdict::Failed("API Error: 401".into()));
    }

    #[test]
    fn codex_tells_tokens_and_tool_calls_but_no_cost() {
        let said = json!([
            {"type": "item.completed", "item": {"type": "command_execution"}},
            {"type": "item.completed", "item": {"type": "agent_message"}},
            {"type": "turn.completed", "usage": {"input_tokens": 30, "cached_input_tokens": 8, "output_tokens": 4}},
        ]);
        let report = AgentReport::read(UsageFormat::Codex, "", &lines(said));
        assert_eq!((figures(&report), report.tool_calls), ((Some(30), Some(4), None, None), Some(1)));
    }
}
