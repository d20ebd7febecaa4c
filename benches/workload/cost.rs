//! What some commands cost, by the clock and in CPU time.

use std::fs;
use std::iter::Sum;
use std::time::Instant;

use serde::{Deserialize, Serialize};

/// Linux counts CPU time in hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;

/// In seconds.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cost {
    pub clock: f64,
    pub cpu: f64,
}

impl Cost {
    /// The CPU time is that of the processes which `work` starts and waits for.
    pub fn of<T>(work: impl FnOnce() -> T) -> (Self, T) {
        let began = Instant::now();
        let cpu_before = childrens_cpu();
        let result = work();
        (Self { clock: began.elapsed().as_secs_f64(), cpu: childrens_cpu() - cpu_before }, result)
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |sum, cost| Self { clock: sum.clock + cost.clock, cpu: sum.cpu + cost.cpu })
    }
}

/// The fields `cutime` and `cstime`.
fn childrens_cpu() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").expect("this benchmark needs Linux");
    let (_, fields) = stat.rsplit_once(") ").unwrap();
    fields.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / TICKS_PER_SECOND
}
