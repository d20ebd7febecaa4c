//! A deadline that a busy or suspended machine does not bring nearer.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub const TICK: Duration = Duration::from_millis(250);

/// How often the kernel is asked how long the process waited for a core, unless the deadline is nearer.
const ACCOUNTING_PERIOD: Duration = Duration::from_secs(2);

/// However starved a process is, its clock runs at no less than this fraction of the wall's.
const SLOWEST: u32 = 20;

/// Charges a process and its descendants for the time in which they could run. On Linux, the time that their
/// threads spent waiting for a core is not charged; elsewhere only suspension is spared.
pub struct Deadline {
    limit: Duration,
    process: u32,
    last_tick: Instant,
    charged: Duration,
    /// The time since the last accounting.
    unaccounted: Duration,
    /// By thread, at the last accounting.
    threads: HashMap<PathBuf, ThreadTimes>,
    busy: Duration,
}

/// Since the thread began.
#[derive(Clone, Copy, Default)]
struct ThreadTimes {
    running: Duration,
    waiting_for_a_core: Duration,
}

impl Deadline {
    pub fn new(limit: Duration, process: u32) -> Self {
        Self {
            limit,
            process,
            last_tick: Instant::now(),
            charged: Duration::ZERO,
            unaccounted: Duration::ZERO,
            threads: thread_times(process),
            busy: Duration::ZERO,
        }
    }

    /// Brings the clock up to date if a tick has gone by, and says whether one has.
    pub fn tick(&mut self) -> bool {
        let elapsed = self.last_tick.elapsed();
        if elapsed < TICK {
            return false;
        }
        self.last_tick = Instant::now();
        self.unaccounted += without_suspension(elapsed);
        if self.unaccounted >= ACCOUNTING_PERIOD || self.charged + self.unaccounted >= self.limit {
            self.account();
        }
        true
    }

    pub fn has_passed(&self) -> bool {
        self.charged >= self.limit
    }

    /// The time so far, by this clock.
    pub fn charged(&self) -> Duration {
        self.charged + self.unaccounted + self.last_tick.elapsed()
    }

    /// The CPU time that was used from the start up to the last accounting. Zero where the system does not tell.
    pub fn busy(&self) -> Duration {
        self.busy
    }

    fn account(&mut self) {
        let threads = thread_times(self.process);
        let mut starved = Duration::ZERO;
        for (thread, now) in &threads {
            let before = self.threads.get(thread).copied().unwrap_or_default();
            starved = starved.max(now.waiting_for_a_core.saturating_sub(before.waiting_for_a_core));
            self.busy += now.running.saturating_sub(before.running);
        }
        self.threads = threads;
        self.charged += without_starvation(std::mem::take(&mut self.unaccounted), starved);
    }
}

/// A tick that came much too late means that patchdeck did not run either.
fn without_suspension(elapsed: Duration) -> Duration {
    elapsed.min(2 * TICK)
}

fn without_starvation(elapsed: Duration, starved: Duration) -> Duration {
    elapsed.saturating_sub(starved).max(elapsed / SLOWEST)
}

/// Of each thread of a process, and of its descendants.
fn thread_times(process: u32) -> HashMap<PathBuf, ThreadTimes> {
    let mut times = HashMap::new();
    let mut processes = vec![process.to_string()];
    while let Some(process) = processes.pop() {
        for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
            let read = |name: &str| fs::read_to_string(thread.path().join(name)).unwrap_or_default();
            processes.extend(read("children").split_whitespace().map(String::from));
            let statistics = read("schedstat");
            let mut spans = statistics.split(' ').filter_map(|nanos| nanos.parse().ok()).map(Duration::from_nanos);
            if let Some((running, waiting_for_a_core)) = spans.next().zip(spans.next()) {
                times.insert(thread.path(), ThreadTimes { running, waiting_for_a_core });
            }
        }
    }
    times
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_for_a_core_and_suspension_are_not_charged() {
        let ms = Duration::from_millis;
        assert_eq!(without_starvation(ms(300), ms(0)), ms(300));
        assert_eq!(without_starvation(ms(300), ms(200)), ms(100));
        assert_eq!(without_starvation(ms(300), ms(9000)), ms(15));
        assert_eq!(without_suspension(ms(3_600_000)), ms(500));
    }
}
