//! The steps of an agent's round.

use serde::{Deserialize, Serialize};

use super::{Answered, Message, Reply, Role, ToolCall};

/// A round's `trajectory_file`. It only grows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Trajectory(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Model(Box<Reply>),
    Tool(ToolStep),
    /// All that an external agent printed, or its start and its end.
    Output {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolStep {
    pub call: ToolCall,
    pub result: String,
    pub outcome: ToolOutcome,
    pub millis: u64,
}

words! {
    ToolOutcome {
        Done = "done",
        /// The call was wrong, and nothing was done.
        Refused = "refused",
        TestsPassed = "tests_passed",
        /// Or the patch did not compile.
        TestsFailed = "tests_failed",
        /// The patch is handed in, which ends the round.
        Submitted = "submitted",
    }
}

impl Trajectory {
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = &Reply> {
        self.0.iter().filter_map(|step| if let Step::Model(reply) = step { Some(&**reply) } else { None })
    }

    pub fn tool_steps(&self) -> impl DoubleEndedIterator<Item = &ToolStep> {
        self.0.iter().filter_map(|step| if let Step::Tool(tool) = step { Some(tool) } else { None })
    }

    pub fn test_runs(&self) -> u32 {
        let ran = |step: &&ToolStep| matches!(step.outcome, ToolOutcome::TestsPassed | ToolOutcome::TestsFailed);
        self.tool_steps().filter(ran).count() as u32
    }

    /// How many calls of the last reply have their results, and the first that has none.
    pub fn next_call(&self) -> Option<(usize, &ToolCall)> {
        let answered = self.0.iter().rev().take_while(|step| matches!(step, Step::Tool(_))).count();
        Some((answered, self.replies().next_back()?.calls.get(answered)?))
    }

    /// The steps, as the model gets them back.
    pub fn messages(&self) -> impl Iterator<Item = Message> {
        self.0.iter().filter_map(|step| match step {
            Step::Model(reply) => Some(Message {
                items: reply.items.clone(),
                calls: reply.calls.clone(),
                ..Message::assistant(&reply.text)
            }),
            Step::Tool(tool) => Some(tool.message()),
            Step::Output { .. } => None,
        })
    }
}

impl ToolStep {
    fn message(&self) -> Message {
        let answers = Answered {
            call_id: self.call.id.clone(),
            tool: self.call.name.clone(),
            is_error: self.outcome == ToolOutcome::Refused,
        };
        Message { role: Role::Tool, answers: Some(answers), ..Message::user(&self.result) }
    }
}
