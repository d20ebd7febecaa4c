//! Running a bug's controls, unless the cache has them. Only controls that passed are kept: what broke the others
//! may have been fixed since.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::{Result, anyhow};

use super::on_plain::{self, Beside, Controls, Lead};
use super::on_warm::{self, WarmRuns};
use super::patches::ControlBench;
use super::rejections::Rejections;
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

type Follow<'a> = &'a (dyn Fn(LadderEvent) + Sync);

/// Two controls may run at a time.
pub struct ControlObservers<'a> {
    pub first: Follow<'a>,
    pub second: Follow<'a>,
}

/// Those on `warm` are missing where the fix failed on `plain` before they could begin.
type OnBothRunners = (Controls, Option<Result<WarmRuns>>);

const PLAIN: &str = "plain";

impl Controls {
    pub fn run(
        workspace: &mut Workspace,
        oracle: &Oracle,
        freshness: Freshness,
        observers: &ControlObservers,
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

        if wanted == PLAIN {
            return on_plain(workspace, oracle, observers.first, None);
        }
        let known = load(PLAIN);
        if let Some(obstacle) = on_warm::obstacle(workspace, oracle) {
            let plain = known.map_or_else(|| on_plain(workspace, oracle, observers.first, None), Ok)?;
            return on_warm::refuse(plain, obstacle).keep(&checkout, wanted);
        }

        let found = match known {
            Some(plain) => after_plain(plain, workspace, oracle, observers.first),
            None => side_by_side(workspace, oracle, observers)?,
        };
        match found {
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

fn on_plain(workspace: &mut Workspace, oracle: &Oracle, observe: Follow, beside: Option<Beside>) -> Result<Controls> {
    let controls = on_plain::run(&mut ControlBench { workspace, oracle, observe: &mut |event| observe(event) }, beside);
    // Its tree may still hold the fix.
    workspace.tidy();
    controls?.keep(&workspace.checkout, PLAIN)
}

fn after_plain(plain: Controls, workspace: &mut Workspace, oracle: &Oracle, observe: Follow) -> OnBothRunners {
    let bench = &mut ControlBench { workspace, oracle, observe: &mut |event| observe(event) };
    let warm = plain.expectations.as_ref().ok().map(|expectations| on_warm::run(bench, &Lead::of(expectations)));
    (plain, warm)
}

/// The fix climbs on `plain` in a spare workspace. The given one runs the rejections meanwhile, and then the warm
/// controls, once it has their lead.
fn side_by_side(workspace: &mut Workspace, oracle: &Oracle, observers: &ControlObservers) -> Result<OnBothRunners> {
    let mut spare = Workspace::new(Arc::clone(&workspace.checkout))?;
    workspace.warm_up();
    let cancellation = Cancellation::of_this_thread();
    let (lead, leads) = mpsc::channel();
    let (hand_over, rejections) = mpsc::channel();
    thread::scope(|scope| {
        let warm = scope.spawn(move || {
            cancellation.bind_to_this_thread();
            let bench = &mut ControlBench { workspace, oracle, observe: &mut |event| (observers.second)(event) };
            // After an error the other thread runs them itself, and reports it if it recurs.
            if let Ok(ahead) = Rejections::run_ahead(bench) {
                let _ = hand_over.send(ahead);
            }
            drop(hand_over);
            leads.recv().ok().map(|lead| on_warm::run(bench, &lead))
        });
        let plain = on_plain(&mut spare, oracle, observers.first, Some(Beside { lead, rejections }));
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
