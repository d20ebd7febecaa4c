//! The cockpit of the real binary in a terminal, with a real engine, javac and JUnit behind it.

use std::process::Command;
use std::sync::{Mutex, mpsc};

use base64::Engine;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::model::{ModelServer, Response};
use crate::support::pty::Pty;
use crate::support::tiny::{Tiny, reply, wait_until};

fn status(tiny: &Tiny) -> Value {
    serde_json::from_str(&tiny.expect("status --json", 0)).unwrap()
}

/// A detached engine would outlive a test that fails.
struct StopsEngine<'a>(&'a Tiny);

impl Drop for StopsEngine<'_> {
    fn drop(&mut self) {
        let _ = self.0.command("stop").output();
    }
}

fn cockpit(tiny: &Tiny, words: &str) -> Command {
    let mut command = tiny.command(words);
    command.env("HOME", tiny.top.path()).env("XDG_CONFIG_HOME", tiny.top.path().join("config"));
    command.env("TMPDIR", tiny.top.path());
    command
}

#[test]
fn a_run_outlives_a_hang_up_and_is_reviewed_afterwards() {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let server = ModelServer::start(move |request| {
        if request.round() == 1 {
            return Response::text(reply("ant", "return 2;"));
        }
        let _ = released.lock().unwrap().recv();
        Response::text(reply("ant", "return 3 - 2;"))
    });
    let tiny = Tiny::new(1, &server.settings("openai"));
    let _stop = StopsEngine(&tiny);
    let mut pty = Pty::start(&cockpit(&tiny, "run"), 100, 30);
    pty.wait_for("round 2/5");
    pty.wait_for("calling the model");
    pty.press("p");
    pty.wait_for("pausing");
    pty.press("p");
    pty.wait_for("running");
    pty.press("[");
    pty.wait_for("return 2;");
    pty.press("l");
    pty.wait_for("Log ─ trigger fail");
    pty.wait_for("expected:<1> but was:<2>");
    pty.hang_up();
    assert_eq!(pty.exit_code(), 0);

    drop(release);
    wait_until("the run finishes with no cockpit", || status(&tiny)["state"] == "finished");
    assert_eq!(status(&tiny)["reviews"]["queued"], 1);

    let mut pty = Pty::start(&cockpit(&tiny, "watch --reviewer first"), 80, 24);
    pty.wait_for("✗✔?");
    pty.wait_for("return 3 - 2;");
    pty.press("y2");
    let patch = std::fs::read(tiny.dir.join("patches/ant/vanilla.s1.a1.r2.diff")).unwrap();
    let copied = format!("\x1b]52;c;{}\x07", base64::engine::general_purpose::STANDARD.encode(&patch));
    pty.wait_until("the clipboard", |pty| String::from_utf8_lossy(&pty.output).contains(&copied));
    pty.wait_for("If it did not arrive");
    let names = std::fs::read_dir(tiny.top.path()).unwrap().map(|entry| entry.unwrap().file_name());
    let file = names.flat_map(|name| name.into_string()).find(|name| name.starts_with("patchdeck-patch-")).unwrap();
    assert_eq!(std::fs::read(tiny.top.path().join(file)).unwrap(), patch);
    pty.press("mcthe same value\r");
    pty.wait_for("✗✔★");
    pty.press("q");
    assert_eq!(pty.exit_code(), 0);
    assert!(pty.is_restored() && pty.text().contains("come back:  patchdeck watch '"), "{}", pty.text());
    assert!(std::fs::read_to_string(tiny.dir.join("results.csv")).unwrap().contains(",true,correct,"));

    assert!(tiny.expect("mark ant/vanilla/1/1 correct", 2).contains("no plausible patch"));
    assert!(tiny.expect("mark ant correct --tie-break", 2).contains("no tie to break"));
    assert!(tiny.expect("mark ant incorrect --reviewer second --reason overfitting", 0).contains("disputed"));
    assert!(tiny.expect("mark ant unsure --reviewer third --tie-break", 0).contains("stands as unsure"));
    let shown = tiny.expect("show ant/vanilla/1/2", 0);
    assert!(
        ["first: correct: the same value", "Ledger", "+    public static"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
    let receipt: Value = serde_json::from_str(&tiny.expect("show ANT/vanilla/1/2 --json", 0)).unwrap();
    assert_eq!(receipt["correct_review_status"], "unsure");
    assert!(tiny.expect("show ant --spectrum", 0).contains("Farm.java:2"));
    assert!(tiny.expect("show ant/vanila", 2).contains("did you mean vanilla?"));
    assert!(tiny.expect("show ant/vanilla/1/3", 1).contains("has no receipt"));
}

#[test]
fn step_mode_sends_what_the_editor_saved() {
    let server = ModelServer::sequence([Response::text(reply("ant", "return 2;"))]);
    let tiny = Tiny::new(1, &server.settings("openai"));
    let _stop = StopsEngine(&tiny);
    // The editor reads a line from the keyboard, which it gets only if the cockpit has let go.
    let script = "printf 'editor> '; read -r word
        case $1 in *.md) echo \"$word\" >> \"$1\" ;; *) sed \"s/return 2;/return $word;/\" \"$1\" > \"$1.new\"; mv \"$1.new\" \"$1\" ;; esac";
    let editor = tiny.top.path().join("editor");
    std::fs::write(&editor, script).unwrap();
    let mut pty = Pty::start(cockpit(&tiny, "run --step").env("EDITOR", format!("sh {}", editor.display())), 120, 36);
    let edit = |pty: &mut Pty, key: &str, word: &str| {
        pty.press(key);
        pty.wait_until("the editor", |pty| {
            !pty.screen().alternate_screen() && pty.text().trim_end().ends_with("editor>")
        });
        pty.press(&format!("{word}\n"));
    };
    pty.wait_for("held before the call");
    assert!(server.requests().is_empty());
    edit(&mut pty, "e", "Be brief.");
    pty.wait_for("round 2/5");
    pty.wait_for("held before the call");
    assert!(server.requests()[0].messages()[0].ends_with("Be brief.\n"));
    edit(&mut pty, "E", "1");
    pty.wait_for("finished");
    pty.press("[");
    pty.wait_for("round 1/5");
    edit(&mut pty, "E", "7");
    pty.wait_for("was:<7>");
    let rounds: Vec<_> =
        tiny.receipts().iter().map(|it| format!("{} {} {}", it["arm"], it["origin"], it["plausible"])).collect();
    assert_eq!(rounds, [r#""manual" "edited" false"#, r#""vanilla" "edited" false"#, r#""vanilla" "edited" true"#]);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_stalled_call_is_cancelled_and_retried_and_a_bug_is_added() {
    let (release, released) = mpsc::channel::<()>();
    let first_call = Mutex::new(Some(released));
    let server = ModelServer::start(move |_| {
        let stall = first_call.lock().unwrap().take();
        if let Some(released) = stall {
            let _ = released.recv();
        }
        Response::text(reply("ant", "return 1;"))
    });
    let tiny = Tiny::new(1, &server.settings("openai"));
    let _stop = StopsEngine(&tiny);
    let mut pty = Pty::start(&cockpit(&tiny, "run"), 80, 24);
    pty.wait_for("No byte from the model");
    pty.press("X");
    pty.wait_for("enter cancel and retry");
    pty.press("\r");
    pty.wait_for("finished");
    drop(release);
    let rounds: Vec<_> =
        tiny.receipts().iter().map(|it| format!("{} {} {}", it["attempt"], it["round"], it["plausible"])).collect();
    assert_eq!(rounds, ["1 1 true"]);

    pty.press("+bea\r");
    pty.wait_for("unknown bug `bea`");
    pty.press("+BEE\r");
    let has_passed = |line: &str| line.contains("▸bee") && line.contains("controls passed");
    pty.wait_until("the controls of bee", |pty| pty.text().lines().any(has_passed));
    assert_eq!(std::fs::read_to_string(tiny.dir.join("manifest.csv")).unwrap(), "bug_id\nant\nbee\n");
    assert_eq!(server.requests().len(), 2, "adding a bug calls no model");
}

#[test]
fn a_signal_gives_the_terminal_back() {
    let tiny = Tiny::new(1, "");
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let mut pty = Pty::start(&cockpit(&tiny, "watch"), 80, 24);
        pty.wait_for("not started");
        assert!(!pty.is_restored());
        kill_process(Pid::from_raw(pty.id() as i32).unwrap(), signal).unwrap();
        assert_eq!(pty.exit_code(), 0);
        assert!(pty.is_restored());
    }
}

#[test]
fn it_keeps_to_what_the_terminal_can_show() {
    let tiny = Tiny::new(1, "");
    let written = |variables: &[(&str, &str)]| {
        let mut pty = Pty::start(cockpit(&tiny, "watch").envs(variables.iter().copied()), 80, 24);
        pty.wait_for("not started");
        pty.resize(50, 12);
        pty.wait_for("needs 60");
        pty.resize(60, 16);
        pty.wait_for("? help");
        pty.wait_for("Manifest");
        String::from_utf8_lossy(&pty.output).into_owned()
    };
    assert!(written(&[]).contains("38;2;"));
    let indexed = written(&[("COLORTERM", "")]);
    assert!(indexed.contains("38;5;") && !indexed.contains("38;2;"));
    let sixteen = written(&[("COLORTERM", ""), ("TERM", "xterm")]);
    assert!(sixteen.contains(";94m") && !sixteen.contains("8;5;"), "{sixteen:?}");
    let plain = written(&[("NO_COLOR", "1"), ("LC_ALL", "C")]);
    assert!(plain.is_ascii() && !plain.contains("8;5;") && !plain.contains("8;2;") && !plain.contains(";94m"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_users_theme_loads_again_when_it_is_saved() {
    let tiny = Tiny::new(1, "");
    let theme = tiny.top.path().join("config/patchdeck/themes/mine.toml");
    std::fs::create_dir_all(theme.parent().unwrap()).unwrap();
    let save = |colour: &str| std::fs::write(&theme, format!("[truecolor]\nbackground = '{colour}'\n")).unwrap();
    let has_background =
        |blue| move |pty: &mut Pty| pty.screen().cell(0, 0).unwrap().bgcolor() == vt100::Color::Rgb(0, 0, blue);
    save("#000001");
    let mut pty = Pty::start(&cockpit(&tiny, "watch --theme mine"), 160, 24);
    pty.wait_until("the theme", has_background(1));
    save("bleu");
    pty.wait_for("is no colour");
    save("#000002");
    pty.wait_until("the saved theme", has_background(2));
}

#[test]
fn wrong_usage_is_refused_with_the_fix() {
    let tiny = Tiny::new(1, "");
    assert!(tiny.expect("watch", 2).contains("needs a terminal"));
    assert!(tiny.expect("review --reviewer ../up", 2).contains("cannot name a reviewer"));
    assert_eq!(status(&tiny)["state"], "not_started");
    let mut pty = Pty::start(&cockpit(&tiny, "watch --theme drak"), 80, 24);
    assert_eq!(pty.exit_code(), 2);
    assert!(pty.text().contains("choose from dark, light, colorblind"));

    let keys = tiny.top.path().join("config/patchdeck/keys.toml");
    std::fs::create_dir_all(keys.parent().unwrap()).unwrap();
    std::fs::write(keys, "[keys]\npuase = 'x'\n").unwrap();
    let mut pty = Pty::start(&cockpit(&tiny, "watch"), 300, 24);
    assert_eq!(pty.exit_code(), 2);
    assert!(pty.text().contains("keys.toml: [keys]: there is no action `puase`; did you mean pause?"));
}
