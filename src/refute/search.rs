//! One patch's search, in a JVM of its own. Where an input ends that JVM, another goes on with another seed.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::versions::Versions;
use crate::config::RefuteSettings;
use crate::jvm::{Died, End, Event, Request, Search, Threw};
use crate::record::{Evidence, Tried};
use crate::workspace::Workspace;

const MOST_JVMS: u64 = 4;
/// What a JVM may take beyond its budget, to finish an input, and to shrink, compile and run what it has found.
const GRACE: Duration = Duration::from_secs(60);

/// A Java file.
pub struct Source {
    pub file_name: String,
    pub text: Vec<u8>,
}

pub struct Order<'a> {
    pub versions: &'a Versions,
    /// Of the test that is to be written.
    pub class_name: &'a str,
    /// The counterexamples to the bug's other patches.
    pub earlier: &'a [Source],
    pub settings: &'a RefuteSettings,
}

#[derive(Default)]
pub struct Searched {
    pub found: Option<Found>,
    pub tried: Tried,
}

pub struct Found {
    pub source: String,
    pub evidence: Evidence,
}

pub fn search(workspace: &mut Workspace, order: &Order) -> Result<Searched> {
    let mut searched = Searched::default();
    let mut mishap = None;
    for restarts in 0..MOST_JVMS {
        match search_in_new_jvm(workspace, order, restarts, &mut searched) {
            Ok(End::Finished | End::TimedOut) => break,
            Ok(End::Exited) => {}
            // A heap that the project has filled may give out in the search's own code.
            Err(error) if error.is::<Died>() || error.is::<Threw>() => {
                tracing::warn!(bug = %workspace.checkout.bug, "the search for a counterexample broke off: {error}");
                mishap = Some(error);
            }
            Err(error) => return Err(error),
        }
        workspace.checkout.check_intact()?;
        if searched.found.is_some() || searched.tried.seconds >= order.settings.seconds {
            break;
        }
    }
    if searched.found.is_none() && searched.tried.inputs == 0 {
        return Err(mishap.unwrap_or_else(|| anyhow!("no test and no public method gave an input that could be run")));
    }
    Ok(searched)
}

fn search_in_new_jvm(workspace: &mut Workspace, order: &Order, restarts: u64, searched: &mut Searched) -> Result<End> {
    let mut jvm = workspace.lend_jvm()?;
    let checkout = &workspace.checkout;
    let scratch = jvm.scratch();
    order.versions.write_to(&scratch)?;
    let earlier = write_sources(order.earlier, &scratch)?;

    let triggers = &checkout.facts.triggers;
    let before = searched.tried;
    let seconds = order.settings.seconds - before.seconds;
    let request = Request::Refute(Search {
        classes: &checkout.tools().refuter()?,
        scratch: &scratch,
        class_name: order.class_name,
        pattern: triggers.first().context("the bug has no trigger")?.class(),
        seed: order.settings.seed.wrapping_add(restarts << 32),
        seconds,
        // It may be a test that has ended the JVM, so each restart does with fewer.
        earlier: if restarts < 2 { &earlier } else { &[] },
        triggers: if restarts < 2 { triggers } else { &[] },
        suite: if restarts == 0 { &checkout.facts.project.test_classes } else { &[] },
    });
    jvm.request(&request, Duration::from_secs_f64(seconds * 2.0) + GRACE, &mut |event| match event {
        Event::Tried(own) => {
            searched.tried = Tried {
                inputs: before.inputs + own.inputs,
                reaching: before.reaching + own.reaching,
                seconds: before.seconds + own.seconds,
            };
        }
        Event::Counterexample { source, evidence } => searched.found = Some(Found { source, evidence }),
        Event::Log { text } => tracing::debug!(bug = %checkout.bug, "{text}"),
        _ => {}
    })
}

fn write_sources(sources: &[Source], dir: &Path) -> Result<Vec<String>> {
    let write = |source: &Source| {
        let path = dir.join(&source.file_name);
        fs::write(&path, &source.text)?;
        Ok(path.display().to_string())
    };
    sources.iter().map(write).collect()
}
