//! The demo on a real server that speaks Chat Completions. `docs/models.md` says how to start one.

use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use toml::Table;

use crate::support::tiny::{files, said};

#[test]
#[ignore = "needs a model server, named in PATCHDECK_TEST_BASE_URL"]
fn a_real_server_drives_the_demo_and_its_token_counts_reach_the_receipts() {
    let url = env::var("PATCHDECK_TEST_BASE_URL").expect("set PATCHDECK_TEST_BASE_URL");
    let name = env::var("PATCHDECK_TEST_MODEL").unwrap_or_else(|_| "HuggingFaceTB/SmolLM2-135M-Instruct".into());
    let top = tempfile::tempdir().unwrap();
    let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/experiments/demo");
    let dir = top.path().join("demo");
    assert!(Command::new("cp").args(["-R", demo]).arg(&dir).status().unwrap().success());
    let mut settings: Table = fs::read_to_string(dir.join("experiment.toml")).unwrap().parse().unwrap();
    settings.extend(toml::toml! {
        arms = ["vanilla"]
        max_rounds = 1
        samples = 1
        prompt = { context_tokens = 600 }
        model = { provider = "openai", name = name, base_url = url, temperature = 0.2, seed = 1, max_output_tokens = 64 }
    });
    fs::write(dir.join("experiment.toml"), settings.to_string()).unwrap();

    let mut run = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
    run.arg("run").arg(&dir).args(["--headless", "--jobs", "1"]).env("PATCHDECK_CACHE", top.path().join("cache"));
    println!("{}", said(&run.output().unwrap(), 0));

    let receipts = files(&dir.join("receipts"));
    assert_eq!(receipts.len(), settings["subject"]["bugs"].as_table().unwrap().len());
    for path in receipts {
        let receipt: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let input = receipt["input_tokens"].as_u64().unwrap();
        let output = receipt["output_tokens"].as_u64().unwrap();
        println!("{}: {input} in, {output} out, {}, {}", receipt["bug_id"], receipt["apply_status"], receipt["call"]);
        let bytes = fs::metadata(dir.join(receipt["prompt_file"].as_str().unwrap())).unwrap().len();
        assert!((bytes / 8..bytes).contains(&input) && (1..=64).contains(&output), "{receipt:#}");
        assert_eq!(receipt["origin"], "model");
    }
}
