//! The checks of an arm that is an agent.

use super::problems::{Check, SECONDS};
use crate::config::model::{ModelSettings, Provider};
use crate::config::settings::ArmSettings;
use crate::record::Network;

/// `model` is the one that the arm calls.
pub fn agent(check: &mut Check, arm: &ArmSettings, model: Option<&ModelSettings>) {
    check.require(arm.tools.is_none() || arm.agent.is_none(), "agent", "an arm has either `tools` or `agent`");
    tools(check, arm, model);
    match &arm.agent {
        Some(command) => external(check, arm, command),
        None => no_external_keys(check, arm),
    }
}

fn tools(check: &mut Check, arm: &ArmSettings, model: Option<&ModelSettings>) {
    check.require(arm.max_steps.is_none() || arm.tools.is_some(), "max_steps", "`max_steps` needs `tools`");
    check.range("max_steps", arm.max_steps, 1..=1000);
    let is_command = model.is_some_and(|model| model.provider == Provider::Command);
    let message = "provider `command` cannot call tools. Choose another, or run the program as an `agent`";
    check.require(arm.tools.is_none() || !is_command, "tools", message);
}

fn no_external_keys(check: &mut Check, arm: &ArmSettings) {
    let keys = [
        ("agent_timeout", arm.agent_timeout.is_some()),
        ("agent_env", arm.agent_env.is_some()),
        ("agent_paths", arm.agent_paths.is_some()),
        ("agent_network", arm.agent_network.is_some()),
        ("agent_usage", arm.agent_usage.is_some()),
        ("agent_sandbox", arm.agent_sandbox.is_some()),
    ];
    for (key, is_set) in keys {
        check.require(!is_set, key, format_args!("`{key}` needs `agent`, the command to run"));
    }
}

fn external(check: &mut Check, arm: &ArmSettings, command: &[String]) {
    let has_program = command.first().is_some_and(|program| !program.trim().is_empty());
    check.require(has_program, "agent", "`agent` must be a command, such as [\"./my-agent\", \"--headless\"]");
    check.range("agent_timeout", arm.agent_timeout, SECONDS);
    arm.agent_env.iter().flatten().for_each(|entry| variable(check, entry));

    let network = arm.agent_network.unwrap_or_default();
    let message = "only the sandbox can limit the network. Remove `agent_network`, or `agent_sandbox`";
    check.require(network == Network::Open || arm.is_sandboxed(), "agent_network", message);
    let has_address = arm.model.as_ref().is_some_and(|model| !model.server().is_empty());
    let message = "`agent_network = \"model\"` needs the model's address. \
                   Give the arm a `model`, with `provider`, `name` and perhaps `base_url`";
    check.require(network != Network::Model || has_address, "agent_network", message);
}

fn variable(check: &mut Check, entry: &str) {
    let name = entry.split('=').next().unwrap_or_default();
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    check.require(is_name, "agent_env", "each of `agent_env` must be a variable's NAME, or NAME=value");

    let is_secret = ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|end| name.to_uppercase().ends_with(end));
    let message =
        "a key does not belong in this file, which gets shared. Export it, and give only its name in `agent_env`";
    check.require(!is_secret || name == entry, "agent_env", message);
}
