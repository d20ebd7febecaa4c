//! Settings as they may be written into a folder that gets shared.

use std::path::{Path, PathBuf};

use super::{ModelSettings, Settings};

impl Settings {
    /// These settings without what is private to a person or a machine. A path inside `dir` becomes
    /// relative, and any other absolute path keeps only its last name. They are for the record, and
    /// for [`super::check_resume`]: work is done with the settings as loaded.
    pub fn portable(&self, dir: &Path) -> Self {
        let mut copy = self.clone();
        // A webhook's address is a secret, and says nothing of the experiment.
        copy.notify.clear();
        let subject = &mut copy.subject;
        subject.home = None;
        subject.java_home = None;

        let of_bugs = subject
            .bugs
            .values_mut()
            .flat_map(|bug| [&mut bug.root, &mut bug.repo, &mut bug.inject, &mut bug.fix, &mut bug.test_patch]);
        let of_arms = copy.arm.values_mut().map(|arm| &mut arm.template);
        let paths =
            of_bugs.chain(of_arms).chain([&mut subject.root, &mut subject.repo, &mut copy.prompt.template]).flatten();
        for path in paths.chain(&mut subject.classpath) {
            *path = shorten(path, dir);
        }

        shorten_command(&mut subject.jvm_options, dir);
        shorten_command(&mut subject.build_command, dir);
        shorten_command(&mut copy.validation.wrap, dir);
        for arm in copy.arm.values_mut() {
            arm.agent_paths.iter_mut().flatten().for_each(|path| *path = shorten(path, dir));
            arm.agent.iter_mut().chain(&mut arm.agent_env).for_each(|words| shorten_command(words, dir));
        }
        for model in copy.all_models_mut() {
            make_portable(model, dir);
        }
        copy
    }
}

fn make_portable(model: &mut ModelSettings, dir: &Path) {
    model.headers.clear();
    if let Some(url) = &mut model.base_url {
        url.truncate(url.find(['?', '#']).unwrap_or(url.len()));
    }
    model.replies = model.replies.as_deref().map(|path| shorten(path, dir));
    if let Some(command) = &mut model.command {
        shorten_command(command, dir);
    }
}

fn shorten(path: &Path, dir: &Path) -> PathBuf {
    // Every machine has these, and a sandbox's command needs them.
    let is_common = ["/", "/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/run", "/sys", "/tmp", "/usr", "/var"]
        .iter()
        .any(|common| path == Path::new(common));
    match path.strip_prefix(dir) {
        _ if path.is_relative() || is_common => path.to_owned(),
        Ok(inside) if inside.is_relative() => Path::new(".").join(inside).components().collect(),
        _ => Path::new("…").join(path.file_name().unwrap_or_default()),
    }
}

/// Also hides the value of an option such as `--api-key`.
fn shorten_command(command: &mut [String], dir: &Path) {
    let is_secret =
        |option: &str| ["key", "token", "secret", "password"].iter().any(|end| option.to_lowercase().ends_with(end));
    let mut hide_next = false;
    for word in command {
        let (option, value) = word.split_at(word.find('=').map_or(0, |at| at + 1));
        let hide = hide_next || is_secret(option.trim_end_matches('='));
        hide_next = option.is_empty() && word.starts_with('-') && is_secret(word);
        let value = if hide { "…".into() } else { shorten(Path::new(value), dir) };
        *word = format!("{option}{}", value.display());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_private_is_left() {
        let settings = crate::config::parse(
            r#"
            notify = ["curl", "https://example.org/hush"]
            subject = { home = "/home/hush/d4j", java_home = "/home/hush/jdk" }
            prompt.template = "/home/hush/exp/mine.md"
            validation.wrap = ["/home/hush/bin/box", "--bind=/home/hush/cache"]
            model = { provider = "openai", name = "m", base_url = "http://localhost/v1?code=hush" }
            models.other = { headers = { x-team = "hush" }, base_url = "http://localhost/v2?code=hush" }
            arm.own.template = "/home/hush/own.md"
            arm.cli = { agent = ["/home/hush/cli"], agent_paths = ["/home/hush/venv"], agent_env = ["A=/home/hush/a"] }
            arm.own.model = { provider = "command", command = ["llm", "--key", "hush", "--api-token=hush", "-m", "x"] }
            "#,
        )
        .unwrap();
        let dir = Path::new("/home/hush/exp");
        let portable = settings.portable(dir);
        let json = serde_json::to_string(&portable).unwrap();
        assert!(!json.contains("hush") && json.contains("./mine.md") && json.contains(r#""-m","x""#), "{json}");
        assert_eq!(portable.portable(dir), portable);
    }

    #[test]
    fn folders_that_every_machine_has_stay() {
        let mut command = ["bwrap", "--ro-bind", "/", "/", "--tmpfs", "/tmp", "--bind=/tmp/hush/box"].map(String::from);
        shorten_command(&mut command, Path::new("/home/hush/exp"));
        assert_eq!(command.join(" "), "bwrap --ro-bind / / --tmpfs /tmp --bind=…/box");
    }
}
