//! `submit`: its script under stand-ins for Slurm's commands, and on a real Slurm of one node.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::model::{ModelServer, Response};
use crate::support::tiny::{Running, Tiny, bug_of, files, reply, said, wait_until};

/// Two bugs, and a model that fails in round 1 and, until it is released, never answers in round 2.
struct Lab {
    tiny: Tiny,
    server: ModelServer,
    released: Arc<AtomicBool>,
    scratch: PathBuf,
}

impl Lab {
    fn new() -> Self {
        let released = Arc::new(AtomicBool::new(false));
        let is_released = Arc::clone(&released);
        let server = ModelServer::start(move |request| {
            let bug = bug_of(request.messages()[0]);
            match request.round() {
                1 => Response::text(reply(bug, "return 2;")),
                _ if is_released.load(Ordering::SeqCst) => Response::text(reply(bug, "return 1;")),
                _ => Response::Stall("Let me see".into()),
            }
        });
        let tiny = Tiny::new(2, &server.settings("openai"));
        let scratch = tiny.top.path().join("scratch");
        fs::create_dir(&scratch).unwrap();
        Self { tiny, server, released, scratch }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.tiny.top.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Puts a program first on the `PATH` of `command`.
    fn stand_in<'a>(&self, name: &str, body: &str, command: &'a mut Command) -> &'a mut Command {
        let program = self.path("bin").join(name);
        fs::create_dir_all(self.path("bin")).unwrap();
        fs::write(&program, format!("#!/bin/sh\ncd \"$(dirname \"$0\")/..\"\n{body}\n")).unwrap();
        fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
        command.env("PATH", format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap()))
    }

    /// Starts the saved script as Slurm would.
    fn task(&self, index: u32) -> Running {
        let mut command = Command::new("sh");
        command.arg(self.path("script")).env_remove("SLURM_TMPDIR").env("TMPDIR", &self.scratch);
        command.env("SLURM_ARRAY_JOB_ID", "7").env("SLURM_ARRAY_TASK_ID", index.to_string());
        Running::start(self.stand_in("scontrol", "echo \"$@\" >>scontrol", &mut command))
    }

    fn calls(&self, round: usize) -> usize {
        self.server.requests().iter().filter(|request| request.round() == round).count()
    }

    fn rounds(&self) -> Vec<String> {
        let line = |receipt: &serde_json::Value| {
            format!("{} {} {}", receipt["bug_id"], receipt["round"], receipt["plausible"])
        };
        self.tiny.receipts().iter().map(|receipt| line(receipt).replace('"', "")).collect()
    }

    fn scratch_is_empty(&self) -> bool {
        fs::read_dir(&self.scratch).unwrap().next().is_none()
    }
}

fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[test]
fn a_task_stops_cleanly_and_resumes() {
    let lab = Lab::new();
    let mut submit = lab.tiny.command("submit --shards 2 -- --time=10 -p");
    let sbatch = "printf '%s\\n' \"$@\" >arguments; cat >script; echo Submitted batch job 7";
    let told = said(&lab.stand_in("sbatch", sbatch, submit.arg("two words")).output().unwrap(), 0);
    assert!(told.contains("Submitted batch job 7"), "{told}");
    assert_eq!(lab.read("arguments"), "--time=10\n-p\ntwo words\n");

    // Only the task that runs out of time has to requeue itself.
    for (calls, sent, requeued) in [(1, Signal::TERM, ""), (2, Signal::USR1, "requeue 7_2\n")] {
        let mut task = lab.task(2);
        wait_until("round 2 is under way", || lab.calls(2) == calls);
        assert!(!lab.scratch_is_empty());
        signal(&task.0, sent);
        assert_eq!(task.exit_code(), Some(1));
        assert_eq!(lab.read("scontrol"), requeued);
        assert!(lab.scratch_is_empty());
    }
    lab.released.store(true, Ordering::SeqCst);
    assert_eq!(lab.task(2).exit_code(), Some(0));
    assert_eq!(lab.rounds(), ["bee 1 false", "bee 2 true"]);
    assert_eq!(lab.calls(1), 1);
}

#[test]
fn the_printed_script_holds_the_users_options() {
    let lab = Lab::new();
    let mut print = lab.tiny.command("submit --shards 2 --print --cache /node/cache -- --mem=8G --comment");
    let script = said(&lab.stand_in("sbatch", "touch called", print.arg("say \"hi\"")).output().unwrap(), 0);
    for line in [
        "#SBATCH --array=1-2",
        "#SBATCH --export=ALL",
        r#"#SBATCH --mem=8G --comment "say \"hi\"""#,
        "cache=/node/cache",
    ] {
        assert!(script.lines().any(|printed| printed == line), "{line}: {script}");
    }
    assert!(!lab.path("called").exists());
}

#[test]
fn what_cannot_run_is_not_submitted() {
    let lab = Lab::new();
    let submit = |words: &str, code| {
        let sbatch = "touch called; echo no such partition >&2; exit 1";
        said(&lab.stand_in("sbatch", sbatch, &mut lab.tiny.command(words)).output().unwrap(), code)
    };
    assert!(submit("submit --shards 3", 2).contains("more than the manifest's 2 bugs"));
    lab.tiny.set("");
    assert!(submit("submit --shards 1", 2).contains("[model]"));
    assert!(!lab.path("called").exists());

    lab.tiny.set(&lab.server.settings("openai"));
    let refused = submit("submit --shards 1", 1);
    assert!(refused.contains("no such partition") && refused.contains("sbatch failed"), "{refused}");
}

/// A cluster of `tests/it/support/slurm-node`, which ends with the test.
struct Slurm {
    node: Child,
    dir: tempfile::TempDir,
}

impl Slurm {
    fn start() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = free.map(|listener| listener.local_addr().unwrap().port().to_string());
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/support/slurm-node");
        let mut slurm = Self { node: Command::new(script).arg(dir.path()).args(ports).spawn().unwrap(), dir };
        wait_until("Slurm is up", || {
            assert_eq!(slurm.node.try_wait().unwrap(), None, "Slurm did not start");
            slurm.dir.path().join("ready").exists()
        });
        slurm
    }

    fn run(&self, command: &mut Command) -> String {
        let output = command.env("SLURM_CONF", self.dir.path().join("slurm.conf")).output().unwrap();
        said(&output, 0);
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn tell(&self, words: &str) -> String {
        let mut words = words.split(' ');
        self.run(Command::new(words.next().unwrap()).args(words))
    }
}

impl Drop for Slurm {
    fn drop(&mut self) {
        if matches!(self.node.try_wait(), Ok(None)) {
            signal(&self.node, Signal::TERM);
        }
        let _ = self.node.wait();
    }
}

#[test]
#[ignore = "needs Debian's slurmctld, slurmd, slurm-client and munge, and takes minutes"]
fn an_array_on_real_slurm_survives_preemption_and_its_time_limit() {
    let lab = Lab::new();
    let slurm = Slurm::start();
    let mut submit = lab.tiny.command("submit --shards 2 -- --parsable --time=60");
    let job = slurm.run(submit.env("TMPDIR", &lab.scratch));
    wait_until("both tasks are in round 2", || lab.calls(2) == 2);

    slurm.tell("sbatch --partition=urgent --cpus-per-task=2 --output=/dev/null --wrap=true");
    wait_until("both pre-empted tasks are back in round 2", || lab.calls(2) == 4);

    // A limit less than a minute away has Slurm warn the task. The limit is lifted before it can strike.
    let details = slurm.tell(&format!("squeue --noheader --jobs={job}_1 --format=%M"));
    let minutes: u32 = details.split(':').next().unwrap().parse().unwrap();
    slurm.tell(&format!("scontrol update JobId={job}_1 TimeLimit={}", minutes + 2));
    wait_until("the task has requeued itself", || {
        slurm.tell(&format!("scontrol show job {job}_1")).contains("Restarts=2")
    });
    slurm.tell(&format!("scontrol update JobId={job}_1 TimeLimit=60"));

    lab.released.store(true, Ordering::SeqCst);
    slurm.tell(&format!("scontrol requeue {job}_2"));
    wait_until("every round has its receipt", || lab.rounds().len() == 4);
    wait_until("the queue is empty", || slurm.tell("squeue --noheader").is_empty());

    assert_eq!(lab.rounds(), ["ant 1 false", "ant 2 true", "bee 1 false", "bee 2 true"]);
    assert_eq!(lab.calls(1), 2);
    assert_eq!(slurm.tell(&format!("scontrol show job {job}")).matches("JobState=COMPLETED").count(), 2);
    let logs = files(&lab.tiny.dir.join(".live/slurm")).into_iter().map(|log| fs::read_to_string(log).unwrap());
    let logs: Vec<String> = logs.collect();
    let counts = |words: &str| logs.iter().map(|log| log.matches(words).count()).collect::<Vec<_>>();
    assert_eq!((counts("stopped."), counts("requeues itself")), (vec![2, 2], vec![1, 0]), "{logs:#?}");
    assert!(lab.scratch_is_empty(), "{logs:#?}");
}
