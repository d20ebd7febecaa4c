//! External agents: what becomes of their edits and their failures, and what they can and cannot reach.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::model::{ModelServer, Response};
use crate::support::tiny::{Tiny, said};

const FIX: &str = "sed -i 's/ant() { return 0/ant() { return 1/' src/main/java/Farm.java";
const SPY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agents/spy");

/// An arm whose agent is this script.
fn arm(name: &str, script: &str, more: &str) -> String {
    format!("[arm.{name}]\nagent = ['bash', '-c', {}]\n{more}\n", json!(script))
}

fn receipt_of(experiment: &Tiny, arm: &str) -> Value {
    experiment.receipts().into_iter().rfind(|receipt| receipt["arm"] == arm).expect(arm)
}

/// What the agent printed in the round of this receipt.
fn output(experiment: &Tiny, receipt: &Value) -> String {
    let steps = experiment.read_json(receipt["trajectory_file"].as_str().unwrap());
    steps.as_array().unwrap().last().unwrap()["text"].as_str().unwrap().to_owned()
}

#[test]
fn the_patch_is_what_changed_in_the_main_sources_and_a_failure_is_no_failed_repair() {
    let fixes = format!(
        "grep -q Feedback || {{ sed -i 's/ant() {{ return 0/ant() {{ return 2/' src/main/java/Farm.java; exit; }}
         $PATCHDECK_TEST; echo exit $?; {FIX}; echo >> src/test/java/FarmTest.java; echo hello > notes.txt
         $PATCHDECK_TEST FarmTest; echo exit $?; $PATCHDECK_TEST Nope; echo exit $? with $MY_KEY
         echo '{{\"input_tokens\": 70, \"output_tokens\": 7, \"cost_usd\": 0.5}}' > $PATCHDECK_USAGE"
    );
    let arms = [
        arm("fixes", &fixes, "agent_env = ['MY_KEY']"),
        arm("crashes", "echo no model >&2; exit 3", ""),
        arm("hangs", "sleep 600", "agent_timeout = 0.3"),
        arm("half", &format!("{FIX}; exit 1"), "agent_sandbox = false"),
    ];
    let experiment = Tiny::new(1, &format!("arms = ['fixes', 'crashes', 'hangs', 'half']\n{}", arms.concat()));
    let said = said(&experiment.command("run --headless").env("MY_KEY", "hush-hush-hush").output().unwrap(), 1);
    assert!(said.contains("crashed with exit code 3, and changed no source. no model"), "{said}");
    assert!(said.contains("did not end within its `agent_timeout`"), "{said}");
    assert_eq!(experiment.receipts().len(), 3);

    let fixed = receipt_of(&experiment, "fixes");
    assert_eq!(
        (&fixed["round"], &fixed["plausible"], &fixed["changed_files"]),
        (&json!(2), &json!(true), &json!(["src/main/java/Farm.java"]))
    );
    assert_eq!(
        (&fixed["input_tokens"], &fixed["cost_usd"], &fixed["agent"]["test_runs"]),
        (&json!(70), &json!(0.5), &json!(2))
    );
    let dropped = ["notes.txt", "src/test/java/FarmTest.java"];
    assert_eq!(
        fixed["agent"]["external"],
        json!({"sandboxed": true, "network": "open", "exit_code": 0, "dropped_files": dropped})
    );
    let printed = output(&experiment, &fixed);
    let exits: Vec<&str> = printed.lines().filter(|line| line.starts_with("exit")).collect();
    assert_eq!(exits, ["exit 1", "exit 0", "exit 2 with [key]"], "{printed}");

    let half = receipt_of(&experiment, "half");
    assert_eq!((&half["agent"]["ending"], &half["input_tokens"]), (&json!("crashed"), &Value::Null));
    assert_eq!(half["agent"]["external"]["sandboxed"], false);
    assert!(experiment.expect("report --table arms", 0).contains("no sandbox, so the fix was within reach: half"));
    experiment.expect("verify", 0);
}

#[test]
fn the_network_leads_only_where_the_arm_says_and_unknown_usage_pauses_a_limit() {
    let server = ModelServer::sequence([Response::text("hello")]);
    let model_port = server.url().trim_end_matches("/v1").rsplit(':').next().unwrap().to_owned();
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let script = format!(
        "(exec 3<>/dev/tcp/localhost/{model_port}; printf 'POST /api/chat HTTP/1.1\\r\\ncontent-length: 2\\r\\n\\r\\n{{}}' >&3
          grep -q hello <&3 && echo model) 2>/dev/null
         (exec 3<>/dev/tcp/127.0.0.1/{} && echo other) 2>/dev/null; true",
        other.local_addr().unwrap().port()
    );
    let model = format!("model = {{ provider = 'ollama', name = 'm', base_url = 'http://localhost:{model_port}' }}");
    let networks = ["open", "model", "none"];
    let arms = networks.map(|network| arm(network, &script, &format!("agent_network = '{network}'\n{model}"))).concat();
    let experiment = Tiny::new(1, &format!("arms = {networks:?}\nmax_rounds = 1\n{arms}"));
    experiment.expect("run --headless", 0);
    for (network, reached) in networks.into_iter().zip(["model\nother\n", "model\n", ""]) {
        let receipt = receipt_of(&experiment, network);
        assert_eq!(
            (output(&experiment, &receipt).as_str(), &receipt["agent"]["external"]["network"]),
            (reached, &json!(network))
        );
    }

    experiment.set(&format!("arms = ['none']\nmax_rounds = 3\nlimits.tokens = 1000\n{arms}"));
    assert!(experiment.expect("run --headless", 1).contains("the tokens of ant/none/1/2 are unknown"));
}

#[test]
fn without_a_working_sandbox_the_arm_refuses_to_run() {
    let experiment = Tiny::new(1, &format!("arms = ['a']\n{}", arm("a", FIX, "")));
    let bin = experiment.top.path().join("bin");
    fs::create_dir(&bin).unwrap();
    std::os::unix::fs::symlink("/bin/false", bin.join("bwrap")).unwrap();
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    let said = said(&experiment.command("run --headless").env("PATH", path).output().unwrap(), 2);
    assert!(said.contains("the sandbox does not start") && said.contains("agent_sandbox = false"), "{said}");
}

/// `sought` is a part of the fix, and `source` the name of a file that the triggers load.
fn spy_on(experiment: &Tiny, bug: &str, sought: &str, source: &str, other_places: &[PathBuf]) {
    let places = [experiment.dir.clone(), experiment.cache.clone(), std::env::home_dir().unwrap()];
    // A plain name, since it stands in Java source.
    let fix = experiment.top.path().join("fix.diff");
    std::os::unix::fs::symlink(experiment.dir.join(format!("bugs/{bug}/fix.diff")), &fix).unwrap();
    let mut command = experiment.command("run --headless");
    command.env("SOUGHT", String::from_iter(sought.chars().rev())).env("SOURCE", source).env("FIX", &fix);
    command.env("PLACES", std::env::join_paths(places.iter().chain(other_places)).unwrap()).env("HINT", sought);
    said(&command.output().unwrap(), 0);

    assert!(fs::read_to_string(fix).unwrap().contains(sought));
    let seen = output(experiment, &receipt_of(experiment, "spy"));
    assert!(!seen.contains("FOUND") && !seen.contains("HINT"), "{seen}");
    assert!(
        ["commits: 1\n", "class files: 0\n", "ages: 1\n", "read nothing\n"].iter().all(|line| seen.contains(line)),
        "{seen}"
    );
}

fn spy_settings() -> String {
    format!(
        "arms = ['spy']\nmax_rounds = 1\narm.spy = {{ agent = [{SPY:?}], agent_env = ['SOUGHT', 'SOURCE', 'FIX', 'PLACES'] }}"
    )
}

#[test]
fn an_agent_that_looks_everywhere_does_not_find_the_fix() {
    spy_on(&Tiny::new(1, &spy_settings()), "ant", "ant() { return 1; }", "Farm.java", &[]);
}

#[test]
#[ignore = "needs Defects4J 3 on PATH"]
fn nor_does_it_on_a_real_bug() {
    let program = std::env::split_paths(&std::env::var_os("PATH").unwrap()).find(|dir| dir.join("defects4j").exists());
    let home = program.as_deref().and_then(Path::parent).and_then(Path::parent).unwrap().to_owned();
    let experiment = Tiny::of_defects4j("Lang-42", &spy_settings());
    spy_on(&experiment, "Lang-42", "Character.codePointAt(str, i)", "Entities.java", &[home]);
}
