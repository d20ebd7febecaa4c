//! The baseline: Defects4J's own commands, as a careful script would use them.

use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;

fn run(dir: &Path, program: &str, arguments: &[&str]) -> Output {
    Command::new(program).args(arguments).current_dir(dir).env("LC_ALL", "en_US.UTF-8").output().expect(program)
}

/// Seconds to reject each diff in one reused, built checkout: an incremental `defects4j compile`,
/// then `defects4j test -t` on each trigger up to the first that fails.
pub fn seconds<'a>(scratch: &Path, bug: &str, diffs: impl Iterator<Item = &'a Path>) -> Vec<f64> {
    let dir = scratch.join(format!("by-hand-{bug}"));
    let (project, number) = bug.rsplit_once('-').unwrap();
    let checkout = ["checkout", "-p", project, "-v", &format!("{number}b"), "-w", dir.to_str().unwrap()];
    assert!(
        run(scratch, "defects4j", &checkout).status.success() && run(&dir, "defects4j", &["compile"]).status.success()
    );
    let triggers = String::from_utf8(run(&dir, "defects4j", &["export", "-p", "tests.trigger"]).stdout).unwrap();
    let time = |diff: &Path| {
        let diff = diff.to_str().unwrap();
        assert!(run(&dir, "git", &["apply", "--allow-empty", diff]).status.success(), "git refuses {diff}");
        let began = Instant::now();
        if run(&dir, "defects4j", &["compile"]).status.success() {
            let passes =
                |trigger| run(&dir, "defects4j", &["test", "-t", trigger]).stdout.starts_with(b"Failing tests: 0");
            if triggers.lines().all(passes) {
                println!("  {bug}: by hand, an incremental build lets {diff} past the triggers");
            }
        }
        let seconds = began.elapsed().as_secs_f64();
        assert!(run(&dir, "git", &["apply", "--allow-empty", "-R", diff]).status.success());
        seconds
    };
    diffs.map(time).collect()
}
