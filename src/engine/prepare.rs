//! Preparing a bug: its checkout, its controls, and what its prompts are made of.

use std::sync::{Arc, LazyLock};

use anyhow::{Result, anyhow};

use super::context::EngineContext;
use super::disguising::disguise_of;
use super::heartbeat::Work;
use super::notice::Notice;
use super::prompter::Prompter;
use super::publish;
use super::role::Role;
use crate::config::{Edition, PatchFormat, Settings, ValidationSettings};
use crate::context::{Context, Coverage, ExcusedCoverage};
use crate::ladder::{ControlObservers, Controls, Freshness, Judge};
use crate::patch::{self, Options, Patch, Reading};
use crate::record::{BugId, BugRecord, EventKind, Message, Origin, Receipt, Reply, Runner, Stage};
use crate::review::{self, Edit};
use crate::store::Folder;
use crate::subject::{Checkout, OnWait, Oracle};
use crate::text;
use crate::workspace::{Lease, Workspace};

const OTHER_RUN: &str = "another run, which is preparing the same bug in the cache";

/// All that is known of a bug once its controls have run. It never changes.
pub struct PreparedBug {
    pub record: BugRecord,
    pub checkout: Arc<Checkout>,
    pub judge: Judge,
    /// A hash of all that an outcome depends on besides the patch.
    pub fingerprint: String,
    pub excused_coverage: ExcusedCoverage,
    oracle: Oracle,
}

pub enum Preparation {
    Ready(Box<PreparedBug>),
    /// With the reason.
    Unreproducible(String),
}

impl PreparedBug {
    pub fn prepare(context: &EngineContext, bug: &BugId, lease: &mut Lease, work: &Work) -> Result<Preparation> {
        (context.tell)(Notice::Preparing(bug));
        if context.role.is_visible() {
            context.record_start(bug, None)?;
        }
        let on_wait = &mut || {
            (context.tell)(Notice::Waiting { bug, reason: OTHER_RUN });
            work.wait_for(OTHER_RUN);
        };

        work.set_stage(Stage::Checkout);
        let (checkout, oracle) = match Checkout::open(&context.experiment.subject, bug, on_wait) {
            Ok((checkout, oracle)) => (Arc::new(checkout), oracle),
            Err(error) => {
                let record = publish::without_checkout(context, bug, error)?;
                return Ok(Preparation::Unreproducible(record.unreproducible.unwrap_or_default()));
            }
        };

        let workspace = lease.workspace(&checkout)?;
        let freshness = if let Role::Controls(freshness) = context.role { freshness } else { Freshness::Cached };
        let controls = run_controls(context, workspace, &oracle, freshness, work, on_wait)?;
        let validation = &context.settings().validation;
        let judge = controls.expectations.map(|found| Judge::new(found, &checkout.facts.triggers, validation));
        let record = publish::bug(context, &checkout, &oracle, &controls.runs, judge.as_ref())?;
        let judge = match judge {
            Ok(judge) => judge,
            Err(reason) => return Ok(Preparation::Unreproducible(reason)),
        };

        let judges_patches = context.role.serves_requests() || matches!(context.role, Role::Submit(_));
        let excused = if judges_patches { &record.environment_failures[..] } else { &[] };
        let excused_coverage = ExcusedCoverage::measure(workspace, excused, judge.timeouts.trigger)?;
        if judges_patches && record.runner == Runner::Warm {
            workspace.warm_up();
        } else {
            workspace.close_warm_jvm();
        }

        let fingerprint = fingerprint(&checkout, &record, validation);
        Ok(Preparation::Ready(Box::new(Self { record, checkout, judge, fingerprint, excused_coverage, oracle })))
    }

    pub fn id(&self) -> &BugId {
        &self.record.bug_id
    }

    /// The developer's, for the search for counterexamples alone.
    pub fn fix(&self) -> Option<&Patch> {
        self.oracle.fix.as_ref()
    }

    pub fn stored_patch(&self, folder: &Folder, receipt: &Receipt) -> Result<Patch> {
        let path = receipt.patch_file.as_ref().ok_or_else(|| anyhow!("{} names no patch", receipt.key()))?;
        let diff = folder.read(path)?.ok_or_else(|| anyhow!("{path} is missing"))?;
        Patch::from_canonical(&diff, |file| self.checkout.original(file).ok())
    }

    /// Looks for a patch in `bytes`, which are of `reply`.
    pub fn read_reply(&self, settings: &Settings, bytes: &[u8], reply: &Reply) -> Result<Reading> {
        let answers_prompt = matches!(reply.origin, Origin::Model | Origin::Scripted | Origin::Replay);
        let options = Options {
            truncated: reply.truncated,
            methods: settings.prompt.patch_format == PatchFormat::Method || reply.origin == Origin::Imported,
            hides_comments: answers_prompt && !settings.prompt.comments,
            quotes_file: settings.prompt.edition() > Edition::First,
        };
        patch::apply(&self.checkout.tree, bytes, options)
    }

    /// What a patch has of the developer's fix, though neither the project nor its `conversation` showed that.
    pub fn recalled(&self, patch: &Patch, conversation: &[Message]) -> Vec<String> {
        let Some(fix) = self.oracle.fix.as_ref().filter(|_| !conversation.is_empty()) else { return Vec::new() };
        let mut marks = review::recalled(&Edit::all_of(patch), &Edit::all_of(fix), conversation);
        let sources = if marks.is_empty() { Vec::new() } else { self.checkout.java_sources() };
        for bytes in sources.iter().filter_map(|path| self.checkout.original(path).ok()) {
            let source = text::decode(&bytes);
            marks.retain(|mark| !source.contains(mark));
        }
        marks
    }

    /// Gathers what the prompts are made of.
    pub fn prompter(&self, context: &EngineContext, lease: &mut Lease, work: &Work) -> Result<Prompter> {
        work.set_stage(Stage::Context);
        let plan = &context.experiment.plan;
        let buggy = &self.judge.expectations;
        let workspace = lease.workspace(&self.checkout)?;
        let gathered = Context::gather(
            workspace,
            &plan.settings.prompt,
            Coverage::AllTests,
            &buggy.trigger_failures,
            self.judge.timeouts.trigger,
        )?;
        let mut prompter =
            Prompter::new(plan, context.folder(), &self.checkout, &self.oracle, &gathered, &buggy.failure_summary)?;
        let settings = &plan.settings;
        if settings.arms.iter().any(|arm| settings.is_disguised(arm)) {
            let disguise = disguise_of(context.folder(), workspace, settings.prompt.disguise_seed.unwrap_or(1))?;
            prompter = prompter.with_disguise(disguise, |arm| settings.is_disguised(arm));
        }
        context.events.append(EventKind::Prepared { bug_id: self.id().clone() })?;
        Ok(prompter)
    }
}

/// Those that run beside the fix's show as an activity of their own.
fn run_controls(
    context: &EngineContext,
    workspace: &mut Workspace,
    oracle: &Oracle,
    freshness: Freshness,
    work: &Work,
    on_wait: OnWait,
) -> Result<Controls> {
    let bug = workspace.checkout.bug.clone();
    let beside = LazyLock::new(|| context.activities.begin(&bug, None, Stage::Checkout));
    let observers = ControlObservers { first: &|event| work.follow(event), second: &|event| beside.follow(event) };
    Controls::run(workspace, oracle, freshness, &observers, on_wait)
}

/// The checkout's identity has the sources, tests, resources, classpath, triggers, JDK, heap and `wrap`.
fn fingerprint(checkout: &Checkout, record: &BugRecord, settings: &ValidationSettings) -> String {
    let ValidationSettings { full, timeout_factor, min_timeout, .. } = settings;
    let BugRecord { runner, environment_failures, .. } = record;
    text::sha256(format!(
        "{} {runner} {full} {timeout_factor} {min_timeout} {environment_failures:?}",
        checkout.identity
    ))
}
