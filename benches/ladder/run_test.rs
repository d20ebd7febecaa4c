//! An agent's `run_test` on the triggers: a scripted model tries each of a bug's patches.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::Case;

/// The milliseconds of each call that compiled a patch, as the trajectory has them.
pub fn millis(scratch: &Path, bug: &str, cases: &[Case]) -> Vec<f64> {
    let dir = tempfile::tempdir_in(scratch).unwrap().keep();
    let settings = "arms = ['tester']\nmax_rounds = 1\nvalidation.sandbox = true\n\
                    model = { provider = 'replay', replies = '.' }\narm.tester = { tools = ['run_test'], max_steps = 1000 }";
    fs::write(dir.join("experiment.toml"), settings).unwrap();
    fs::write(dir.join("manifest.csv"), format!("bug_id\n{bug}\n")).unwrap();

    let step =
        |case: &Case| format!("[[step]]\ntool = 'run_test'\narguments.patch = {}\n", toml::Value::from(&*case.patch));
    fs::create_dir(dir.join(bug)).unwrap();
    fs::write(dir.join(bug).join("1.toml"), cases.iter().map(step).collect::<String>() + "[[step]]\n").unwrap();

    let mut command = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
    command.arg("run").arg(&dir).args(["--headless", "--jobs", "1"]).env("PATCHDECK_CACHE", scratch.join("cache"));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{bug}: {}", String::from_utf8_lossy(&output.stderr));

    let trajectory = fs::read(dir.join(format!("prompts/{bug}/tester.s1.a1.r1.trajectory.json"))).unwrap();
    let steps: Vec<Value> = serde_json::from_slice(&trajectory).unwrap();
    let has_run = |step: &&Value| step["outcome"] == "tests_passed" || step["outcome"] == "tests_failed";
    steps.iter().filter(has_run).map(|step| step["millis"].as_f64().unwrap()).collect()
}
