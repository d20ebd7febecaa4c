//! What the machine can do to a run, and what patched code can do to the machine.

use std::fs;
use std::net::TcpListener;
use std::process::Command;

use crate::support::tiny::{Tiny, files, reply, said};

/// One bug, whose rounds give its method these bodies.
fn scripted(settings: &str, bodies: &[&str]) -> Tiny {
    let model = "model = { provider = 'replay', replies = 'replies' }";
    let tiny = Tiny::new(1, &format!("max_rounds = {}\n{model}\n{settings}", bodies.len()));
    for (round, body) in (1..).zip(bodies) {
        tiny.write(&format!("replies/ant/{round}.md"), &reply("ant", body));
    }
    tiny
}

#[test]
fn a_damaged_receipt_is_named_and_left_alone() {
    let tiny = scripted("", &["return 2;", "return 1;"]);
    tiny.expect("run", 0);
    let name = "receipts/ant/vanilla.s1.a1.r1.json";
    let whole = fs::read_to_string(tiny.dir.join(name)).unwrap();
    for damaged in [&whole[..200], "", &whole.replace("\"round\": 1", "\"round\": 3")] {
        tiny.write(name, damaged);
        for command in ["run", "status"] {
            let output = tiny.expect(command, 1);
            assert!(output.contains(name) && output.contains("damaged"), "{output}");
        }
        assert_eq!(fs::read_to_string(tiny.dir.join(name)).unwrap(), damaged);
    }

    // The fix that the message gives: the round is judged again, from its saved reply.
    fs::remove_file(tiny.dir.join(name)).unwrap();
    fs::remove_dir_all(tiny.dir.join("replies/ant")).unwrap();
    tiny.expect("run", 0);
    assert_eq!(tiny.receipts().iter().map(|receipt| receipt["plausible"] == true).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_cache_path_that_java_cannot_take_is_refused_and_an_odd_one_works() {
    let mut tiny = scripted("", &["return 1;"]);
    tiny.cache = tiny.top.path().join("a:b");
    assert!(tiny.expect("run", 2).contains("set PATCHDECK_CACHE"));
    tiny.cache = tiny.top.path().join("Zoë's cache");
    tiny.expect("run", 0);
    assert_eq!(tiny.receipts()[0]["plausible"], true);
}

#[test]
fn a_test_that_prints_without_end_fills_no_disk() {
    let print = r#"String s = new String(new char[9999]).replace('\0', 'x'); while (true) { System.out.print(s); System.err.println(s); }"#;
    for runner in ["warm", "plain"] {
        let tiny = scripted(
            &format!("validation = {{ runner = '{runner}', min_timeout = 1, timeout_factor = 2, heap = '64m' }}"),
            &[print],
        )
        .with_own_cache();
        let size = || files(tiny.top.path()).iter().map(|path| path.metadata().unwrap().len()).sum::<u64>();
        let before = size();
        tiny.expect("run", 0);
        assert_eq!(tiny.receipts()[0]["triggering_status"], "timeout", "{runner}");
        let written = size() - before;
        assert!(written < 10 << 20, "{runner} left {written} bytes");
    }
}

/// The `wrap` setting, word for word from the manual.
fn documented_wrap() -> &'static str {
    let page = include_str!("../../docs/settings.md");
    let block = page.split("```toml\n").find(|block| block.starts_with("[validation]\nwrap")).unwrap();
    block.split("```").next().unwrap()
}

#[test]
#[ignore = "needs bubblewrap, and a kernel that allows user namespaces"]
fn the_documented_bubblewrap_line_confines_patched_code() {
    // Not under /tmp, which the sandbox hides altogether.
    let outside = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (file, listener) = (outside.path().join("written"), TcpListener::bind("127.0.0.1:0").unwrap());
    let attempt =
        |code: String| format!("try {{ {code}.close(); return 1; }} catch (java.io.IOException e) {{ return 2; }}");
    let write = attempt(format!("new java.io.FileOutputStream({file:?})"));
    let connect = attempt(format!("new java.net.Socket(\"127.0.0.1\", {})", listener.local_addr().unwrap().port()));
    let plausible_round = |settings: &str, bodies: &[&str]| {
        let tiny = scripted(settings, bodies);
        tiny.expect("doctor", 0);
        tiny.expect("run", 0);
        let last = tiny.receipts().pop().unwrap();
        assert_eq!(last["plausible"], true, "{last:#}");
        (last["round"].as_u64().unwrap(), last["rungs"][1]["runner"].as_str().unwrap().to_owned())
    };
    for runner in ["warm", "plain"] {
        let settings = format!("{}runner = '{runner}'\nmin_timeout = 2", documented_wrap());
        assert_eq!(
            plausible_round(&settings, &[&write, &connect, "while (true) { }", "return 1;"]),
            (4, runner.to_owned())
        );
        assert!(!file.exists());
    }
    assert_eq!(plausible_round("", &[&write]).0 + plausible_round("", &[&connect]).0, 2);
    assert!(file.exists());
}

#[test]
#[ignore = "mounts a small tmpfs, which needs `unshare` and user namespaces"]
fn a_full_disk_stops_the_run_cleanly_wherever_it_strikes() {
    let tiny = scripted("", &["return 2;", "return 1;"]).with_own_cache();
    // The experiment and then the cache go on a disk with only so many pages free. The mount ends with the shell.
    let script = r#"
        set -eu
        mkdir -p disk && mount -t tmpfs -o size=40m none disk
        rm -rf done && cp -R "$EXPERIMENT" done
        if [ "$1" = cache ]; then dir=done; PATCHDECK_CACHE=$PWD/disk/cache; else dir=disk/e; mv done "$dir"; fi
        head -c $(($2 * 4096)) /dev/zero > disk/room
        cat /dev/zero > disk/filler 2> /dev/null || rm disk/room
        "$0" run "$dir" || echo "first run: exit $?"
        rm disk/filler
        "$0" run "$dir"
        [ "$1" = cache ] || cp -R "$dir" done
    "#;
    let mut stops = 0;
    let places = (0..28).map(|pages| ("experiment", pages)).chain([0, 8, 60, 2000].map(|pages| ("cache", pages)));
    for (place, pages) in places {
        let mut command = Command::new("unshare");
        command.args(["-rm", "sh", "-c", script, env!("CARGO_BIN_EXE_patchdeck"), place, &pages.to_string()]);
        command.current_dir(tiny.top.path()).env("EXPERIMENT", &tiny.dir).env("PATCHDECK_CACHE", &tiny.cache);
        let output = said(&command.output().unwrap(), 0);
        if output.contains("first run: exit") {
            stops += 1;
            let is_named = output.contains("is full") || output.contains("No space left");
            assert!(output.contains("first run: exit 1\n") && is_named, "{place} {pages}: {output}");
        }
        let results = fs::read_to_string(tiny.top.path().join("done/results.csv")).unwrap();
        let outcomes = ["applied,pass,fail,skipped,skipped", "applied,pass,pass,pass,pass"];
        assert!(outcomes.iter().all(|outcome| results.contains(outcome)), "{place} {pages}: {output}{results}");
    }
    assert!(stops >= 20, "{stops}");
}
