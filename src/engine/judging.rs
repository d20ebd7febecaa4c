//! Finding a round's outcome with the least work: from a twin where there is one, and else on the ladder.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::active_bug::ActiveBug;
use super::context::EngineContext;
use super::dispatcher::Phase;
use super::heartbeat::Work;
use super::publish;
use super::receipt::{Applied, Judgement};
use super::reuse::{Known, Turn};
use crate::ladder::{Freshness, Gate, LadderEvent, Outcome};
use crate::patch::Patch;
use crate::record::{RoundKey, Rung, Status};

/// It keeps the round's place among its twins, and so must last until the receipt is remembered.
pub struct Judging<'a> {
    context: &'a EngineContext<'a>,
    bug: &'a ActiveBug,
    key: &'a RoundKey,
    work: &'a Work,
    enter: &'a dyn Fn(Phase),
    among_same_result: Option<Turn<'a>>,
    among_same_bytecode: Option<Turn<'a>>,
    /// On the ladder, without the waits.
    took: Duration,
}

impl<'a> Judging<'a> {
    pub fn line_up(
        context: &'a EngineContext,
        bug: &'a ActiveBug,
        key: &'a RoundKey,
        work: &'a Work,
        enter: &'a dyn Fn(Phase),
        applied: &Applied,
    ) -> Self {
        let among_same_result = applied.result_hash.as_ref().map(|hash| bug.outcomes.line_up(hash, key));
        Self { context, bug, key, work, enter, among_same_result, among_same_bytecode: None, took: Duration::ZERO }
    }

    pub fn judge(&mut self, patch: &Patch, outcomes: Freshness) -> Result<Judgement> {
        let turn = self.among_same_result.as_ref().context("the patch has no result")?;
        let may_reuse = outcomes == Freshness::Cached;
        let twin = match self.wait(turn, "the outcome of the same patch in another round")? {
            Known::Confirmed { twin, .. } if may_reuse => return self.take_over(twin),
            Known::Confirmed { twin, stop } | Known::Unconfirmed { twin, stop } => Some((twin, stop)),
            Known::Nothing | Known::Flaky => None,
        };

        let (mut outcome, same_bytecode) = match outcomes {
            Freshness::Cached => self.climb_sharing(patch)?,
            Freshness::Fresh => (self.climb(patch, &mut |_| true)?, None),
        };
        if let Some((twin, twins_stop)) = twin.filter(|_| outcome.flaky_tests.is_empty()) {
            let stop = outcome.stopped_at();
            if may_reuse && stop == twins_stop {
                return self.take_over(twin);
            }
            let at_trigger = Some((Rung::Trigger, Status::Fail));
            if (stop == at_trigger) != (twins_stop == at_trigger) {
                outcome.flaky_tests.clone_from(&self.bug.prepared.record.triggers);
            }
        }
        self.put_on_record(outcome, same_bytecode)
    }

    /// The outcome ends after the triggers where the round that is returned with it stands for the other rungs.
    fn climb_sharing(&mut self, patch: &Patch) -> Result<(Outcome, Option<RoundKey>)> {
        let outcomes = &self.bug.outcomes;
        let key = self.key;
        let mut own_turn = None;
        let mut is_held_back = false;
        let outcome = self.climb(patch, &mut |hash| {
            let turn = own_turn.insert(outcomes.line_up(hash, key));
            is_held_back = !turn.is_first() || turn.plausible_twin().is_some();
            !is_held_back
        })?;
        self.among_same_bytecode = own_turn;
        let Some(turn) = self.among_same_bytecode.as_ref().filter(|_| is_held_back) else { return Ok((outcome, None)) };

        self.wait(turn, "the outcome of the same bytecode in another round")?;
        if let Some(twin) = turn.plausible_twin() {
            return Ok((outcome, Some(twin)));
        }
        // A failure's summary has line numbers, so each patch finds its own, and none need wait for another.
        self.among_same_bytecode = None;
        Ok((self.climb(patch, &mut |_| true)?, None))
    }

    fn climb(&mut self, patch: &Patch, gate: Gate) -> Result<Outcome> {
        let bug = &self.bug.prepared;
        let mut lease = self.context.lease(bug.id(), self.work)?;
        let began = Instant::now();
        let mut extra_place = None;
        let outcome = bug.judge.climb(lease.workspace(&bug.checkout)?, patch, gate, &mut |event| {
            let is_in_suite = matches!(event, LadderEvent::Climbing { rung: Rung::Full, .. });
            if is_in_suite && bug.judge.expectations.suite_sleeps && extra_place.is_none() {
                extra_place = Some(self.context.pool.add_place());
                (self.enter)(Phase::Idle);
            }
            self.work.follow(event);
        })?;
        self.took += began.elapsed();
        Ok(outcome)
    }

    fn wait(&self, turn: &Turn, reason: &str) -> Result<Known> {
        let known = turn.wait(|| {
            self.work.wait_for(reason);
            (self.enter)(Phase::Idle);
        });
        (self.enter)(Phase::Judging);
        known
    }

    fn put_on_record(&self, outcome: Outcome, same_bytecode_as: Option<RoundKey>) -> Result<Judgement> {
        let folder = self.context.folder();
        let mut rungs = publish::logs(folder, &self.key.bug_id, &self.key.stem(), &outcome.rungs)?;
        if let Some(twin) = &same_bytecode_as {
            rungs.extend(folder.receipt(twin)?.rungs.into_iter().filter(|record| record.rung > Rung::Trigger));
        }
        Ok(Judgement {
            rungs,
            summary: outcome.summary,
            runner_note: outcome.runner_note,
            flaky_tests: outcome.flaky_tests,
            duplicate_of: None,
            bytecode_hash: outcome.bytecode_hash,
            same_bytecode_as,
            took: self.took,
        })
    }

    fn take_over(&self, twin: RoundKey) -> Result<Judgement> {
        let earlier = self.context.folder().receipt(&twin)?;
        Ok(Judgement {
            rungs: earlier.rungs,
            summary: earlier.failure_summary,
            runner_note: earlier.runner_note,
            flaky_tests: Vec::new(),
            duplicate_of: Some(twin),
            bytecode_hash: earlier.bytecode_hash,
            same_bytecode_as: earlier.same_bytecode_as,
            took: self.took,
        })
    }
}
