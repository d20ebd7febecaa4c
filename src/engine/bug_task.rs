//! All of an engine's work on one bug, for as long as it holds the bug's lock: the unfinished
//! trials, and the requests that come meanwhile.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use anyhow::Result;
use tokio::task::{JoinSet, block_in_place};
use tokio::time::timeout;

use super::Submission;
use super::dispatcher::{Engine, POLL};
use super::open_bug::{OpenBug, Opened};
use super::progress::Attempt;
use super::prompter::Prompter;
use super::trial::Trial;
use crate::record::{BugId, MANUAL_ARM, Origin, Request, TrialKey};

/// A bug's trials run side by side, so that one's model call overlaps with another's ladder.
const LEAST_TRIALS_AT_ONCE: usize = 3;

pub struct BugTask {
    pub engine: Arc<Engine>,
    pub bug: BugId,
    /// Whether to run its unfinished trials, or only to serve its requests.
    pub runs_trials: bool,
}

impl BugTask {
    /// An error ends the whole run; any other is on record by now.
    pub async fn run(self) -> Result<()> {
        let shift = &self.engine.shift;
        match self.work().await {
            Ok(()) => Ok(()),
            Err(error) => {
                shift.fail(&self.bug, None, error)?;
                // They would fail again at once. A patch from the user's editor is kept for the next engine.
                self.engine.set_aside(self.requests()?)
            }
        }
    }

    /// The requests that this engine has yet to serve for the bug.
    fn requests(&self) -> Result<Vec<(String, Request)>> {
        Ok(self.engine.requests()?.into_iter().filter(|(_, request)| *request.bug_id() == self.bug).collect())
    }

    async fn work(&self) -> Result<()> {
        let shift = &self.engine.shift;
        let (folder, settings) = (shift.folder(), &shift.experiment.plan.settings);
        let is_asked_for = !self.requests()?.is_empty();
        let is_unreproducible = folder.bug(&self.bug)?.is_some_and(|record| record.unreproducible.is_some());
        // An unreproducible bug gets its controls again only on a retry.
        let runs_trials = self.runs_trials && (is_asked_for || !is_unreproducible);
        let mut waiting: VecDeque<TrialKey> =
            if runs_trials { Attempt::unfinished(folder, settings, &self.bug)?.into() } else { VecDeque::new() };
        if waiting.is_empty() && !is_asked_for {
            return Ok(());
        }
        let open: Arc<OpenBug> = match block_in_place(|| OpenBug::open(shift, &self.bug, false))? {
            Opened::Ready(open) => open.into(),
            Opened::Unreproducible(_) => return self.engine.set_aside(self.requests()?),
        };

        let mut prompter: Option<Arc<Prompter>> = None;
        let mut trial = |key: TrialKey| -> Result<Trial> {
            let ready = prompter.take().map_or_else(|| block_in_place(|| open.prompter(shift)).map(Arc::new), Ok)?;
            Ok(Trial {
                engine: Arc::clone(&self.engine),
                bug: Arc::clone(&open),
                prompter: Arc::clone(prompter.insert(ready)),
                key,
            })
        };
        let mut running: HashSet<TrialKey> = HashSet::new();
        let mut tasks = JoinSet::new();
        let served = async {
            loop {
                for (name, request) in self.requests()? {
                    match request {
                        Request::Retry { trial: key }
                            if settings.arms.contains(&key.arm) && !running.contains(&key) =>
                        {
                            trial(key.clone())?.reopen()?;
                            waiting.retain(|other| *other != key);
                            waiting.push_front(key);
                        }
                        Request::Patch { text, .. } => {
                            let submission =
                                Submission { arm: MANUAL_ARM.into(), origin: Origin::Edited, bytes: text.into_bytes() };
                            block_in_place(|| open.take(shift, &submission, true))?;
                        }
                        _ => {}
                    }
                    folder.remove_request(&name)?;
                }
                while running.len() < settings.arms.len().max(LEAST_TRIALS_AT_ONCE) && !self.engine.has_paused_itself()
                {
                    let Some(key) = waiting.pop_front() else { break };
                    let trial = trial(key.clone())?;
                    running.insert(key.clone());
                    tasks.spawn(async move { (key, trial.run().await) });
                }
                match timeout(POLL, tasks.join_next()).await {
                    Ok(None) => return Ok(()),
                    Ok(Some(joined)) => {
                        let (key, result) = joined?;
                        running.remove(&key);
                        result?;
                    }
                    Err(_) => block_in_place(|| open.close_if_idle()),
                }
            }
        };
        let result = served.await;
        // The bug's lock must outlast its trials.
        tasks.shutdown().await;
        result
    }
}
