//! Each arm's prompts for one bug. The developer's fix meets the context here, and nowhere else.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};

use crate::config::{Plan, PromptSettings, SolverKind};
use crate::context::{Context, FixPlace, Shared};
use crate::disguise::Disguise;
use crate::guidance::{Evidence, Guidance, History, Passage};
use crate::prompt::{self, Disclosure, Ingredients, Prompt};
use crate::record::{ContextRecord, FaultLocation, MethodKey, Receipt};
use crate::store::{Folder, paths};
use crate::subject::{Checkout, Oracle};

pub struct Prompter {
    settings: PromptSettings,
    /// The failure summary of the buggy version.
    baseline: String,
    /// Or why the arm cannot run on this bug.
    arms: BTreeMap<String, Result<Arm, String>>,
    /// The existing methods that the developer changed.
    pub(super) changed: BTreeSet<MethodKey>,
    ochiai_rank: Option<u32>,
}

struct Arm {
    solver: SolverKind,
    /// It changes nothing unless the arm is disguised.
    disguise: Arc<Disguise>,
    first: Prompt,
    guidance: Vec<Guidance>,
    /// The methods that the first prompt shows whole.
    shown: BTreeSet<MethodKey>,
}

impl Prompter {
    /// Also puts the context on record in the folder.
    pub fn new(
        plan: &Plan,
        folder: &Folder,
        checkout: &Checkout,
        oracle: &Oracle,
        context: &Context,
        failure_summary: &str,
    ) -> Result<Self> {
        let settings = &plan.settings;
        let fix = oracle.fix.as_ref().map(|fix| context.locate(fix));
        let disclosed = fix.as_ref().filter(|_| settings.fault_location != FaultLocation::None);
        let first_summary = context.varied_summary.as_deref().unwrap_or(failure_summary);
        let writer = Writer { plan, checkout, context, failure_summary: first_summary, disclosed };

        let shared = writer.shared(settings.prompt.context_tokens);
        let mut arms = BTreeMap::new();
        for name in &settings.arms {
            let own = settings.arm.get(name).and_then(|own| own.context_tokens).map(|tokens| writer.shared(tokens));
            let mut arm = writer.arm(name, own.as_ref().unwrap_or(&shared))?;
            arm.iter_mut().for_each(|arm| arm.first.note_fix_comments(&oracle.fix_comments));
            arms.insert(name.clone(), arm);
        }

        write_record(folder, checkout, &context.record(&shared))?;

        let changed: BTreeSet<MethodKey> = fix.iter().flat_map(FixPlace::methods).collect();
        let ochiai_rank = context.ochiai_rank(&changed).map(|(listed, _)| listed);
        Ok(Self { settings: settings.prompt.clone(), baseline: failure_summary.to_owned(), arms, changed, ochiai_rank })
    }

    /// Why the arm cannot run on this bug, if it cannot.
    pub fn unavailable(&self, arm: &str) -> Option<String> {
        self.arms.get(arm)?.as_ref().err().cloned()
    }

    pub fn first(&self, arm: &str) -> Result<Prompt> {
        let arm = self.arm(arm)?;
        Ok(arm.first.rewritten(|text| arm.disguise.swap(text)))
    }

    pub fn disguise(&self, arm: &str) -> Result<&Arc<Disguise>> {
        Ok(&self.arm(arm)?.disguise)
    }

    /// Gives the disguise to the arms that `is_disguised`.
    pub fn with_disguise(mut self, disguise: Disguise, is_disguised: impl Fn(&str) -> bool) -> Self {
        let disguise = Arc::new(disguise);
        let disguised = self.arms.iter_mut().filter(|(name, _)| is_disguised(name));
        disguised.flat_map(|(_, arm)| arm).for_each(|arm| arm.disguise = Arc::clone(&disguise));
        self
    }

    /// The message that answers the last of `history`. Only their failure summaries shape it.
    pub fn follow_up(&self, arm: &str, history: &[Receipt]) -> Result<Prompt> {
        let summaries: Vec<&str> = history.iter().map(|receipt| receipt.failure_summary.as_str()).collect();
        let (last, earlier) = summaries.split_last().context("there is no round to follow")?;
        let history = History { baseline: &self.baseline, earlier, last };
        let arm = self.arm(arm)?;
        let guidance = prompt::follow_up_guidance(&arm.guidance, &history, self.settings.guidance_tokens);
        let follow_up = prompt::follow_up(arm.solver, self.settings.patch_format, last, &guidance);
        Ok(follow_up.rewritten(|text| arm.disguise.swap(text)))
    }

    /// A receipt's `fix_in_prompt` and `fix_ochiai_rank`.
    pub fn audit(&self, arm: &str) -> (Option<bool>, Option<u32>) {
        let shown = self.changed_shown(arm).filter(|_| !self.changed.is_empty());
        (shown.map(|shown| shown == self.changed.len()), self.ochiai_rank)
    }

    /// How many of the changed methods the arm's first prompt shows whole.
    pub(super) fn changed_shown(&self, arm: &str) -> Option<usize> {
        Some(self.arm(arm).ok()?.shown.intersection(&self.changed).count())
    }

    fn arm(&self, name: &str) -> Result<&Arm> {
        let arm = self.arms.get(name).with_context(|| format!("the experiment has no arm {name}"))?;
        arm.as_ref().map_err(|why| anyhow!("arm {name} is unavailable for this bug: {why}"))
    }
}

/// Writes `context.json`, and the originals of the files that it names.
fn write_record(folder: &Folder, checkout: &Checkout, record: &ContextRecord) -> Result<()> {
    let of_methods = record.methods.iter().map(|method| &method.path);
    let of_lines = record.spectrum.iter().map(|line| &line.path);
    for file in of_methods.chain(of_lines).collect::<BTreeSet<_>>() {
        let original = paths::original(&checkout.bug, file);
        if !folder.path(&original).exists() {
            folder.write(&original, &checkout.original(file)?)?;
        }
    }
    folder.write_json(&paths::context(&checkout.bug), record)
}

/// Writes the arms' first prompts.
struct Writer<'a> {
    plan: &'a Plan,
    checkout: &'a Checkout,
    context: &'a Context,
    failure_summary: &'a str,
    /// `None` at `fault_location = "none"`, so that nothing here can know the fix.
    disclosed: Option<&'a FixPlace>,
}

impl Writer<'_> {
    fn shared(&self, tokens: usize) -> Shared {
        self.context.shared(tokens, self.disclosed.map(|fix| (fix, self.plan.settings.fault_location)))
    }

    /// The inner error is why the arm cannot run on this bug.
    fn arm(&self, name: &str, shared: &Shared) -> Result<Result<Arm, String>> {
        let settings = &self.plan.settings;
        let level = settings.fault_location;
        if level != FaultLocation::None && self.disclosed.is_none() {
            return Ok(Err(format!("fault_location = \"{level}\" needs the developer's fix, and none is known")));
        }

        let template = self.plan.templates.get(name).with_context(|| format!("arm {name} has no template"))?;
        let guidance = prompt::guidance(settings, name, template);
        let no_coverage = |why: String| format!("it needs coverage, but {why}");
        let evidence = Evidence {
            triggers: &self.checkout.facts.triggers,
            failure_summary: self.failure_summary,
            code_context: &shared.text,
            ranking: &|tokens| self.context.ochiai(shared, tokens).map_err(no_coverage),
            runtime_values: &|tokens| self.context.runtime_values(shared, tokens).map_err(no_coverage),
        };
        let passages = match prompt::first_guidance(&guidance, &evidence, settings.prompt.guidance_tokens) {
            Ok(passages) => passages,
            Err(why) => return Ok(Err(why)),
        };

        let ingredients = Ingredients {
            bug: &self.checkout.bug,
            evidence: &evidence,
            fault_location: self.disclosed.map(|fix| Disclosure(fix.describe(level))),
            traced: self.context.is_traced(),
            guidance: &passages,
        };
        let first = prompt::first(template, &settings.prompt_of(name), &ingredients)
            .with_context(|| format!("the template of arm {name}"))?;
        let shown = shown_methods(&first, shared, &passages);
        Ok(Ok(Arm { solver: settings.solver_of(name), disguise: Arc::default(), first, guidance, shown }))
    }
}

/// The whole methods in those sections that the template has put in the prompt.
fn shown_methods(first: &Prompt, shared: &Shared, passages: &[(Guidance, Passage)]) -> BTreeSet<MethodKey> {
    let of_guidance = passages.iter().map(|(kind, passage)| (kind.as_str(), &passage.methods));
    let by_section = of_guidance.chain([(prompt::CODE_CONTEXT, &shared.whole)]);
    let is_shown = |name: &str| first.sections.iter().any(|section| section.name == name);
    by_section.filter(|(name, _)| is_shown(name)).flat_map(|(_, methods)| methods.clone()).collect()
}
