//! A deadline that a busy or suspended machine does not bring nearer.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub const TICK: Duration = Duration::from_millis(250);

/// However starved a group is, its clock runs at no less than this fraction of the wall's.
const SLOWEST: u32 = 20;

/// Charges a process group for the time in which it could run. On Linux, the time that its
/// threads spent waiting for a core is not charged; elsewhere only suspension is spared.
pub struct Deadline {
    limit: Duration,
    charged: Duration,
    group: u32,
    last: Instant,
    waited: HashMap<PathBuf, Duration>,
}

impl Deadline {
    pub fn new(limit: Duration, group: u32) -> Self {
        Self { limit, charged: Duration::ZERO, group, last: Instant::now(), waited: HashMap::new() }
    }

    /// Brings the clock up to date if a tick has gone by, and says whether one has.
    pub fn tick(&mut self) -> bool {
        let elapsed = self.last.elapsed();
        if elapsed < TICK {
            return false;
        }
        self.last = Instant::now();
        let waited = waiting_times(self.group);
        let growth = |(thread, now): (&PathBuf, &Duration)| {
            now.saturating_sub(self.waited.get(thread).copied().unwrap_or_default())
        };
        let starved = waited.iter().map(growth).max().unwrap_or_default();
        self.waited = waited;
        self.charged += charge(elapsed, starved);
        true
    }

    pub fn has_passed(&self) -> bool {
        self.charged >= self.limit
    }

    /// The time so far, by this clock.
    pub fn charged(&self) -> Duration {
        self.charged + self.last.elapsed()
    }
}

fn charge(elapsed: Duration, starved: Duration) -> Duration {
    // A tick that came much too late means that patchdeck did not run either.
    elapsed.saturating_sub(starved).max(elapsed / SLOWEST).min(2 * TICK)
}

/// How long each thread of the group has waited for a core since it began.
fn waiting_times(group: u32) -> HashMap<PathBuf, Duration> {
    let entries = |dir: PathBuf| fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
    let group_of = |process: &PathBuf| -> Option<u32> {
        process.file_name()?.to_str()?.parse::<u32>().ok()?;
        let stat = fs::read_to_string(process.join("stat")).ok()?;
        stat.rsplit_once(')')?.1.split_whitespace().nth(2)?.parse().ok()
    };
    let waited = |thread: PathBuf| {
        let nanos = fs::read_to_string(thread.join("schedstat")).ok()?.split(' ').nth(1)?.parse().ok()?;
        Some((thread, Duration::from_nanos(nanos)))
    };
    entries("/proc".into())
        .filter(|process| group_of(process) == Some(group))
        .flat_map(|process| entries(process.join("task")))
        .filter_map(waited)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_for_a_core_and_suspension_are_not_charged() {
        let ms = Duration::from_millis;
        assert_eq!(charge(ms(300), ms(0)), ms(300));
        assert_eq!(charge(ms(300), ms(200)), ms(100));
        assert_eq!(charge(ms(300), ms(9000)), ms(15));
        assert_eq!(charge(ms(3_600_000), ms(0)), ms(500));
    }
}
