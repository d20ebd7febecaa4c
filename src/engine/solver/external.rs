//! The solver of an external agent: one run of its program, whose changes to the main sources are the patch.

use std::time::Instant;

use anyhow::{Context, Result, anyhow};

use super::proposal::Offer;
use super::turn::Turn;
use crate::agent::{Agent, Ended, Session, SessionEvents, Verdict};
use crate::engine::calls::Refused;
use crate::patch::{Patch, Reading};
use crate::provider::Usage;
use crate::record::{
    AgentEnding, AgentRun, Call, ExternalRun, Message, Origin, Reply, Stage, Step, ToolCall, ToolOutcome, ToolStep,
    Trajectory, transcript,
};
use crate::store::paths;
use crate::text;

/// A build folder may hold thousands.
const MOST_DROPPED: usize = 50;

pub fn solve(turn: &Turn, opening: &[Message]) -> Result<Reply, Refused> {
    let agent = turn.models.agents.get(&turn.key.arm).context("the arm has no agent")?;
    let show = &mut |progress| turn.show(progress);
    let mut reservation = turn.models.wait_for(turn.models.caller.admit_agent(turn.key, show))?;
    turn.folder().write_json(&paths::prompt(turn.key), &opening)?;
    // A run that was cut short cannot be taken up again, so its steps go.
    turn.folder().write_json(&paths::trajectory(turn.key), &Trajectory::default())?;

    let mut events = Events { turn, trajectory: Trajectory::default() };
    events.show_running();
    let session = Session::prepare(agent, &turn.bug.checkout)?;
    let began = Instant::now();
    let mut ended = session.run(&turn.arm(), &transcript(opening), &mut events)?;
    let millis = began.elapsed().as_millis() as u64;

    let usage = ended.report.usage;
    reservation.owe_for_agent(&usage, ended.report.steps, cost(turn, &usage));
    reservation.settle()?;
    let text = format!("{}{}", ended.finished.stdout, ended.finished.stderr);
    turn.save_step(&mut events.trajectory, Step::Output { text })?;
    if let Some(error) = ended.harness_error.take() {
        return Err(error.context("a test run of the agent could not be made").into());
    }

    let run = run_of(agent, &ended, ending(turn, &ended)?, events.trajectory.test_runs());
    turn.folder().write(&paths::patch(turn.key), &ended.edits.patch.diff())?;
    Ok(Reply { millis, agent: Some(run), ..reply_of(turn, &ended) })
}

/// The patch was saved before the reply.
pub fn offer(turn: &Turn) -> Result<Offer> {
    let path = paths::patch(turn.key);
    let diff = turn.folder().read(&path)?.with_context(|| format!("{path} is missing"))?;
    let patch = Patch::from_canonical(&diff, |file| turn.bug.checkout.original(file).ok())?;
    Ok(Offer::Read(Reading { result: Ok(patch), rationale: String::new() }))
}

/// By the agent's own word, or else by the prices of the arm's model.
pub fn cost(turn: &Turn, usage: &Usage) -> Option<f64> {
    turn.arm().model.map_or(usage.dollars, |model| model.dollars(usage))
}

/// An agent that fails with nothing to show has not tried a repair. That is an error, and uses no round.
fn ending(turn: &Turn, ended: &Ended) -> Result<AgentEnding> {
    let (ending, failure) = match (ended.finished.code, &ended.report.verdict) {
        (None, _) => {
            let seconds = turn.arm().time_limit().as_secs_f64();
            (AgentEnding::Timeout, format!("did not end within its `agent_timeout` of {seconds} s"))
        }
        (_, Verdict::ReachedLimit) => return Ok(AgentEnding::Limit),
        (Some(0), Verdict::Unsaid) => return Ok(AgentEnding::Finished),
        (Some(code), Verdict::Unsaid) => (AgentEnding::Crashed, format!("crashed with exit code {code}")),
        (_, Verdict::Failed(why)) => (AgentEnding::Crashed, format!("failed ({why})")),
    };
    if !ended.edits.patch.is_empty() {
        return Ok(ending);
    }
    let said = ended.finished.last_words();
    Err(anyhow!("the agent {failure}, and changed no source. {}", text::clip(&said, 700)))
}

fn run_of(agent: &Agent, ended: &Ended, ending: AgentEnding, test_runs: u32) -> AgentRun {
    let dropped = &ended.edits.dropped;
    let more = (dropped.len() > MOST_DROPPED).then(|| format!("and {} more", dropped.len() - MOST_DROPPED));
    let external = ExternalRun {
        sandboxed: agent.is_sandboxed(),
        network: agent.network,
        exit_code: ended.finished.code,
        dropped_files: dropped.iter().take(MOST_DROPPED).cloned().chain(more).collect(),
    };
    AgentRun {
        ending,
        steps: ended.report.steps,
        tool_calls: ended.report.tool_calls,
        test_runs,
        external: Some(external),
    }
}

/// Its text is what later rounds are told of this one.
fn reply_of(turn: &Turn, ended: &Ended) -> Reply {
    let usage = ended.report.usage;
    let call = Call {
        provider: "agent".into(),
        cached_tokens: usage.cached,
        cache_write_tokens: usage.cache_writes,
        reported_cost_usd: usage.dollars,
        ..Call::default()
    };
    Reply {
        model: turn.arm().model.and_then(|model| model.name),
        input_tokens: usage.input,
        output_tokens: usage.output,
        call: Some(call),
        ..Reply::written(format!("```diff\n{}```\n", text::decode(&ended.edits.patch.diff())), Origin::Model)
    }
}

struct Events<'a> {
    turn: &'a Turn<'a>,
    trajectory: Trajectory,
}

impl Events<'_> {
    fn show_running(&self) {
        self.turn.work.set_stage(Stage::Running { what: "the agent".into() });
    }
}

impl SessionEvents for Events<'_> {
    fn printed(&mut self, line: &str) {
        self.turn.work.show_output(&text::clip(line, 300));
    }

    fn run_tests(&mut self, patch: &Patch, tests: &[String]) -> Result<(ToolOutcome, String)> {
        let began = Instant::now();
        let (outcome, result) = self.turn.run_tests(patch, tests)?;
        let call = ToolCall {
            id: format!("test{:05}", self.trajectory.0.len() + 1),
            name: "PATCHDECK_TEST".into(),
            arguments: serde_json::json!({"tests": tests, "patch": text::decode(&patch.diff())}).to_string(),
            ..ToolCall::default()
        };
        let step = ToolStep { call, result: result.clone(), outcome, millis: began.elapsed().as_millis() as u64 };
        self.turn.save_step(&mut self.trajectory, Step::Tool(step))?;
        self.show_running();
        Ok((outcome, result))
    }
}
