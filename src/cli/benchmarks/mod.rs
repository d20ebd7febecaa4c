//! `init --from`: the bugs of another benchmark, as a subject.

mod benchmark;
mod instances;
mod programs;

pub use benchmark::Benchmark;

use std::path::Path;

use anyhow::{Result, bail};

use crate::config::UsageError;

pub fn read(path: &Path) -> Result<Benchmark> {
    if path.is_file() {
        return instances::read(path);
    }
    match programs::Suite::ALL.iter().find(|suite| suite.is_in(path)) {
        Some(suite) => suite.read(path),
        None => bail!(UsageError(format!(
            "{} is neither the top folder of QuixBugs or HumanEval-Java, nor a file of instances. Name one of those",
            path.display()
        ))),
    }
}
