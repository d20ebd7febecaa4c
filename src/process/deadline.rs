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
    /// By thread, at the last accounting. They are first read at the first tick, which most requests never reach.
    threads: Option<HashMap<PathBuf, ThreadTimes>>,
    busy: Duration,
}

#[derive(Clone, Copy, Default)]
struct ThreadTimes {
    running: Duration,
    waiting_for_a_core: Duration,
}

impl ThreadTimes {
    fn since(self, before: Self) -> Self {
        Self {
            running: self.running.saturating_sub(before.running),
            waiting_for_a_core: self.waiting_for_a_core.saturating_sub(before.waiting_for_a_core),
        }
    }
}

impl Deadline {
    pub fn new(limit: Duration, process: u32) -> Self {
        Self {
            limit,
            process,
            last_tick: Instant::now(),
            charged: Duration::ZERO,
            unaccounted: Duration::ZERO,
            threads: None,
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
        let is_near = self.charged + self.unaccounted >= self.limit;
        if self.threads.is_none() || self.unaccounted >= ACCOUNTING_PERIOD || is_near {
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

    /// The CPU time that was used from the first tick up to the last accounting. Zero where the system does not tell.
    pub fn busy(&self) -> Duration {
        self.busy
    }

    fn account(&mut self) {
        let threads = thread_times(self.process);
        let earlier = self.threads.as_ref().unwrap_or(&threads);
        let mut longest = ThreadTimes::default();
        for (thread, now) in &threads {
            let spent = now.since(earlier.get(thread).copied().unwrap_or_default());
            longest.running = longest.running.max(spent.running);
            longest.waiting_for_a_core = longest.waiting_for_a_core.max(spent.waiting_for_a_core);
            self.busy += spent.running;
        }
        self.threads = Some(threads);
        self.charged += without_starvation(std::mem::take(&mut self.unaccounted), longest);
    }
}

/// A tick that came much too late means that patchdeck did not run either.
fn without_suspension(elapsed: Duration) -> Duration {
    elapsed.min(2 * TICK)
}

/// `longest` has the longest of each time among the threads. One that waits, such as the garbage collector's, does not
/// excuse the time for which another has run.
fn without_starvation(elapsed: Duration, longest: ThreadTimes) -> Duration {
    let unstarved = elapsed.saturating_sub(longest.waiting_for_a_core);
    unstarved.max(longest.running).clamp(elapsed / SLOWEST, elapsed)
}

/// Of each thread of a process and of its descendants, since the thread began.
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

    fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    fn longest(running: u64, waiting: u64) -> ThreadTimes {
        ThreadTimes { running: ms(running), waiting_for_a_core: ms(waiting) }
    }

    #[test]
    fn the_time_that_a_thread_has_run_is_charged_while_another_waits() {
        assert_eq!(without_starvation(ms(300), longest(250, 200)), ms(250));
        assert_eq!(without_starvation(ms(300), longest(9000, 200)), ms(300));
    }

    #[test]
    fn waiting_for_a_core_and_suspension_are_not_charged() {
        assert_eq!(without_starvation(ms(300), longest(0, 0)), ms(300));
        assert_eq!(without_starvation(ms(300), longest(100, 200)), ms(100));
        assert_eq!(without_starvation(ms(300), longest(0, 9000)), ms(15));
        assert_eq!(without_suspension(ms(3_600_000)), ms(500));
    }
}
