//! Running a bug's controls, unless the cache has them. Only controls that passed are kept: what broke the others
//! may have been fixed since.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::{Result, anyhow};

use super::on_plain::{self, Controls, Lead};
use super::on_warm::{self, WarmRuns};
use super::patches::ControlBench;
use crate::config::ValidationSettings;
use crate::ladder::outcome::LadderEvent;
use crate::process::{Cancellation, Stopped};
use crate::record::Runner;
use crate::subject::{Checkout, OnWait, Oracle};
use crate::workspace::Workspace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// What was found before will do.
    Cached,
    Fresh,
}

/// The two runners' controls run side by side, so this hears which one an event is of.
pub type ControlObserver<'a> = &'a (dyn Fn(Runner, LadderEvent) + Sync);

const PLAIN: &str = "plain";

impl Controls {
    pub fn run(
        workspace: &mut Workspace,
        oracle: &Oracle,
        freshness: Freshness,
        observe: ControlObserver,
        on_wait: OnWait,
    ) -> Result<Self> {
        let checkout = Arc::clone(&workspace.checkout);
        let wanted = kind(&checkout.tools().validation);
        let load =
            |kind| checkout.vault.read::<Self>(&path(&checkout, kind)).filter(|_| freshness == Freshness::Cached);
        if let Some(known) = load(wanted) {
            return Ok(known);
        }
        let _writing = checkout.lock_results(on_wait)?;
        if let Some(known) = load(wanted) {
            return Ok(known);
        }

        let on_plain = |workspace: &mut Workspace, tell: &mut dyn FnMut(Lead)| -> Result<Self> {
            if let Some(known) = load(PLAIN) {
                known.expectations.iter().for_each(|expectations| tell(Lead::of(expectations)));
                return Ok(known);
            }
            let observe = &mut |event: LadderEvent| observe(Runner::Plain, event);
            on_plain::run(&mut ControlBench { workspace, oracle, observe }, tell)?.keep(&checkout, PLAIN)
        };
        if wanted == PLAIN {
            return on_plain(workspace, &mut drop);
        }
        if let Some(obstacle) = on_warm::obstacle(workspace, oracle) {
            return on_warm::refuse(on_plain(workspace, &mut drop)?, obstacle).keep(&checkout, wanted);
        }

        let on_spare = |tell: &mut dyn FnMut(Lead)| on_plain(&mut Workspace::new(Arc::clone(&checkout))?, tell);
        match beside_warm(on_spare, workspace, oracle, observe)? {
            (plain, None) => Ok(plain),
            (plain, Some(Ok(warm))) => on_warm::compare(plain, warm, &checkout).keep(&checkout, wanted),
            (_, Some(Err(error))) if error.is::<Stopped>() => Err(error),
            (plain, Some(Err(error))) => {
                checkout.check_intact()?;
                let reason = workspace.relative(&format!("the warm runner failed in the controls: {error:#}"));
                Ok(on_warm::refuse(plain, reason))
            }
        }
    }

    fn keep(self, checkout: &Checkout, kind: &str) -> Result<Self> {
        if self.expectations.is_ok() {
            checkout.vault.write(&path(checkout, kind), &self)?;
        }
        Ok(self)
    }
}

/// The warm controls begin once those on `plain` have given their lead, which they do before the whole suite.
fn beside_warm(
    on_plain: impl FnOnce(&mut dyn FnMut(Lead)) -> Result<Controls>,
    workspace: &mut Workspace,
    oracle: &Oracle,
    observe: ControlObserver,
) -> Result<(Controls, Option<Result<WarmRuns>>)> {
    workspace.warm_up();
    let cancellation = Cancellation::of_this_thread();
    thread::scope(|scope| {
        let (sender, leads) = mpsc::channel();
        let warm = scope.spawn(move || {
            cancellation.bind_to_this_thread();
            let observe = &mut |event: LadderEvent| observe(Runner::Warm, event);
            leads.recv().ok().map(|lead| on_warm::run(&mut ControlBench { workspace, oracle, observe }, &lead))
        });
        let plain = on_plain(&mut move |lead| drop(sender.send(lead)));
        let warm = warm.join().map_err(|_| anyhow!("the warm controls panicked"))?;
        Ok((plain?, warm))
    })
}

/// Which controls the settings ask for.
fn kind(settings: &ValidationSettings) -> &'static str {
    match (settings.runner, settings.full) {
        (Runner::Plain, _) => PLAIN,
        (Runner::Warm, Runner::Plain) => "warm",
        (Runner::Warm, Runner::Warm) => "full-warm",
    }
}

/// The controls tell which tests are relevant and which file was fixed, so they are sealed as the oracle is.
fn path(checkout: &Checkout, kind: &str) -> PathBuf {
    checkout.results_dir().join(format!("controls-{kind}.sealed"))
}
