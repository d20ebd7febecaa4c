//! Bugs from beyond Defects4J, and disguises. `docs/performance.md` and `docs/memory.md` have the figures.
//!
//! ```sh
//! cargo bench --bench subjects -- maven
//! cargo bench --bench subjects -- mining REPO SINCE CLASSPATH
//! cargo bench --bench subjects -- disguise BUG,BUG...    # with Defects4J on PATH
//! ```

mod commands;
mod disguise;
mod maven;
mod mining;

use std::env;

use anyhow::Result;

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let scratch = tempfile::tempdir()?;
    match Vec::from_iter(args.iter().map(String::as_str))[..] {
        ["maven"] => maven::measure(scratch.path()),
        ["mining", repo, since, classpath] => mining::measure(scratch.path(), repo, since, classpath),
        ["disguise", bugs] => disguise::measure(scratch.path(), bugs),
        _ => {
            println!("Name what to measure: `maven`, `mining REPO SINCE CLASSPATH` or `disguise BUG,BUG...`");
            Ok(())
        }
    }
}
