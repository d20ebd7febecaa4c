//! The providers that need no server: `command` and `replay`.

use std::fs;

use super::support::{ask, ask_with, model_from, settings};
use crate::llm::Model;
use crate::provider::Fault;
use crate::record::{Origin, Reply};

async fn run(script: &str, more: &str) -> Result<Reply, Fault> {
    let model = model_from(&format!("[model]\nprovider = 'command'\ncommand = ['sh', '-c', '{script}']\n{more}"));
    ask_with(&model.unwrap(), &"é".repeat(100_000)).await.0
}

#[tokio::test]
async fn a_command_gets_the_prompt_in_an_empty_folder() {
    assert_eq!(run("ls -A; cat", "").await.unwrap().text, "é".repeat(100_000));
    assert_eq!(run("sleep 600 & echo early", "").await.unwrap().text, "early\n");
    assert!(run("echo half; echo sorry >&2; exit 3", "").await.unwrap_err().message.ends_with("3: sorry"));
    assert!(run("sleep 600", "timeout = 0.2").await.unwrap_err().message.contains("`timeout`"));
    assert!(run("yes", "").await.unwrap_err().message.contains("limit of 4 MiB"));
}

#[tokio::test]
async fn a_commands_output_is_decoded_and_its_thoughts_set_apart() {
    assert_eq!(run(r#"printf "caf\351""#, "").await.unwrap().text, "café");
    let reply = run(r#"printf "\357\273\277<think>Hm.</think>The patch.""#, "").await.unwrap();
    assert_eq!([reply.reasoning, reply.text], ["Hm.", "The patch."]);
}

#[tokio::test]
async fn scripted_replies_prefer_the_arms_own() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir_all(dir.path().join("r/Lang-1/vanilla")).unwrap();
    let model = Model::new(&settings("model = { provider = 'replay', replies = 'r' }"), dir.path()).unwrap();
    assert!(ask(&model).await.unwrap_err().message.contains("Lang-1/1.md"));
    for name in ["r/Lang-1/1.md", "r/Lang-1/vanilla/1.md"] {
        fs::write(dir.path().join(name), name).unwrap();
        assert_eq!(ask(&model).await.unwrap(), Reply::written(name.into(), Origin::Scripted));
    }
}
