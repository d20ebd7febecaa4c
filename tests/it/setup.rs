//! `init` and `doctor`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::support::model::{ModelServer, Response};
use crate::support::tiny::{Tiny, said};

/// The binary, on a machine whose PATH is `bin` alone.
fn patchdeck(top: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
    command.args(words.split(' ')).current_dir(top).env("PATH", top.join("d4j/framework/bin"));
    command.env("PATCHDECK_CACHE", top.join("cache"));
    command
}

/// Just enough of Defects4J to list its bugs.
fn catalog(top: &Path) {
    for (name, text) in [
        ("README.md", "Defects4J -- version 3.0.1\n"),
        ("framework/bin/defects4j", "#!/bin/sh\n"),
        ("framework/projects/Lang/active-bugs.csv", "bug.id\n1\n3\n4\n"),
        ("framework/projects/Lang/deprecated-bugs.csv", "bug.id\n2\n"),
    ] {
        let path = top.join("d4j").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
}

#[test]
fn init_lists_active_bugs_and_overwrites_nothing() {
    let top = tempfile::tempdir().unwrap();
    catalog(top.path());
    let run = |words, code| said(&patchdeck(top.path(), words).output().unwrap(), code);
    assert!(run("init e --bugs Lang-2", 2).contains("deprecated"));
    assert!(!top.path().join("e").exists());
    assert!(run("init e --bugs lang-1..3", 0).contains("2 bugs"));
    assert!(run("init e --bugs all", 2).contains("exists already"));
    assert_eq!(fs::read_to_string(top.path().join("e/manifest.csv")).unwrap(), "bug_id\nLang-1\nLang-3\n");
}

#[test]
fn without_defects4j_init_takes_only_numbered_bugs_and_doctor_names_the_fix() {
    let top = tempfile::tempdir().unwrap();
    let run = |words, code| said(&patchdeck(top.path(), words).output().unwrap(), code);
    assert!(run("init e --bugs Lang", 1).contains("found no defects4j"));
    assert!(run("init e --bugs Lnag-1", 2).contains("did you mean Lang-1?"));
    assert!(run("init e --bugs Lang-1,Cli-5", 0).contains("will be checked when work starts"));
    let report = run("doctor e", 1);
    assert!(report.contains("FAIL  Defects4J found no defects4j") && report.contains("fill in [model]"), "{report}");
}

#[test]
fn doctor_passes_a_sound_experiment_and_lists_every_fault_of_another() {
    let server = ModelServer::sequence([Response::text("ready"), Response::error(401, "who?")]);
    let tiny = Tiny::new(2, &format!("arms = ['vanilla', 'ochiai']\n{}seed = 1", server.settings("anthropic")));
    let report = tiny.expect("doctor", 0);
    for line in
        ["ok    manifest  2 bugs", "ok    Java      JDK", "loopback answered", "takes no seed", "with your rights"]
    {
        assert!(report.contains(line), "{report}");
    }
    assert_eq!(server.requests().len(), 1);

    tiny.set(&format!("validation.wrap = ['false']\n{}", server.settings("openai")));
    tiny.write("manifest.csv", "bug_id\nbea\n");
    let report = tiny.expect("doctor", 1);
    for line in ["did you mean bee?", "FAIL  wrap      fix `wrap`", "refused the key", "3 things to fix"] {
        assert!(report.contains(line), "{report}");
    }

    tiny.set(&format!("{}api_key_env = 'PATCHDECK_TEST_UNSET'", server.settings("openai")));
    assert!(tiny.expect("doctor", 1).contains("PATCHDECK_TEST_UNSET is not set"));
}
