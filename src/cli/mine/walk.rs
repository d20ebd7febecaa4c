//! Tries the candidates on several threads, and hands their results over in the history's order.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::jvm::Toolchain;
use crate::process::{self, Cancellation, Stopped};
use crate::subject::{Commit, Finding, History, Miner, MissingTool};

pub enum Trial {
    /// An earlier walk has tried it.
    Known,
    Merge,
    /// The error is the machine's, such as a dependency that cannot be had.
    Done(Result<Finding>, Duration),
}

pub type OnTrial<'a> = &'a mut dyn FnMut(&Commit, Trial) -> Result<ControlFlow<()>>;

/// `known` are the hashes that need no trial.
pub fn walk(
    history: &History,
    tools: &Toolchain,
    commits: &[Commit],
    known: &BTreeSet<String>,
    jobs: usize,
    on_trial: OnTrial,
) -> Result<()> {
    let queue = Queue { commits, known, next: AtomicUsize::new(0) };
    let cancellation = Cancellation::default();
    thread::scope(|scope| {
        let (sender, trials) = mpsc::channel();
        for _ in 0..jobs {
            let sender = sender.clone();
            let cancellation = cancellation.clone();
            let queue = &queue;
            scope.spawn(move || {
                cancellation.bind_to_this_thread();
                queue.work(history, tools, &sender);
            });
        }
        drop(sender);
        let handed_over = hand_over(commits, trials, on_trial);
        cancellation.cancel();
        handed_over
    })
}

fn hand_over(commits: &[Commit], trials: Receiver<(usize, Trial)>, on_trial: OnTrial) -> Result<()> {
    let mut early = BTreeMap::new();
    let mut next = 0;
    for (at, trial) in trials {
        early.insert(at, trial);
        while let Some(trial) = early.remove(&next) {
            let trial = match trial {
                // No other candidate would fare better.
                Trial::Done(Err(error), _) if error.is::<Stopped>() || error.is::<MissingTool>() => return Err(error),
                other => other,
            };
            if on_trial(&commits[next], trial)?.is_break() {
                return Ok(());
            }
            next += 1;
        }
    }
    process::check_stop()
}

struct Queue<'a> {
    commits: &'a [Commit],
    known: &'a BTreeSet<String>,
    next: AtomicUsize,
}

impl Queue<'_> {
    fn work<'a>(&self, history: &'a History, tools: &'a Toolchain, trials: &Sender<(usize, Trial)>) {
        let mut miner: Option<Miner<'a>> = None;
        while process::check_stop().is_ok() {
            let at = self.next.fetch_add(1, Ordering::SeqCst);
            let began = Instant::now();
            let trial = match self.commits.get(at) {
                None => return,
                Some(commit) if self.known.contains(&commit.hash) => Trial::Known,
                Some(commit) if commit.parents.len() > 1 => Trial::Merge,
                Some(commit) => Trial::Done(examine(&mut miner, history, tools, commit), began.elapsed()),
            };
            let _ = trials.send((at, trial));
        }
    }
}

/// A miner that has failed is not used again.
fn examine<'a>(
    kept: &mut Option<Miner<'a>>,
    history: &'a History,
    tools: &'a Toolchain,
    commit: &Commit,
) -> Result<Finding> {
    let mut miner = kept.take().map_or_else(|| history.miner(tools), Ok)?;
    let finding = miner.examine(commit)?;
    *kept = Some(miner);
    Ok(finding)
}
