//! The way of every round: solver, patch, judge, receipt.

use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::active_bug::ActiveBug;
use super::calls::Refused;
use super::context::EngineContext;
use super::dispatcher::Phase;
use super::heartbeat::Work;
use super::judging::Judging;
use super::receipt::{self, Applied};
use super::solver::{Offer, Proposal, Solver};
use crate::record::{AUTOMATIC_REVIEWER, FORMAT, Origin, Receipt, Review, RoundKey, RungRecord, Stage, Verdict};

pub struct Round<'a> {
    context: &'a EngineContext<'a>,
    bug: &'a ActiveBug,
    key: RoundKey,
    work: Work,
}

impl<'a> Round<'a> {
    pub fn begin(context: &'a EngineContext, bug: &'a ActiveBug, key: RoundKey, stage: Stage) -> Self {
        let work = context.activities.begin(&key.bug_id, Some(&key), stage);
        Self { context, bug, key, work }
    }

    /// `enter` hears of each new phase of the round.
    pub fn run(&self, solver: &dyn Solver, enter: &dyn Fn(Phase)) -> Result<Receipt, Refused> {
        let folder = self.context.folder();
        let proposal = solver.propose(&self.key, &self.work)?;
        let applied = self.apply(&proposal)?;

        // The empty patch climbs only where someone asks for just that.
        let patch =
            applied.reading.result.as_ref().ok().filter(|it| !it.is_empty() || proposal.origin == Origin::Manual);
        let mut judging = Judging::line_up(self.context, self.bug, &self.key, &self.work, enter, &applied);
        enter(Phase::Judging);
        let judgement = patch.map(|patch| judging.judge(patch, proposal.outcomes)).transpose()?.unwrap_or_default();

        let requests = proposal.requests.clone();
        let settings = self.context.settings();
        let receipt =
            receipt::assemble(folder, settings, &self.bug.prepared, &self.key, proposal, &applied, judgement)?;
        self.mark_if_developers(&receipt)?;
        self.context.commit(&receipt)?;
        self.bug.outcomes.remember(&receipt);
        requests.iter().try_for_each(|name| folder.remove_request(name))?;
        Ok(receipt)
    }

    /// Has the round's stored patch climb again on `plain`. Nothing is reused, and nothing written.
    pub fn revalidate(&self) -> Result<Vec<RungRecord>> {
        let folder = self.context.folder();
        let bug = &self.bug.prepared;
        let patch = bug.stored_patch(folder, &folder.receipt(&self.key)?)?;

        let mut lease = self.context.lease(bug.id(), &self.work)?;
        let outcome = bug.judge.climb_on_plain(lease.workspace(&bug.checkout)?, &patch, &mut |_| ())?;
        Ok(outcome.rungs.into_iter().map(|climbed| climbed.record).collect())
    }

    fn apply(&self, proposal: &Proposal) -> Result<Applied> {
        let began = Instant::now();
        let reading = match &proposal.offer {
            Offer::Text(bytes) => self.bug.prepared.read_reply(self.context.settings(), bytes, &proposal.reply)?,
            Offer::Read(reading) => reading.clone(),
        };
        Applied::write(self.context.folder(), &self.key, reading, began.elapsed())
    }

    /// The one verdict that needs no reviewer: the patch has the very tokens of the developer's fix.
    fn mark_if_developers(&self, receipt: &Receipt) -> Result<()> {
        let folder = self.context.folder();
        let of_fix = self.bug.prepared.record.fix_tokens_hash.as_ref();
        let Some(hash) = receipt.tokens_hash.as_ref().filter(|hash| receipt.plausible && of_fix == Some(hash)) else {
            return Ok(());
        };
        let _lock = folder.lock("automatic-review")?;
        if folder.reviews()?.standing(&receipt.bug_id, hash).iter().any(|review| review.automatic) {
            return Ok(());
        }
        folder.publish_review(&Review {
            format: FORMAT,
            bug_id: receipt.bug_id.clone(),
            tokens_hash: hash.clone(),
            reviewer: AUTOMATIC_REVIEWER.into(),
            verdict: Some(Verdict::Correct),
            blind: true,
            automatic: true,
            tie_break: false,
            reasons: Vec::new(),
            note: "Its Java tokens equal those of the developer's fix.".into(),
            at: Timestamp::now(),
        })
    }
}
