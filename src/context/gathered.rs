//! Gathers all that is known of a bug without its fix, and answers what the prompts ask of it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::cache::measured;
use super::candidates::Found;
use super::cover::cover;
use super::fix::FixPlace;
use super::score::{self, Candidate};
use super::shared::{self, Material, Shared};
use super::sources::Sources;
use super::spectrum::{self, Spectrum};
use super::tracer::{Traced, Tracer};
use super::triggers::{TESTS_SHOWN, Trigger};
use super::values;
use crate::config::{Edition, PromptSettings};
use crate::failure::{self, TestFailure};
use crate::guidance::Passage;
use crate::patch::Patch;
use crate::record::{ContextRecord, FaultLocation, MethodChoice, MethodKey, TestId};
use crate::text::BYTES_PER_TOKEN;
use crate::workspace::Workspace;

/// So many of the methods that were left are kept on record.
const LEFT_ON_RECORD: usize = 100;

/// Which tests run under coverage.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    /// Enough for the shared context.
    Triggers,
    /// For the spectrum too.
    AllTests,
}

/// All that is known of a bug without its fix. The errors say why a part could not be had.
pub struct Context {
    /// The summary that describes first the triggers that fail most differently, where there are enough to choose from.
    pub varied_summary: Option<String>,
    edition: Edition,
    sources: Sources,
    source_level: Option<String>,
    triggers: Vec<Trigger>,
    candidates: Vec<Candidate>,
    traces: Result<Vec<Traced>, String>,
    spectrum: Result<Spectrum, String>,
}

impl Context {
    /// Runs the tests under coverage, unless the cache has that. `failures` are the triggers' on the buggy version.
    pub fn gather(
        workspace: &mut Workspace,
        settings: &PromptSettings,
        coverage: Coverage,
        failures: &[TestFailure],
        trigger_timeout: Duration,
    ) -> Result<Self> {
        let checkout = Arc::clone(&workspace.checkout);
        let facts = &checkout.facts;
        let project = &facts.project;
        let sources =
            Sources::new(checkout.pristine.source(), &project.main_dirs, &project.test_dirs, settings.comments);
        // In the order in which a failure summary names them.
        let ids: Vec<TestId> = facts.triggers.iter().cloned().collect::<BTreeSet<_>>().into_iter().collect();
        let edition = settings.edition();
        // A summary may lack the room for as many tests as the context shows.
        let is_varied = edition > Edition::First && ids.len() >= TESTS_SHOWN && !failures.is_empty();
        let varied = is_varied.then(|| failure::most_varied_first(&ids, failures));
        let source_at = |frame: &_| checkout.source_at(frame, &Patch::default());
        let varied_summary = varied.as_ref().map(|varied| failure::summarize_varied(failures, varied, &source_at));
        let ids = varied.filter(|varied| varied.len() > TESTS_SHOWN).unwrap_or(ids);
        let triggers: Vec<Trigger> = ids.iter().map(|id| Trigger::new(id, failures, &sources)).collect();

        let mut tracer = Tracer::new(workspace, trigger_timeout);
        let traces = measured(&mut tracer, "traces", &ids, |tracer| tracer.trace_triggers(&ids, failures))?;
        let found = Found::new(&triggers, traces.as_deref().unwrap_or_default(), &sources);
        let candidates = score::rank(found, &triggers, edition);

        let spectrum = match &traces {
            Err(why) => Err(why.clone()),
            Ok(_) if coverage == Coverage::Triggers => Err("the passing tests were not run".to_owned()),
            Ok(traces) => {
                let failing = spectrum::failing_counts(traces);
                let lines: Vec<String> = failing.keys().map(|(file, line)| format!("{file}:{line}")).collect();
                tracer.renew_if_spoiled();
                let passing = measured(&mut tracer, "spectrum", &(&ids, &lines), |tracer| cover(tracer, &lines))?;
                passing.map(|passing| Spectrum::new(&failing, passing, ids.len(), &candidates, &sources))
            }
        };

        let layout = &project.layout;
        let source_level = layout.main_option("-source").or_else(|| layout.main_option("--release")).map(String::from);
        Ok(Self { varied_summary, edition, sources, source_level, triggers, candidates, traces, spectrum })
    }

    pub fn is_traced(&self) -> bool {
        self.traces.is_ok()
    }

    pub fn locate(&self, fix: &Patch) -> FixPlace {
        FixPlace::new(fix, &self.sources)
    }

    pub fn shared(&self, tokens: usize, disclosed: Option<(&FixPlace, FaultLocation)>) -> Shared {
        let material = Material {
            triggers: &self.triggers,
            candidates: &self.candidates,
            sources: &self.sources,
            source_level: self.source_level.as_deref(),
            edition: self.edition,
        };
        shared::choose(&material, disclosed, tokens * BYTES_PER_TOKEN)
    }

    /// The ranking as guidance, and the methods that it adds to `shared`.
    pub fn ochiai(&self, shared: &Shared, tokens: usize) -> Result<Passage, String> {
        Ok(self.spectrum.as_ref()?.guidance(&shared.whole, tokens * BYTES_PER_TOKEN))
    }

    pub fn runtime_values(&self, shared: &Shared, tokens: usize) -> Result<Passage, String> {
        let mut traces = self.traces.clone()?;
        if self.edition > Edition::First {
            traces.iter_mut().for_each(|traced| values::keep_locals_in_scope(&mut traced.calls, &self.sources));
        }
        let is_shown = |key: &MethodKey| shared.whole.contains(key) || shared.in_part.contains(key);
        let methods: Vec<MethodKey> = self.executed().filter(is_shown).collect();
        Ok(values::guidance(&self.triggers, &traces, &methods, &self.sources, tokens * BYTES_PER_TOKEN).into())
    }

    /// The best Ochiai rank of one of the methods: as listed, and if every tie went against it.
    pub fn ochiai_rank(&self, methods: &BTreeSet<MethodKey>) -> Option<(u32, u32)> {
        self.spectrum.as_ref().ok()?.rank_of(methods)
    }

    pub fn label(&self, key: &MethodKey) -> Option<String> {
        Some(self.sources.at(&key.path)?.methods().find(|located| located.key() == *key)?.method().label())
    }

    /// The methods that some trigger runs, the best first.
    pub fn executed(&self) -> impl Iterator<Item = MethodKey> {
        self.candidates.iter().filter(|candidate| !candidate.lines.is_empty()).map(|candidate| candidate.located.key())
    }

    pub fn record(&self, shared: &Shared) -> ContextRecord {
        let spectrum = self.spectrum.as_ref();
        ContextRecord {
            coverage_error: spectrum.err().cloned(),
            dropped_tests: spectrum.map(|spectrum| spectrum.dropped.clone()).unwrap_or_default(),
            methods: self.choices(shared),
            spectrum: spectrum.map(|spectrum| spectrum.lines.clone()).unwrap_or_default(),
        }
    }

    /// What became of each candidate, and why.
    fn choices(&self, shared: &Shared) -> Vec<MethodChoice> {
        let mut methods = Vec::new();
        let mut left = 0;
        for Candidate { located, score, reasons, lines } in &self.candidates {
            let taken = shared.whole.contains(&located.key());
            left += usize::from(!taken);
            let fate = match (taken, shared.in_part.contains(&located.key())) {
                (true, _) => None,
                (_, true) => Some("too long: only the lines that ran are shown"),
                _ if left > LEFT_ON_RECORD => continue,
                _ if self.is_traced() && lines.is_empty() => Some("left: no trigger runs it"),
                _ => Some("left: no room in context_tokens"),
            };

            let method = located.method();
            methods.push(MethodChoice {
                path: located.file.path.clone(),
                name: method.label(),
                first_line: method.first_line,
                last_line: method.last_line,
                score: *score,
                taken,
                reasons: reasons.iter().cloned().chain(fate.map(String::from)).collect(),
            });
        }
        methods
    }
}
