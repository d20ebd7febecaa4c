//! Experiment folders for tests, written as an engine would write them.

use jiff::Timestamp;
use tempfile::TempDir;

use crate::config::{Plan, Settings};
use crate::record::*;
use crate::store::{EventLog, Folder, paths};

pub struct Fixture {
    pub folder: Folder,
    _dir: TempDir,
}

pub fn trial(bug: &str, arm: &str) -> TrialKey {
    TrialKey { bug_id: BugId::new(bug), arm: arm.into(), sample: 1 }
}

/// The rungs of a patch that fails at `stop`, or passes them all.
pub fn rungs(stop: Option<Rung>) -> Vec<RungRecord> {
    let climbed = Rung::ALL.into_iter().filter(|rung| stop.is_none_or(|stop| *rung <= stop));
    let record = |rung: Rung| RungRecord {
        rung,
        status: if Some(rung) == stop { Status::Fail } else { Status::Pass },
        runner: if rung == Rung::Full { Runner::Plain } else { Runner::Warm },
        millis: [31, 40, 900, 14_000][rung as usize],
        tests_run: [0, 1, 173, 2291][rung as usize],
        tests_failed: u32::from(Some(rung) == stop && rung != Rung::Compile),
        log_file: None,
    };
    climbed.map(record).collect()
}

pub fn receipt(key: &RoundKey, stop: Option<Rung>) -> Receipt {
    let rungs = rungs(stop);
    Receipt {
        apply_status: ApplyStatus::Applied,
        compile_status: status_of(&rungs, Rung::Compile),
        triggering_status: status_of(&rungs, Rung::Trigger),
        relevant_status: status_of(&rungs, Rung::Relevant),
        full_status: status_of(&rungs, Rung::Full),
        plausible: stop.is_none(),
        correct_review_status: if stop.is_none() { ReviewStatus::Queued } else { ReviewStatus::NotApplicable },
        tokens_hash: Some(crate::text::sha256(key.to_string())),
        input_tokens: Some(3000),
        output_tokens: Some(100),
        rungs,
        ..Receipt::blank(key, Origin::Scripted)
    }
}

impl Fixture {
    /// Three arms, three rounds, and a model of scripted replies.
    pub fn new(bugs: &[&str]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().join("smoke");
        std::fs::create_dir(&root).unwrap();
        std::fs::write(root.join(paths::SETTINGS), "").unwrap();
        let fixture = Self { folder: Folder::open(&root).unwrap(), _dir: dir };
        fixture.plan(bugs, "max_rounds = 3");
        fixture
    }

    pub fn plan(&self, bugs: &[&str], settings: &str) {
        let settings: Settings = toml::from_str(&format!("{settings}\n[model]\nprovider = 'replay'")).unwrap();
        let bugs = bugs.iter().copied().map(BugId::new).collect();
        let plan = Plan { format: FORMAT, settings, templates: Default::default(), bugs };
        self.folder.write_json(paths::PLAN, &plan).unwrap();
    }

    pub fn event(&self, kind: EventKind) {
        EventLog::new(&self.folder, "engine").append(kind).unwrap();
    }

    pub fn commit(&self, receipt: &Receipt) {
        self.folder.publish_receipt(receipt).unwrap();
        self.event(EventKind::Committed { key: receipt.key() });
    }

    pub fn halt(&self, trial: &TrialKey, cause: HaltCause, message: &str) {
        let bug_id = trial.bug_id.clone();
        self.event(EventKind::Halted { bug_id, trial: Some(trial.clone()), cause, message: message.into() });
    }

    pub fn prepare(&self, bug: &str, change: impl FnOnce(&mut BugRecord)) {
        let bug_id = BugId::new(bug);
        let control = |kind, stop, patch_file| Control {
            kind,
            runner: Runner::Plain,
            rungs: rungs(stop),
            failure_summary: String::new(),
            as_expected: true,
            patch_file,
        };
        let mut record = BugRecord {
            format: FORMAT,
            bug_id: bug_id.clone(),
            unreproducible: None,
            triggers: Vec::new(),
            trigger_files: Vec::new(),
            report_url: None,
            date: None,
            left_out_tests: Vec::new(),
            controls: vec![
                control(ControlKind::Empty, Some(Rung::Trigger), None),
                control(ControlKind::Broken, Some(Rung::Compile), None),
                control(ControlKind::Fix, None, Some(paths::fix(&bug_id))),
            ],
            environment_failures: Vec::new(),
            runner: Runner::Warm,
            runner_note: None,
            full_note: None,
            fix_tokens_hash: None,
            environment: Environment::default(),
            versions: Versions::default(),
        };
        change(&mut record);
        self.folder.write_json(&paths::bug(&bug_id), &record).unwrap();
        self.event(EventKind::Prepared { bug_id });
    }

    pub fn beat(&self, state: EngineState, work: Vec<Activity>) {
        let at = Timestamp::now();
        let heartbeat = Heartbeat {
            engine: "engine".into(),
            host: "node1".into(),
            shard: None,
            serves: true,
            runs_manifest: true,
            started_at: at,
            at,
            state,
            work,
        };
        self.folder.beat(&heartbeat).unwrap();
    }
}

pub fn activity(key: &RoundKey, stage: Stage) -> Activity {
    Activity {
        saved_steps: 0,
        bug_id: key.bug_id.clone(),
        round: Some(key.clone()),
        control: None,
        stage,
        since: Timestamp::now(),
        last_heard: None,
        reply: String::new(),
        rungs: Vec::new(),
    }
}
