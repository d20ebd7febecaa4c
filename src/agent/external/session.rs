//! One run of an external agent, from its fresh tree to what it leaves there.

use std::cell::RefCell;
use std::fs;
use std::io::{Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::command::{Agent, Folders, USAGE_FILE};
use super::files::read_inside;
use super::test_requests::{TestRequest, TestRequests};
use super::tree::{AgentTree, Edits};
use super::usage::AgentReport;
use crate::config::ArmSettings;
use crate::patch::Patch;
use crate::process::{self, Finished, Line};
use crate::record::ToolOutcome;
use crate::store::Lock;
use crate::subject::{Checkout, Mirror};

const MOST_USAGE_BYTES: u64 = 256 << 20;

/// What the engine does for an agent while it runs.
pub trait SessionEvents {
    fn printed(&mut self, line: &str);

    /// An error is the harness's.
    fn run_tests(&mut self, patch: &Patch, tests: &[String]) -> Result<(ToolOutcome, String)>;
}

pub struct Session<'a> {
    agent: &'a Agent,
    tree: AgentTree<'a>,
    requests: TestRequests,
    dir: Scratch,
}

pub struct Ended {
    /// With no key in its texts.
    pub finished: Finished,
    pub edits: Edits,
    pub report: AgentReport,
    /// Why a test run that it asked for could not be made.
    pub harness_error: Option<anyhow::Error>,
}

impl<'a> Session<'a> {
    pub fn prepare(agent: &'a Agent, checkout: &'a Checkout) -> Result<Self> {
        let dir = Scratch::claim(checkout)?;
        let Folders { tree, home, tests } = dir.folders();
        fs::create_dir_all(home)?;
        Ok(Self { agent, tree: AgentTree::make(checkout, tree)?, requests: TestRequests::open(&tests)?, dir })
    }

    pub fn run(self, arm: &ArmSettings, task: &str, events: &mut dyn SessionEvents) -> Result<Ended> {
        let folders = self.dir.folders();
        let (command, _gateway) = self.agent.command(&folders)?;
        let mut input = tempfile::tempfile()?;
        input.write_all(task.as_bytes())?;
        input.rewind()?;

        let events = RefCell::new(events);
        let mut harness_error = None;
        let on_tick = &mut || {
            for request in self.requests.take() {
                harness_error = harness_error.take().or(self.serve(&request, *events.borrow_mut()).err());
            }
        };
        let on_line = &mut |line: &Line| {
            let (Line::Stdout(text) | Line::Stderr(text)) = line;
            events.borrow_mut().printed(&self.agent.hide_secrets(text));
        };
        let finished = process::run_watching(command, input.into(), arm.time_limit(), on_tick, on_line)?;
        let stdout = self.agent.hide_secrets(&finished.stdout);
        let stderr = self.agent.hide_secrets(&finished.stderr);

        let usage_file = read_inside(&folders.home, USAGE_FILE, MOST_USAGE_BYTES).unwrap_or_default();
        let usage_file = self.agent.hide_secrets(&String::from_utf8_lossy(&usage_file));
        let report = AgentReport::read(arm.agent_usage.unwrap_or_default(), &usage_file, &stdout);
        Ok(Ended {
            finished: Finished { stdout, stderr, ..finished },
            edits: self.tree.edits()?,
            report,
            harness_error,
        })
    }

    /// The agent gets an answer whatever happens, and the harness's error is none of its business.
    fn serve(&self, request: &TestRequest, events: &mut dyn SessionEvents) -> Result<()> {
        match self.tree.edits().and_then(|edits| events.run_tests(&edits.patch, &request.tests)) {
            Ok((outcome, report)) => self.requests.answer(request, outcome, &report),
            Err(error) => {
                self.requests.answer(request, ToolOutcome::Refused, "The test harness has failed. Stop here.")?;
                Err(error)
            }
        }
    }
}

/// A folder in the cache, which is emptied before and after its use.
struct Scratch {
    path: PathBuf,
    _lock: Lock,
}

impl Scratch {
    fn claim(checkout: &Checkout) -> Result<Self> {
        let (path, lock) = checkout.claim_dir("agent")?;
        Mirror::empty().restore(&path).context("cannot clear the agent's folder")?;
        Ok(Self { path, _lock: lock })
    }

    fn folders(&self) -> Folders {
        Folders { tree: self.path.join("project"), home: self.path.join("home"), tests: self.path.join("tests") }
    }
}

impl Drop for Scratch {
    /// Should this fail, so will the next claim, which says why.
    fn drop(&mut self) {
        let _ = Mirror::empty().restore(&self.path);
    }
}
