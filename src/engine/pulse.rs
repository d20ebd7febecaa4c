//! The heartbeat: what this engine is doing, for any cockpit to read.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use crate::ladder::Step;
use crate::record::{Activity, BugId, EngineState, HEARTBEAT_SECONDS, Heartbeat, RoundKey, Stage};
use crate::store::Folder;

const PERIOD: Duration = Duration::from_millis(100);
/// How much of a streaming reply the heartbeat carries.
const REPLY_TAIL: usize = 8000;

struct State {
    work: BTreeMap<u64, Activity>,
    next: u64,
    is_changed: bool,
    is_pausing: bool,
}

#[derive(Clone)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, edit: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.lock();
        state.is_changed = true;
        edit(&mut state)
    }
}

/// Writes the heartbeat from a thread of its own, and removes it on drop.
pub struct Pulse {
    shared: Shared,
    writer: Mutex<Option<(Sender<()>, JoinHandle<()>)>>,
}

impl Pulse {
    pub fn start(folder: &Folder, mut beat: Heartbeat) -> Result<Self> {
        for dead in folder.heartbeats()?.iter().filter(|other| !other.is_alive(beat.at) || folder.is_known_dead(other))
        {
            folder.remove_heartbeat(&dead.engine)?;
        }
        let life = folder.lock_engine(&beat.engine)?;
        folder.beat(&beat)?;
        let state = State { work: BTreeMap::new(), next: 0, is_changed: false, is_pausing: false };
        let shared = Shared(Arc::new(Mutex::new(state)));
        let (alive, dropped) = mpsc::channel();
        let (folder, source) = (folder.clone(), shared.clone());
        let thread = thread::spawn(move || {
            let mut written = Instant::now();
            while dropped.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                let mut state = source.lock();
                if !std::mem::take(&mut state.is_changed) && written.elapsed().as_secs() < HEARTBEAT_SECONDS {
                    continue;
                }
                beat.work = state.work.values().cloned().collect();
                let is_working = beat.work.iter().any(|activity| !matches!(activity.stage, Stage::Step { .. }));
                beat.state = match (state.is_pausing, is_working) {
                    (false, _) => EngineState::Running,
                    (true, true) => EngineState::Pausing,
                    (true, false) => EngineState::Paused,
                };
                drop(state);
                (beat.at, written) = (Timestamp::now(), Instant::now());
                // A missed beat loses nothing. If the disk is at fault, the next receipt says so.
                let _ = folder.beat(&beat);
            }
            let _ = folder.remove_heartbeat(&beat.engine);
            drop(life);
        });
        Ok(Self { shared, writer: Mutex::new(Some((alive, thread))) })
    }

    pub fn stop(&self) {
        if let Some((alive, thread)) = self.writer.lock().unwrap_or_else(PoisonError::into_inner).take() {
            drop(alive);
            let _ = thread.join();
        }
    }

    pub fn set_pausing(&self, is_pausing: bool) {
        if self.shared.lock().is_pausing != is_pausing {
            self.shared.change(|state| state.is_pausing = is_pausing);
        }
    }

    pub fn begin(&self, bug: &BugId, round: Option<&RoundKey>, stage: Stage) -> Work {
        let activity = Activity {
            bug_id: bug.clone(),
            round: round.cloned(),
            control: None,
            stage,
            since: Timestamp::now(),
            last_heard: None,
            reply: String::new(),
            rungs: Vec::new(),
        };
        let id = self.shared.change(|state| {
            state.next += 1;
            state.work.insert(state.next, activity);
            state.next
        });
        Work { shared: self.shared.clone(), id }
    }
}

impl Drop for Pulse {
    fn drop(&mut self) {
        self.stop();
    }
}

/// One activity, shown until it is dropped.
pub struct Work {
    shared: Shared,
    id: u64,
}

impl Work {
    fn update(&self, edit: impl FnOnce(&mut Activity)) {
        self.shared.change(|state| state.work.get_mut(&self.id).map(edit));
    }

    pub fn set_stage(&self, stage: Stage) {
        self.update(|activity| {
            activity.stage = stage;
            activity.control = None;
            activity.reply.clear();
            activity.rungs.clear();
        });
    }

    pub fn stream(&self, text: &str) {
        self.update(|activity| {
            activity.stage = Stage::Calling;
            activity.reply.push_str(text);
            let excess = activity.reply.len().saturating_sub(REPLY_TAIL);
            let cut = (excess..).find(|&at| activity.reply.is_char_boundary(at)).unwrap_or_default();
            activity.reply.drain(..cut);
        });
    }

    pub fn follow(&self, step: Step) {
        self.update(|activity| match step {
            Step::Control(kind) => activity.control = Some(kind),
            Step::Begin => activity.rungs.clear(),
            Step::Climbing { rung, done, total } => activity.stage = Stage::Climbing { rung, done, total },
            Step::Climbed(record) => activity.rungs.push(record.clone()),
        });
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        self.shared.change(|state| state.work.remove(&self.id));
    }
}
