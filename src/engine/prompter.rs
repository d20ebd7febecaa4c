//! Each arm's prompts for one bug. The developer's fix meets the context here, and nowhere else.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context as _, Result, anyhow};

use crate::config::{Guidance, Plan, PromptSettings};
use crate::context::{Context, FixPlace, MethodKey, Shared};
use crate::prompt::progress::{progress, symptoms};
use crate::prompt::{self, Disclosure, Ingredients, Prompt, advice::advice};
use crate::record::{FaultLocation, Receipt};
use crate::store::{Folder, paths};
use crate::subject::{Checkout, Oracle};
use crate::text::estimate_tokens;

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
        let writer = Writer { plan, checkout, context, failure_summary, disclosed };
        let shared = writer.shared(settings.prompt.context_tokens);
        let mut arms = BTreeMap::new();
        for name in &settings.arms {
            let own = settings.arm.get(name).and_then(|own| own.context_tokens).map(|tokens| writer.shared(tokens));
            arms.insert(name.clone(), writer.arm(name, own.as_ref().unwrap_or(&shared))?);
        }

        let record = context.record(&shared);
        let files =
            record.methods.iter().map(|method| &method.path).chain(record.spectrum.iter().map(|line| &line.path));
        for file in files.collect::<BTreeSet<_>>() {
            let original = paths::original(&checkout.bug, file);
            if !folder.path(&original).exists() {
                folder.write(&original, &checkout.original(file)?)?;
            }
        }
        folder.write_json(&paths::context(&checkout.bug), &record)?;

        let changed: BTreeSet<MethodKey> = fix.iter().flat_map(FixPlace::methods).collect();
        let ochiai_rank = context.ochiai_rank(&changed).map(|(listed, _)| listed);
        Ok(Self { settings: settings.prompt.clone(), baseline: failure_summary.to_owned(), arms, changed, ochiai_rank })
    }

    /// Why the arm cannot run on this bug, if it cannot.
    pub fn unavailable(&self, arm: &str) -> Option<String> {
        self.arms.get(arm)?.as_ref().err().cloned()
    }

    pub fn first(&self, arm: &str) -> Result<Prompt> {
        Ok(self.arm(arm)?.first.clone())
    }

    /// The message that answers the last of `history`. Only their failure summaries shape it.
    pub fn follow_up(&self, arm: &str, history: &[Receipt]) -> Result<Prompt> {
        let summaries: Vec<&str> = history.iter().map(|receipt| receipt.failure_summary.as_str()).collect();
        let (last, earlier) = summaries.split_last().context("there is no round to follow")?;
        let mut room = self.settings.guidance_tokens;
        let mut guidance = Vec::new();
        for part in [Guidance::Progress, Guidance::Advice] {
            if self.arm(arm)?.guidance.contains(&part) {
                let text = match part {
                    Guidance::Progress => progress(&self.baseline, &summaries),
                    _ => new_advice(last, earlier.iter().copied().chain([self.baseline.as_str()])),
                };
                guidance.push((part, take_lines(&text, &mut room)));
            }
        }
        Ok(prompt::follow_up(self.settings.patch_format, last, &guidance))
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

    fn arm(&self, name: &str, shared: &Shared) -> Result<Result<Arm, String>> {
        let settings = &self.plan.settings;
        let level = settings.fault_location;
        if level != FaultLocation::None && self.disclosed.is_none() {
            return Ok(Err(format!("fault_location = \"{level}\" needs the developer's fix, and none is known")));
        }
        let template = self.plan.templates.get(name).with_context(|| format!("arm {name} has no template"))?;
        let guidance = prompt::guidance(settings, name, template);
        let (texts, added) = match self.guidance(&guidance, shared) {
            Ok(made) => made,
            Err(why) => return Ok(Err(why)),
        };
        let ingredients = Ingredients {
            bug: &self.checkout.bug,
            triggers: &self.checkout.facts.triggers,
            failure_summary: self.failure_summary,
            fault_location: self.disclosed.map(|fix| Disclosure(fix.describe(level))),
            code_context: &shared.text,
            traced: self.context.is_traced(),
            guidance: &texts,
        };
        let first = prompt::first(template, &settings.prompt, &ingredients)
            .with_context(|| format!("the template of arm {name}"))?;
        let is_shown = |name: &str| first.sections.iter().any(|section| section.name == name);
        let parts = [("code_context", &shared.whole), (Guidance::Ochiai.as_str(), &added)];
        let shown =
            parts.into_iter().filter(|(name, _)| is_shown(name)).flat_map(|(_, methods)| methods.clone()).collect();
        Ok(Ok(Arm { first, guidance, shown }))
    }

    /// The first round's guidance, and the methods that it adds; or why it cannot be had.
    fn guidance(&self, parts: &[Guidance], shared: &Shared) -> Result<(Texts, BTreeSet<MethodKey>), String> {
        let no_coverage = |why| format!("it needs coverage, but {why}");
        let mut room = self.plan.settings.prompt.guidance_tokens;
        let advice =
            if parts.contains(&Guidance::Advice) { advice(&symptoms(self.failure_summary)) } else { String::new() };
        let advice = take_lines(&advice, &mut room);
        // The two large parts share what is left, and the second gets what the first did not use.
        let mut sharers =
            parts.iter().filter(|part| matches!(part, Guidance::Ochiai | Guidance::RuntimeValues)).count();
        let (mut texts, mut added) = (Vec::new(), BTreeSet::new());
        for &part in parts {
            let share = (room / sharers.max(1)).saturating_sub(1);
            let text = match part {
                Guidance::Progress => continue,
                Guidance::Advice => {
                    texts.push((part, advice.clone()));
                    continue;
                }
                Guidance::RuntimeValues => self.context.runtime_values(shared, share).map_err(no_coverage)?,
                Guidance::Ochiai => {
                    let (text, methods) = self.context.ochiai(shared, share).map_err(no_coverage)?;
                    added = methods;
                    text
                }
            };
            room = room.saturating_sub(estimate_tokens(&text) + 1);
            sharers -= 1;
            texts.push((part, text));
        }
        if !texts.is_empty() && texts.iter().all(|(_, text)| text.is_empty()) {
            return Err("its guidance is empty: nothing was found to say, or guidance_tokens is too small".into());
        }
        Ok((texts, added))
    }
}

type Texts = Vec<(Guidance, String)>;

/// The advice for `summary` that none of the earlier ones has had.
fn new_advice<'a>(summary: &str, earlier: impl Iterator<Item = &'a str>) -> String {
    let given: Vec<String> = earlier.map(|summary| advice(&symptoms(summary))).collect();
    let text = advice(&symptoms(summary));
    text.lines().filter(|line| !given.iter().any(|given| given.contains(line))).collect::<Vec<_>>().join("\n")
}

/// As many whole lines as fit in `room` tokens, which shrinks by them.
fn take_lines(text: &str, room: &mut usize) -> String {
    let fits = |line: &&str| room.checked_sub(estimate_tokens(line) + 1).map(|left| *room = left).is_some();
    text.lines().take_while(fits).collect::<Vec<_>>().join("\n")
}
