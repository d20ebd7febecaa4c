//! `patchdeck import`: other tools' patches up the ladder, and into the review queue.

mod rows;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::{Context, Result, anyhow, bail};

use self::rows::Row;
use super::progress;
use crate::config::{BUILT_IN_ARMS, UsageError};
use crate::engine::{self, Experiment, Note, Shift, Submission};
use crate::patch::MAX_PATCH_BYTES;
use crate::process::Stopped;
use crate::record::{ApplyStatus, BugId, MANUAL_ARM, Origin, Receipt, Reply, is_safe_name};
use crate::store::{Folder, paths};
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Each patch leaves a receipt with its tool as the arm. A bad row is reported, the rest go on, \
and the exit code is 1. Importing the same patches again adds nothing.

Examples:
  patchdeck import my-experiment patches.jsonl         lines of {\"bug_id\", \"tool\", \"patch\"}
  patchdeck import my-experiment published/            files such as TBar/Lang-7/1.diff
  patchdeck import my-experiment out/ --tool MyTool    files such as Lang-7.diff")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// A JSON Lines file, or a folder of diffs with the bug in their path
    file: PathBuf,
    /// The tool that made all the patches [default: each row's `tool`, or the first folder not named after the bug]
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// How many bugs to work on at once [default: one a core, as far as memory goes]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Default)]
struct Tally {
    imported: AtomicUsize,
    applied: AtomicUsize,
    plausible: AtomicUsize,
    known: AtomicUsize,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let experiment = Experiment::open(&args.dir)?;
    if let Some(tool) = &args.tool {
        check_tool(&experiment, tool).map_err(UsageError)?;
    }
    let entries = rows::read(&args.file, &experiment.catalog)?;
    let total = entries.len();
    let mut by_bug: BTreeMap<BugId, Vec<Submission>> = BTreeMap::new();
    for (place, row) in entries {
        match row.and_then(|row| accept(&experiment, row, args.tool.as_deref())) {
            Ok((bug, submission)) => by_bug.entry(bug).or_default().push(submission),
            Err(why) => warn(&format!("{place} is left out: {}", text::clip(&why, 400))),
        }
    }

    let jobs = args.jobs.map_or_else(|| engine::default_jobs(&experiment.plan.settings.validation), usize::from);
    let tally = Arc::new(Tally::default());
    let counted = Arc::clone(&tally);
    let shift = Shift::begin(experiment, move |note| match note {
        Note::Committed(receipt) => counted.add(receipt),
        other => progress::print(other),
    })?;
    import_all(&shift, by_bug, jobs, &tally).and(shift.end())?;

    let [imported, applied, plausible, known] =
        [&tally.imported, &tally.applied, &tally.plausible, &tally.known].map(|count| count.load(Ordering::SeqCst));
    let left_out = total.saturating_sub(imported + known);
    writeln!(
        io::stdout(),
        "{imported} imported ({applied} applied, {plausible} plausible), {known} there already, {left_out} left out"
    )?;
    if plausible > 0 {
        let dir = super::submit::shell_word(&args.dir.to_string_lossy());
        let _ = writeln!(io::stderr(), "Plausible is not correct. To judge them: patchdeck review {dir}");
    }
    Ok(if left_out == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Tally {
    fn add(&self, receipt: &Receipt) {
        let applied = receipt.apply_status == ApplyStatus::Applied;
        self.imported.fetch_add(1, Ordering::SeqCst);
        self.applied.fetch_add(usize::from(applied), Ordering::SeqCst);
        self.plausible.fetch_add(usize::from(receipt.plausible), Ordering::SeqCst);
        let reason = if applied { String::new() } else { format!("\n    {}", receipt.failure_summary) };
        let _ = writeln!(io::stderr(), "{}", text::neutralise(&(progress::committed(receipt) + &reason)));
    }
}

fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "error: {}", text::neutralise(message));
}

fn accept(experiment: &Experiment, row: Row, tool: Option<&str>) -> Result<(BugId, Submission), String> {
    let bug = experiment.find_bug(&row.bug).map_err(|error| error.to_string())?;
    let tool = tool.or(row.tool.as_deref()).ok_or("it names no tool. Name one with --tool")?.trim();
    check_tool(experiment, tool)?;
    if row.patch.len() > MAX_PATCH_BYTES {
        return Err(format!("its patch is larger than the limit of {} MiB", MAX_PATCH_BYTES >> 20));
    }
    Ok((bug, Submission { arm: tool.to_owned(), origin: Origin::Imported, bytes: row.patch }))
}

/// A tool under an arm's name would take that arm's samples.
fn check_tool(experiment: &Experiment, tool: &str) -> Result<(), String> {
    let settings = &experiment.plan.settings;
    let own = settings.arms.iter().chain(settings.arm.keys()).map(String::as_str);
    if !is_safe_name(tool) {
        Err(format!("a tool cannot be named {tool:?}. Use at most 64 letters, digits and `_ - . +`"))
    } else if own.chain(BUILT_IN_ARMS).chain([MANUAL_ARM]).any(|arm| arm.eq_ignore_ascii_case(tool)) {
        Err(format!("`{tool}` is the name of an arm. Give the tool another"))
    } else {
        Ok(())
    }
}

/// An error in one bug is reported, and the others go on.
fn import_all(shift: &Shift, by_bug: BTreeMap<BugId, Vec<Submission>>, jobs: usize, tally: &Tally) -> Result<()> {
    let jobs = jobs.min(by_bug.len());
    let queue = Mutex::new(by_bug.into_iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        while let Some((bug, given)) = next() {
            match import_bug(shift, &bug, given, tally) {
                Err(error) if error.is::<Stopped>() => bail!("stopped. Import it again to go on"),
                Err(error) => warn(&format!("patches of {bug} are left out: {error:#}")),
                Ok(()) => {}
            }
        }
        Ok(())
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().map_err(|_| anyhow!("a worker died"))?)
    })
}

fn import_bug(shift: &Shift, bug: &BugId, given: Vec<Submission>, tally: &Tally) -> Result<()> {
    // A first look, without the bug's lock, spares the checkout where nothing is new.
    if !novelty(shift.folder(), bug, &given)?.contains(&true) {
        tally.known.fetch_add(given.len(), Ordering::SeqCst);
        return Ok(());
    }
    engine::submit(shift, bug, true, || {
        let is_new = novelty(shift.folder(), bug, &given)?;
        tally.known.fetch_add(is_new.iter().filter(|is_new| !**is_new).count(), Ordering::SeqCst);
        Ok(given.into_iter().zip(is_new).filter_map(|(submission, is_new)| is_new.then_some(submission)))
    })
}

/// Which patches have no receipt yet. A patch that a tool gave twice gets two, and no more.
fn novelty(folder: &Folder, bug: &BugId, given: &[Submission]) -> Result<Vec<bool>> {
    let mut stored: HashMap<(String, String), usize> = HashMap::new();
    for receipt in folder.receipts(bug)?.into_iter().filter(|receipt| receipt.origin == Origin::Imported) {
        let path = paths::reply(&receipt.key());
        let reply: Reply = folder.read_json(&path)?.with_context(|| format!("{path} is missing"))?;
        *stored.entry((receipt.arm, text::sha256(reply.text))).or_default() += 1;
    }
    let is_new = |Submission { arm, bytes, .. }: &Submission| {
        let left = stored.entry((arm.clone(), text::sha256(&*text::decode(bytes)))).or_default();
        std::mem::replace(left, left.saturating_sub(1)) == 0
    };
    Ok(given.iter().map(is_new).collect())
}
