//! What a prompt shows of a bug: coverage, runtime values and the choice of methods.
//!
//! [`Context::gather`] is not given the developer's fix. That enters only as a [`FixPlace`].

mod cache;
mod candidates;
mod cover;
mod excerpt;
mod excused;
mod fix;
mod score;
mod shared;
mod sources;
mod spectrum;
mod tracer;
mod triggers;
mod values;

pub use excused::ExcusedCoverage;
pub use fix::FixPlace;
pub use shared::Shared;
pub use sources::MethodKey;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;

use crate::failure::TestFailure;
use crate::patch::Patch;
use crate::record::{ContextRecord, FaultLocation, MethodChoice, TestId};
use crate::workspace::Workspace;
use cache::measured;
use score::Candidate;
use sources::Sources;
use spectrum::Spectrum;
use tracer::{Traced, Tracer};
use triggers::Trigger;

/// So many of the methods that were left are kept on record.
const LEFT_ON_RECORD: usize = 100;
/// As [`crate::text::estimate_tokens`] has it.
const BYTES_PER_TOKEN: usize = 4;

/// All that is known of a bug without its fix. The errors say why a part could not be had.
pub struct Context {
    sources: Sources,
    source_level: Option<String>,
    triggers: Vec<Trigger>,
    candidates: Vec<Candidate>,
    traces: Result<Vec<Traced>, String>,
    spectrum: Result<Spectrum, String>,
    dropped: Vec<TestId>,
}

impl Context {
    /// Runs the tests under coverage, unless the cache has that. `failures` are the triggers' on the buggy version.
    pub fn gather(workspace: &mut Workspace, failures: &[TestFailure], trigger_timeout: Duration) -> Result<Self> {
        let checkout = std::sync::Arc::clone(&workspace.checkout);
        let facts = &checkout.facts;
        let sources = Sources::new(checkout.pristine.source(), &facts.project.main_dirs, &facts.project.test_dirs);
        // In the order in which a failure summary names them.
        let ids: Vec<TestId> = facts.triggers.iter().cloned().collect::<BTreeSet<_>>().into_iter().collect();
        let triggers: Vec<Trigger> = ids.iter().map(|id| Trigger::new(id, failures, &sources)).collect();

        let mut tracer = Tracer::new(workspace, trigger_timeout);
        let traces = measured(&mut tracer, "traces", &ids, |tracer| tracer.trace_triggers(&ids, failures))?;
        let found = candidates::Found::new(&triggers, traces.as_deref().unwrap_or_default(), &sources);
        let candidates = score::rank(found, &triggers);

        let mut dropped = Vec::new();
        let spectrum = match &traces {
            Err(why) => Err(why.clone()),
            Ok(traces) => {
                let failing = spectrum::failing_counts(traces);
                let lines: Vec<String> = failing.keys().map(|(file, line)| format!("{file}:{line}")).collect();
                tracer.renew_if_spoiled();
                measured(&mut tracer, "spectrum", &(&ids, &lines), |tracer| cover::cover(tracer, &lines))?.map(
                    |passing| {
                        dropped.extend(passing.dropped);
                        Spectrum::new(&failing, &passing.counts, ids.len(), &candidates, &sources)
                    },
                )
            }
        };
        let source_level = ["-source", "--release"]
            .iter()
            .find_map(|option| facts.project.layout.main.option(option))
            .map(String::from);
        Ok(Self { sources, source_level, triggers, candidates, traces, spectrum, dropped })
    }

    pub fn is_traced(&self) -> bool {
        self.traces.is_ok()
    }

    pub fn locate(&self, fix: &Patch) -> FixPlace {
        FixPlace::new(fix, &self.sources)
    }

    pub fn shared(&self, tokens: usize, disclosed: Option<(&FixPlace, FaultLocation)>) -> Shared {
        shared::choose(
            &self.triggers,
            &self.candidates,
            disclosed,
            self.source_level.as_deref(),
            tokens * BYTES_PER_TOKEN,
        )
    }

    /// The ranking as guidance, and the methods that it adds to `shared`.
    pub fn ochiai(&self, shared: &Shared, tokens: usize) -> Result<(String, BTreeSet<MethodKey>), String> {
        Ok(self.spectrum.as_ref()?.guidance(&shared.whole, tokens * BYTES_PER_TOKEN))
    }

    pub fn runtime_values(&self, shared: &Shared, tokens: usize) -> Result<String, String> {
        let ranked = self
            .candidates
            .iter()
            .filter(|candidate| !candidate.lines.is_empty())
            .map(|candidate| candidate.located.key());
        let methods: Vec<MethodKey> =
            ranked.filter(|key| shared.whole.contains(key) || shared.in_part.contains(key)).collect();
        Ok(values::guidance(&self.triggers, self.traces.as_ref()?, &methods, &self.sources, tokens * BYTES_PER_TOKEN))
    }

    /// The best Ochiai rank of one of the methods: as listed, and if every tie went against it.
    pub fn ochiai_rank(&self, methods: &BTreeSet<MethodKey>) -> Option<(u32, u32)> {
        self.spectrum.as_ref().ok()?.rank_of(methods)
    }

    pub fn label(&self, key: &MethodKey) -> Option<String> {
        Some(self.sources.at(&key.0)?.methods().find(|located| located.key() == *key)?.method().label())
    }

    /// The methods that some trigger runs.
    pub fn executed(&self) -> BTreeSet<MethodKey> {
        self.candidates
            .iter()
            .filter(|candidate| !candidate.lines.is_empty())
            .map(|candidate| candidate.located.key())
            .collect()
    }

    pub fn record(&self, shared: &Shared) -> ContextRecord {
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
        ContextRecord {
            coverage_error: self.spectrum.as_ref().err().cloned(),
            dropped_tests: self.dropped.clone(),
            methods,
            spectrum: self.spectrum.as_ref().map(|spectrum| spectrum.lines.clone()).unwrap_or_default(),
        }
    }
}
