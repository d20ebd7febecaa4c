//! The default of `--jobs`: one workspace a core, while each has memory for its warm JVM and for Ant's.

use std::{env, fs, thread};

use crate::config::ValidationSettings;

pub fn default_jobs(settings: &ValidationSettings) -> usize {
    let cores = cores();
    let bytes_per_job = (2 * settings.heap_mib() + 512) << 20;
    let by_memory = memory_limits(cores).into_iter().flatten().map(|bytes| (bytes / bytes_per_job) as usize);
    by_memory.fold(cores, usize::min).max(1)
}

fn cores() -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    granted("SLURM_CPUS_ON_NODE").map_or(cores, |cpus| cores.min(cpus as usize))
}

/// In bytes.
fn memory_limits(cores: usize) -> [Option<u64>; 3] {
    let number =
        |path: &str, word: usize| fs::read_to_string(path).ok()?.split_whitespace().nth(word)?.parse::<u64>().ok();
    let machine_kib = number("/proc/meminfo", 1);
    let slurm_mib = granted("SLURM_MEM_PER_NODE").or_else(|| Some(granted("SLURM_MEM_PER_CPU")? * cores as u64));
    [machine_kib.map(|kib| kib << 10), number("/sys/fs/cgroup/memory.max", 0), slurm_mib.map(|mib| mib << 20)]
}

/// Not every cluster confines a task to what it was granted.
fn granted(variable: &str) -> Option<u64> {
    env::var(variable).ok()?.parse().ok().filter(|amount| *amount > 0)
}
