//! Running a bug's controls, unless the cache has them. Only controls that passed are kept: what broke the others
//! may have been fixed since.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::compare::{self, Controls};
use super::patches::ControlBench;
use crate::ladder::expectations::WarmUse;
use crate::ladder::outcome::Observer;
use crate::process::Stopped;
use crate::record::Runner;
use crate::subject::{Checkout, OnWait, Oracle};
use crate::workspace::Workspace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// What was found before will do.
    Cached,
    Fresh,
}

impl Controls {
    pub fn run(
        workspace: &mut Workspace,
        oracle: &Oracle,
        freshness: Freshness,
        observe: Observer,
        on_wait: OnWait,
    ) -> Result<Self> {
        let checkout = Arc::clone(&workspace.checkout);
        let wanted = checkout.tools().validation.runner;
        let load =
            |runner| checkout.vault.read::<Self>(&path(&checkout, runner)).filter(|_| freshness == Freshness::Cached);
        if let Some(known) = load(wanted) {
            return Ok(known);
        }
        let _writing = checkout.lock_results(on_wait)?;
        if let Some(known) = load(wanted) {
            return Ok(known);
        }

        let mut bench = ControlBench { workspace, oracle, observe };
        if wanted == Runner::Warm && compare::warm_obstacle(&bench).is_none() {
            bench.workspace.warm_up();
        }
        let plain = load(Runner::Plain).map_or_else(|| compare::on_plain(&mut bench), Ok)?;
        let Ok(expectations) = &plain.expectations else { return Ok(plain) };
        checkout.vault.write(&path(&checkout, Runner::Plain), &plain)?;
        if wanted == Runner::Plain {
            return Ok(plain);
        }

        match compare::on_warm(&mut bench, &plain.runs, expectations) {
            Ok(both) => checkout.vault.write(&path(&checkout, Runner::Warm), &both).map(|()| both),
            Err(error) if error.is::<Stopped>() => Err(error),
            Err(error) => {
                checkout.check_intact()?;
                let reason = bench.workspace.relative(&format!("the warm runner failed in the controls: {error:#}"));
                Ok(compare::with_warm(plain.runs.clone(), expectations, WarmUse::Refused(reason)))
            }
        }
    }
}

/// The controls tell which tests are relevant and which file was fixed, so they are sealed as the oracle is.
fn path(checkout: &Checkout, runner: Runner) -> PathBuf {
    checkout.results_dir().join(format!("controls-{runner}.sealed"))
}
