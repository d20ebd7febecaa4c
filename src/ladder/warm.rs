//! The `warm` runner: one long-lived JVM that compiles and tests, replaced whenever a patch may
//! have left something in it.

use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use crate::jvm::{End, Jvm, TestRun};
use crate::patch::Patch;
use crate::process::Capture;
use crate::record::Status;
use crate::subject::{Built, Checkout, Selection};

const IDLE_LIMIT: Duration = Duration::from_secs(300);

pub struct Warm {
    checkout: Arc<Checkout>,
    /// A source for the JVM to practise on.
    rehearsal: Option<String>,
    jvm: Option<Jvm>,
    /// The folder being restored, and the JVM being replaced, between patches.
    readying: Option<JoinHandle<Result<Jvm>>>,
    /// The patch calls something whose effect on the JVM cannot be undone.
    is_risky: bool,
    has_tested: bool,
    last_used: Instant,
}

impl Warm {
    pub fn new(checkout: Arc<Checkout>, rehearsal: Option<String>) -> Self {
        Self {
            checkout,
            rehearsal,
            jvm: None,
            readying: None,
            is_risky: false,
            has_tested: false,
            last_used: Instant::now(),
        }
    }

    /// Why this patch needs the project's own build.
    pub fn objection(&self, patch: &Patch) -> Option<String> {
        let facts = &self.checkout.facts;
        let foreign = patch.changes.iter().find(|change| match change.before {
            Some(_) => !facts.build.main.files.contains(&change.path),
            None => !change.path.ends_with(".java") || package_folder(&self.checkout, &change.path).is_none(),
        });
        foreign
            .map(|change| format!("the patch changes {}, which is not among the sources that javac gets", change.path))
    }

    /// Gets ready for the next patch, in the background.
    pub fn finish(&mut self) {
        self.settle();
        let (checkout, rehearsal) = (Arc::clone(&self.checkout), self.rehearsal.clone());
        let kept = self.jvm.take().filter(|jvm| jvm.is_clean() && !self.is_risky);
        (self.is_risky, self.last_used) = (false, Instant::now());
        self.readying = Some(thread::spawn(move || match kept {
            Some(jvm) => checkout.restore_warm().map(|()| jvm),
            None => start(&checkout, rehearsal),
        }));
    }

    /// Waits for the background work. The next build restores the folder again.
    pub fn settle(&mut self) {
        if let Some(readying) = self.readying.take() {
            self.jvm = readying.join().ok().and_then(Result::ok);
        }
    }

    pub fn close(&mut self) {
        self.settle();
        self.jvm = None;
    }

    pub fn close_if_idle(&mut self) {
        if self.last_used.elapsed() > IDLE_LIMIT {
            self.close();
        }
    }

    pub fn build(&mut self, patch: &Patch, limit: Duration) -> Result<Built> {
        if self.readying.is_none() {
            self.finish();
        }
        let readying = self.readying.take().context("the warm JVM was not made ready")?;
        let jvm = self.jvm.insert(readying.join().map_err(|_| anyhow!("starting the warm JVM panicked"))??);
        patch.write_to(&self.checkout.warm_dir())?;
        let line = |path: &str| format!("{path}\t{}", package_folder(&self.checkout, path).unwrap_or_default());
        let changes: Vec<String> = patch.changes.iter().map(|change| line(&change.path)).collect();
        let (mut log, mut status) = (Capture::default(), Status::Fail);
        let end = jvm.request(&["compile", &changes.join("\n")], limit, &mut |event| match event {
            [kind, text] if kind == "log" && !text.is_empty() => log.push(text.trim_end()),
            [kind, passed] if kind == "compiled" && passed == "true" => status = Status::Pass,
            _ => {}
        })?;
        (self.is_risky, self.has_tested) = (!jvm.is_clean(), false);
        let log = log.finish();
        // javac reports its own crashes, such as a full heap, as a failed compilation.
        anyhow::ensure!(
            end != End::Finished || status == Status::Pass || log.contains(": error: "),
            "javac failed without an error"
        );
        Ok(Built { status: if end == End::TimedOut { Status::Timeout } else { status }, log })
    }

    /// `plain` gives each run a new JVM, so a run here gets one too where an earlier run left traces.
    pub fn test(&mut self, selection: Selection, limit: Duration, progress: &mut dyn FnMut(u32)) -> Result<TestRun> {
        let is_fit = |jvm: &Jvm| if self.has_tested { jvm.is_clean() && !self.is_risky } else { jvm.is_alive() };
        let jvm = match self.jvm.take().filter(is_fit) {
            Some(jvm) => jvm,
            None => Jvm::start(self.checkout.tools(), &self.checkout.warm_dir(), &self.checkout.facts.build)?,
        };
        self.has_tested = true;
        selection.run_in(self.jvm.insert(jvm), &self.checkout, limit, progress)
    }
}

impl Drop for Warm {
    /// The background work holds the checkout, which the next user must find unlocked.
    fn drop(&mut self) {
        self.settle();
    }
}

fn start(checkout: &Checkout, rehearsal: Option<String>) -> Result<Jvm> {
    let mut jvm = checkout.start_jvm()?;
    if let Some(source) = rehearsal {
        // A small project compiles quickly enough without much practice.
        let times = (checkout.facts.build.main.files.len() * 5).saturating_sub(40).clamp(2, 100).to_string();
        let package = package_folder(checkout, &source).unwrap_or_default();
        jvm.request(&["rehearse", &source, &package, &times], checkout.tools().setup_timeout(), &mut |_| ())?;
    }
    Ok(jvm)
}

/// `a/b` of `src/a/b/C.java`; `None` outside the main source folders.
fn package_folder(checkout: &Checkout, path: &str) -> Option<String> {
    let inside = checkout.facts.main_dirs.iter().find_map(|dir| Path::new(path).strip_prefix(dir).ok())?;
    Some(inside.parent()?.display().to_string())
}
