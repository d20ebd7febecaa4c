//! How much memory and cache a long run takes, as seen from outside.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::thread;
use std::time::Duration;

use walkdir::WalkDir;

const PERIOD: Duration = Duration::from_millis(250);
/// The cache is weighed once in so many periods, since that takes long.
const PERIODS_PER_WEIGHING: usize = 20;
const BUGS_PER_LINE: usize = 20;

/// The most that was seen of each. Sizes are in MiB.
#[derive(Clone, Copy, Default)]
struct Peaks {
    own: u64,
    jvms: usize,
    one_jvm: u64,
    all: u64,
    checkouts: usize,
    cache: u64,
}

/// Runs patchdeck with the arguments and an empty cache, and prints a line for each span of bugs.
pub fn watch(arguments: &[String]) -> ExitCode {
    let cache = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
    command.args(arguments).env("PATCHDECK_CACHE", cache.path()).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();

    let mut spans: Vec<Peaks> = Vec::new();
    let mut periods = 0;
    while child.try_wait().unwrap().is_none() {
        let span = entries(&cache.path().join("results")).saturating_sub(1) / BUGS_PER_LINE;
        spans.resize(spans.len().max(span + 1), Peaks::default());
        spans[span].look_at_processes(child.id());
        if periods % PERIODS_PER_WEIGHING == 0 {
            spans[span].look_at_cache(cache.path());
        }
        periods += 1;
        thread::sleep(PERIOD);
    }

    println!("from bug  own MiB  JVMs  one JVM MiB  all MiB  checkouts  cache MiB");
    for (span, Peaks { own, jvms, one_jvm, all, checkouts, cache }) in spans.iter().enumerate() {
        let first = span * BUGS_PER_LINE + 1;
        println!("{first:>8} {own:>8} {jvms:>5} {one_jvm:>12} {all:>8} {checkouts:>10} {cache:>10}");
    }
    ExitCode::from(u8::from(!child.wait().unwrap().success()))
}

impl Peaks {
    fn look_at_processes(&mut self, patchdeck: u32) {
        let all = with_descendants(patchdeck);
        let is_jvm = |process: &u32| read(*process, "comm").starts_with("java");
        let jvms: Vec<u64> = all.iter().copied().filter(is_jvm).map(resident_mib).collect();
        self.own = self.own.max(resident_mib(patchdeck));
        self.jvms = self.jvms.max(jvms.len());
        self.one_jvm = jvms.into_iter().fold(self.one_jvm, u64::max);
        self.all = self.all.max(all.into_iter().map(resident_mib).sum());
    }

    fn look_at_cache(&mut self, cache: &Path) {
        let files = WalkDir::new(cache).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
        self.cache = self.cache.max(files.map(|file| file.len()).sum::<u64>() >> 20);
        self.checkouts = self.checkouts.max(entries(&cache.join("checkouts")));
    }
}

fn entries(dir: &Path) -> usize {
    fs::read_dir(dir).map_or(0, Iterator::count)
}

fn with_descendants(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    let children = lists.split_whitespace().filter_map(|child| child.parse().ok());
    children.flat_map(with_descendants).chain([process]).collect()
}

fn resident_mib(process: u32) -> u64 {
    let status = read(process, "status");
    let kib = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
    kib.unwrap_or(0_u64) >> 10
}

/// Empty once the process is gone.
fn read(process: u32, file: &str) -> String {
    fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default()
}
