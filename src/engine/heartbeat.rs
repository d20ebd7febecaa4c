//! The heartbeat: what this engine is doing, for any cockpit to read.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use crate::ladder::LadderEvent;
use crate::record::{Activity, BugId, EngineState, HEARTBEAT_SECONDS, Heartbeat, RoundKey, Stage};
use crate::store::Folder;

const PERIOD: Duration = Duration::from_millis(100);
/// How much of a streaming reply the heartbeat carries.
const REPLY_TAIL: usize = 8000;

#[derive(Default)]
struct State {
    work: BTreeMap<u64, Activity>,
    last_id: u64,
    is_changed: bool,
    is_pausing: bool,
}

/// What the engine is doing. Nothing is written until a [`HeartbeatWriter`] starts.
#[derive(Clone, Default)]
pub struct Activities(Arc<Mutex<State>>);

impl Activities {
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
            saved_steps: 0,
        };
        let id = self.change(|state| {
            state.last_id += 1;
            state.work.insert(state.last_id, activity);
            state.last_id
        });
        Work { activities: self.clone(), id }
    }

    pub fn set_pausing(&self, is_pausing: bool) {
        if self.lock().is_pausing != is_pausing {
            self.change(|state| state.is_pausing = is_pausing);
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, edit: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.lock();
        state.is_changed = true;
        edit(&mut state)
    }

    /// The beat after `last`, if something has changed or one is due anyway.
    fn next_beat(&self, last: &Heartbeat, written: Instant) -> Option<Heartbeat> {
        let mut state = self.lock();
        if !std::mem::take(&mut state.is_changed) && written.elapsed().as_secs() < HEARTBEAT_SECONDS {
            return None;
        }
        let work: Vec<Activity> = state.work.values().cloned().collect();
        let is_working = work.iter().any(|activity| !matches!(activity.stage, Stage::Step { .. }));
        let engine_state = match (state.is_pausing, is_working) {
            (false, _) => EngineState::Running,
            (true, true) => EngineState::Pausing,
            (true, false) => EngineState::Paused,
        };
        Some(Heartbeat { at: Timestamp::now(), state: engine_state, work, ..last.clone() })
    }
}

/// Writes the heartbeat from a thread of its own, and removes it on drop.
pub struct HeartbeatWriter {
    end: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl HeartbeatWriter {
    pub fn start(folder: &Folder, mut beat: Heartbeat, activities: &Activities) -> Result<Self> {
        let is_dead = |other: &&Heartbeat| !other.is_alive(beat.at) || folder.is_known_dead(other);
        for dead in folder.heartbeats()?.iter().filter(is_dead) {
            folder.remove_heartbeat(&dead.engine)?;
        }
        let life = folder.lock_engine(&beat.engine)?;
        folder.beat(&beat)?;

        let (end, ended) = mpsc::channel();
        let folder = folder.clone();
        let activities = activities.clone();
        let thread = thread::spawn(move || {
            let mut written = Instant::now();
            while ended.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                if let Some(next) = activities.next_beat(&beat, written) {
                    beat = next;
                    written = Instant::now();
                    // A missed beat loses nothing. If the disk is at fault, the next receipt says so.
                    let _ = folder.beat(&beat);
                }
            }
            let _ = folder.remove_heartbeat(&beat.engine);
            drop(life);
        });
        Ok(Self { end, thread: Some(thread) })
    }
}

impl Drop for HeartbeatWriter {
    fn drop(&mut self) {
        let _ = self.end.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// One activity, shown until it is dropped.
pub struct Work {
    activities: Activities,
    id: u64,
}

impl Work {
    pub fn set_stage(&self, stage: Stage) {
        self.update(|activity| {
            enter(activity, stage);
            activity.control = None;
            activity.reply.clear();
            activity.rungs.clear();
        });
    }

    /// `reason` follows "waiting for".
    pub fn wait_for(&self, reason: &str) {
        self.set_stage(Stage::Waiting { reason: reason.to_owned() });
    }

    pub fn stream(&self, text: &str) {
        self.update(|activity| {
            if activity.stage != Stage::Calling {
                enter(activity, Stage::Calling);
            }
            activity.last_heard = Some(Timestamp::now());
            add_to_reply(activity, text);
        });
    }

    /// A line that an external agent has printed.
    pub fn show_output(&self, line: &str) {
        self.update(|activity| add_to_reply(activity, &format!("{line}\n")));
    }

    pub fn set_saved_steps(&self, count: usize) {
        self.update(|activity| activity.saved_steps = count);
    }

    pub fn follow(&self, event: LadderEvent) {
        self.update(|activity| match event {
            LadderEvent::Control(kind) => activity.control = Some(kind),
            LadderEvent::Begin => activity.rungs.clear(),
            LadderEvent::Climbing { rung, done, total } => {
                if !matches!(activity.stage, Stage::Climbing { rung: current, .. } if current == rung) {
                    activity.since = Timestamp::now();
                }
                activity.stage = Stage::Climbing { rung, done, total };
            }
            LadderEvent::Climbed(record) => activity.rungs.push(record.clone()),
        });
    }

    fn update(&self, edit: impl FnOnce(&mut Activity)) {
        self.activities.change(|state| state.work.get_mut(&self.id).map(edit));
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        self.activities.change(|state| state.work.remove(&self.id));
    }
}

fn add_to_reply(activity: &mut Activity, text: &str) {
    activity.reply.push_str(text);
    let excess = activity.reply.len().saturating_sub(REPLY_TAIL);
    let cut = (excess..).find(|&at| activity.reply.is_char_boundary(at)).unwrap_or_default();
    activity.reply.drain(..cut);
}

fn enter(activity: &mut Activity, stage: Stage) {
    activity.stage = stage;
    activity.since = Timestamp::now();
    activity.last_heard = None;
}
