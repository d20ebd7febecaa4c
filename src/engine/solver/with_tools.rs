//! The solver of a model with tools: it calls the model, answers its calls, and goes on until it submits a patch.
//!
//! The trajectory in the folder is all its state, so that a round goes on wherever an engine has left it.

use std::time::Instant;

use anyhow::Result;

use super::proposal::Offer;
use super::turn::Turn;
use crate::agent::{self, Action, ProjectFiles};
use crate::engine::calls::{Conversation, Refused, TooLong};
use crate::patch::{Patch, Reading};
use crate::record::{
    AgentEnding, AgentRun, Call, Message, Origin, Reply, Stage, Step, StepAction, ToolCall, ToolOutcome, ToolSpec,
    ToolStep, Trajectory,
};
use crate::text::clip;

/// Further calls in one reply are refused.
const MOST_CALLS: usize = 20;

struct Steps<'a> {
    turn: &'a Turn<'a>,
    tools: Vec<ToolSpec>,
    project: ProjectFiles,
    trajectory: Trajectory,
}

/// The reply stands for the whole round.
pub fn solve(turn: &Turn, opening: Vec<Message>) -> Result<Reply, Refused> {
    let checkout = &turn.bug.checkout;
    let has_comments = turn.context.settings().prompt.comments;
    let mut steps = Steps {
        turn,
        tools: tools_of(turn),
        project: ProjectFiles::new(checkout.pristine.source(), checkout.project_files(), has_comments)
            .under_disguise(turn.disguise),
        trajectory: turn.folder().trajectory(turn.key)?,
    };
    if steps.trajectory.0.is_empty() {
        steps.call(opening)?;
    }

    loop {
        if let Some(ending) = steps.ending() {
            return Ok(steps.reply(ending));
        }
        turn.use_up_sends()?;
        turn.hold(steps.describe_next(), |action| !matches!(action, StepAction::Prompt(_)))?;
        if let Some(text) = turn.users_patch()? {
            return Ok(Reply::written(text, Origin::Edited));
        }
        match steps.take_next() {
            Err(Refused::TrialLimit(_)) => return Ok(steps.reply(AgentEnding::Limit)),
            Err(Refused::Error(error)) if error.is::<TooLong>() => return Ok(steps.reply(AgentEnding::ContextFull)),
            other => other?,
        }
    }
}

/// What the round's saved steps amount to.
pub fn offer(turn: &Turn, reply: &Reply, ending: AgentEnding) -> Result<Offer> {
    if let Some((patch, rationale)) = submission(&turn.folder().trajectory(turn.key)?, &tools_of(turn)) {
        let reading = turn.bug.read_reply(turn.context.settings(), turn.disguise.swap(&patch).as_bytes(), reply)?;
        return Ok(Offer::Read(if rationale.is_empty() {
            reading
        } else {
            reading.with_rationale(&turn.disguise.swap(&rationale))
        }));
    }
    let why = match ending {
        AgentEnding::MaxSteps => format!("All {} steps were used", turn.arm().step_limit()),
        AgentEnding::Limit => "The trial's budget was used up".to_owned(),
        AgentEnding::ContextFull => "The context was full".to_owned(),
        AgentEnding::CallAsText => {
            "The reply held a tool call as text, which is not run. It ended the round".to_owned()
        }
        _ => return Ok(Offer::Text(turn.disguise.swap(&reply.text).into_bytes())),
    };
    Ok(Offer::Read(Reading::without_patch(format!("{why} before a patch was submitted."))))
}

fn tools_of(turn: &Turn) -> Vec<ToolSpec> {
    agent::specs(&turn.arm().tools.unwrap_or_default(), turn.context.settings().prompt.patch_format)
}

/// The patch that was handed in, and its rationale.
fn submission(trajectory: &Trajectory, tools: &[ToolSpec]) -> Option<(String, String)> {
    let step = trajectory.tool_steps().find(|step| step.outcome == ToolOutcome::Submitted)?;
    let Ok(Action::Submit { patch, rationale }) = Action::of(&step.call, tools) else { return None };
    Some((patch, rationale.unwrap_or_default()))
}

impl Steps<'_> {
    /// `None` while the round goes on.
    fn ending(&self) -> Option<AgentEnding> {
        let last = self.trajectory.replies().next_back()?;
        if self.trajectory.tool_steps().any(|step| step.outcome == ToolOutcome::Submitted) {
            return Some(AgentEnding::Finished);
        }
        if last.calls.is_empty() {
            let is_misread = agent::is_call_as_text(&last.text, &self.tools);
            return Some(if is_misread { AgentEnding::CallAsText } else { AgentEnding::Finished });
        }
        (self.trajectory.next_call().is_none() && self.steps_left() == 0).then_some(AgentEnding::MaxSteps)
    }

    fn steps_left(&self) -> usize {
        (self.turn.arm().step_limit() as usize).saturating_sub(self.trajectory.replies().count())
    }

    fn describe_next(&self) -> String {
        match self.trajectory.next_call() {
            Some((_, call)) => format!("Next: {} {}", call.name, call.arguments),
            None => "Next: a call of the model, with these results.".to_owned(),
        }
    }

    fn take_next(&mut self) -> Result<(), Refused> {
        let Some((place, call)) = self.trajectory.next_call() else {
            return self.call(self.turn.sent(self.turn.key)?);
        };
        self.turn.work.set_stage(Stage::Running { what: clip(&call.name, 40).into_owned() });
        let began = Instant::now();
        let (outcome, mut result) = self.answer(place, call)?;
        if self.steps_left() == 1 && outcome != ToolOutcome::Submitted {
            result += "\n\nYour next reply is your last. Submit a patch in it.";
        }
        let step = ToolStep { call: call.clone(), result, outcome, millis: began.elapsed().as_millis() as u64 };
        Ok(self.turn.save_step(&mut self.trajectory, Step::Tool(step))?)
    }

    fn call(&mut self, opening: Vec<Message>) -> Result<(), Refused> {
        let conversation =
            Conversation { tools: self.tools.clone(), steps: self.trajectory.clone(), ..Conversation::new(opening) };
        // The caller has saved it.
        self.trajectory.0.push(Step::Model(Box::new(self.turn.call(conversation)?)));
        self.turn.work.set_saved_steps(self.trajectory.0.len());
        Ok(())
    }

    /// `place` counts the earlier calls of the same reply.
    fn answer(&self, place: usize, call: &ToolCall) -> Result<(ToolOutcome, String)> {
        let result = match Action::of(call, &self.tools) {
            _ if place >= MOST_CALLS => Err(format!("Make at most {MOST_CALLS} calls in one reply.")),
            Err(why) => Err(why),
            Ok(Action::Read(read)) => read.run(&self.project)?,
            Ok(Action::Grep(grep)) => grep.run(&self.project)?,
            Ok(Action::RunTest { patch, tests }) => match self.read(&patch.unwrap_or_default())?.result {
                Ok(patch) => return self.run_tests(&patch, &tests.unwrap_or_default()),
                Err(refusal) => Err(self.turn.disguise.swap(&refusal.message)),
            },
            Ok(Action::Submit { patch, .. }) => match self.read(&patch)?.result {
                Ok(patch) if patch.is_empty() => Err("The patch changes nothing.".to_owned()),
                Ok(_) => return Ok((ToolOutcome::Submitted, "Submitted.".to_owned())),
                Err(refusal) => Err(self.turn.disguise.swap(&refusal.message)),
            },
        };
        Ok(result.map_or_else(|why| (ToolOutcome::Refused, why), |text| (ToolOutcome::Done, text)))
    }

    fn run_tests(&self, patch: &Patch, names: &[String]) -> Result<(ToolOutcome, String)> {
        let disguise = self.turn.disguise;
        let real_names: Vec<String> = names.iter().map(|name| disguise.swap(name)).collect();
        let (outcome, report) = self.turn.run_tests(patch, &real_names)?;
        Ok((outcome, disguise.swap(&report)))
    }

    fn read(&self, patch: &str) -> Result<Reading> {
        let as_reply = Reply::written(String::new(), Origin::Model);
        self.turn.bug.read_reply(self.turn.context.settings(), self.turn.disguise.swap(patch).as_bytes(), &as_reply)
    }

    fn reply(&self, ending: AgentEnding) -> Reply {
        let trajectory = &self.trajectory;
        let replies: Vec<&Reply> = trajectory.replies().collect();
        let last = replies.last().map_or_else(|| Reply::written(String::new(), Origin::Model), |last| (*last).clone());
        let text = match submission(trajectory, &self.tools) {
            Some((patch, rationale)) if patch.contains("```") => format!("{patch}\n\n{rationale}"),
            Some((patch, rationale)) => format!("```diff\n{}\n```\n\n{rationale}", patch.trim_end_matches('\n')),
            None => last.text.clone(),
        };
        let run = AgentRun {
            ending,
            steps: Some(replies.len() as u32),
            tool_calls: Some(trajectory.tool_steps().count() as u32),
            test_runs: trajectory.test_runs(),
            external: None,
        };
        Reply {
            text,
            items: Vec::new(),
            calls: Vec::new(),
            input_tokens: replies.iter().map(|reply| reply.input_tokens).sum(),
            output_tokens: replies.iter().map(|reply| reply.output_tokens).sum(),
            millis: replies.iter().map(|reply| reply.millis).sum(),
            call: all_calls(&replies),
            agent: Some(run),
            ..last
        }
    }
}

/// The last call, with the counts of all.
fn all_calls(replies: &[&Reply]) -> Option<Call> {
    let calls: Vec<&Call> = replies.iter().filter_map(|reply| reply.call.as_ref()).collect();
    let sum = |count: fn(&Call) -> Option<u64>| calls.iter().filter_map(|call| count(call)).reduce(u64::saturating_add);
    Some(Call {
        cached_tokens: sum(|call| call.cached_tokens),
        cache_write_tokens: sum(|call| call.cache_write_tokens),
        reasoning_tokens: sum(|call| call.reasoning_tokens),
        reported_cost_usd: calls.iter().map(|call| call.reported_cost_usd).sum(),
        failed_tries: calls.iter().map(|call| call.failed_tries).sum(),
        same_prompt: calls.iter().filter_map(|call| call.same_prompt).min(),
        ..(*calls.last()?).clone()
    })
}
