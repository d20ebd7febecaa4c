//! The top of `--help`, with the commands in groups, which clap cannot do itself.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Begin", &["demo", "init", "mine", "doctor"]),
    ("Check a bug, with no model", &["controls", "try", "prompt", "debug"]),
    ("Run", &["run", "submit", "watch", "status", "pause", "resume", "stop", "retry"]),
    ("Review", &["review", "refute", "show", "mark", "import"]),
    ("Publish", &["report", "verify", "export"]),
    ("Upkeep", &["clean", "completions"]),
];

const EXAMPLES: &str = "Examples:
  patchdeck demo
  patchdeck init my-experiment --bugs Lang-1,Cli-5
  patchdeck run my-experiment

`patchdeck COMMAND --help` tells more.
Exit code 0: the job was done. 1: it could not be done, or not all of it. 2: wrong usage or settings.";

pub fn grouped(command: Command) -> Command {
    let heading = *command.get_styles().get_header();
    let mut list = String::new();
    for (group, names) in GROUPS {
        let _ = writeln!(list, "{heading}{group}:{heading:#}");
        for member in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let _ = writeln!(list, "  {:<12} {}", member.get_name(), member.get_about().unwrap_or_default());
        }
        list.push('\n');
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}");
    command.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{options}\n\n{EXAMPLES}\n"))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let cli = super::super::Cli::command();
        let mut commands: Vec<&str> = cli.get_subcommands().map(Command::get_name).collect();
        let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(commands, grouped);
    }
}
