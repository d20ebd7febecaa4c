//! How well a bug's first prompts cover its fix, without the cost of the controls. `benches/context.rs` adds these up.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::prompter::Prompter;
use crate::config::{self, Plan};
use crate::context::{Context, Coverage};
use crate::failure::{self, Failure, TestFailure};
use crate::jvm::{End, Target};
use crate::patch::Patch;
use crate::record::{BugId, FORMAT};
use crate::store::{self, Folder};
use crate::subject::{Checkout, Subject};
use crate::workspace::Workspace;
use crate::{prompt, text};

#[derive(Serialize)]
pub struct Survey {
    bug_id: BugId,
    /// The existing methods that the developer changed, and how many of them a trigger runs.
    changed: Vec<String>,
    executed: usize,
    /// The best rank of one of them: as listed, and if every tie went against it.
    ochiai_rank: Option<(u32, u32)>,
    arms: BTreeMap<String, ArmSurvey>,
}

#[derive(Serialize)]
struct ArmSurvey {
    unavailable: Option<String>,
    changed_shown: Option<usize>,
    tokens: usize,
    prompt: String,
}

impl ArmSurvey {
    fn new(prompter: &Prompter, arm: &str) -> Self {
        let prompt = prompter.first(arm).map(|prompt| prompt.text).unwrap_or_default();
        Self {
            unavailable: prompter.unavailable(arm),
            changed_shown: prompter.changed_shown(arm),
            tokens: text::estimate_tokens(&prompt),
            prompt,
        }
    }
}

/// With `only_build`, it checks the bug out, runs its triggers and gives no survey.
pub fn survey(dir: &Path, bug: &str, only_build: bool) -> Result<Option<Survey>> {
    let folder = Folder::open(dir)?;
    let settings = config::load(dir)?;
    let bug = config::find_bug(bug, &Subject::catalog(&settings, dir)?)?;
    let templates = prompt::templates(&settings, dir)?;
    let plan = Plan { format: FORMAT, templates, bugs: vec![bug.clone()], settings };

    let (checkout, oracle) = Checkout::open(&Subject::open(&plan.settings, dir)?, &bug, &mut || ())?;
    let checkout = Arc::new(checkout);
    let mut workspace = Workspace::new(Arc::clone(&checkout))?;

    let timeout = Duration::from_secs_f64(plan.settings.validation.min_timeout);
    let (failures, summary) = run_triggers(&mut workspace, timeout)?;
    if only_build {
        return Ok(None);
    }

    let coverage = if plan.settings.arms == ["vanilla"] { Coverage::Triggers } else { Coverage::AllTests };
    let context = Context::gather(&mut workspace, &plan.settings.prompt, coverage, &failures, timeout)?;
    let prompter = Prompter::new(&plan, &folder, &checkout, &oracle, &context, &summary)?;
    let arms = plan.settings.arms.iter().map(|arm| (arm.clone(), ArmSurvey::new(&prompter, arm))).collect();
    Ok(Some(Survey {
        bug_id: bug,
        changed: prompter.changed.iter().filter_map(|key| context.label(key)).collect(),
        executed: context.executed().filter(|key| prompter.changed.contains(key)).count(),
        ochiai_rank: context.ochiai_rank(&prompter.changed),
        arms,
    }))
}

/// The triggers' failures on the buggy version, and their summary.
fn run_triggers(workspace: &mut Workspace, timeout: Duration) -> Result<(Vec<TestFailure>, String)> {
    let checkout = Arc::clone(&workspace.checkout);
    let path = checkout.results_dir().join("survey.json");
    if let Ok(Some(known)) = store::read_json(&path) {
        return Ok(known);
    }

    let triggers = &checkout.facts.triggers;
    let mut run = workspace.lend_jvm()?.test(&Target::group(triggers), &[], timeout, &mut |_| ())?;
    run.failures.iter_mut().for_each(|failure| failure.trace = workspace.relative(&failure.trace));
    let failure = match run.end {
        End::Finished => Failure::Triggers { failures: run.failures.clone(), total: triggers.len() },
        End::TimedOut => Failure::Timeout { regression: false, test: run.started.pop() },
        End::Exited => Failure::Exit { regression: false, test: run.started.pop() },
    };
    let summary = failure::summarize(&failure, &|frame| checkout.source_at(frame, &Patch::default()));

    let result = (run.failures, summary);
    store::replace(&path, &serde_json::to_vec(&result)?)?;
    Ok(result)
}
