//! How often the first prompt holds the methods that the developer changed, and what the spectrum costs.
//!
//! `cargo bench --bench context -- WORK [--held-out] [--edition=N] [BUG...]` needs `defects4j` on PATH. It keeps
//! checkouts, coverage and timings in the folder WORK, so that it goes on where it stopped. `docs/arms.md` has the figures.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Each project's active bugs are cut into this many equal runs, and the middle bug of each is taken.
/// Projects with slow test suites have fewer.
const SAMPLE: [(&str, usize); 7] =
    [("Cli", 14), ("Codec", 8), ("Gson", 8), ("Jsoup", 16), ("Lang", 8), ("Time", 4), ("Math", 6)];
/// Likewise, of the bugs that are not in the first sample. Nothing is tuned on these. Only `vanilla` is measured, since
/// Closure's spectrum takes minutes.
const HELD_OUT: [(&str, usize); 7] =
    [("Closure", 5), ("Cli", 5), ("Codec", 3), ("Collections", 2), ("Gson", 3), ("Jsoup", 6), ("Lang", 4)];
const ARMS: [&str; 3] = ["vanilla", "ochiai", "diagnostic_advice"];

/// Seconds on the clock, and of CPU.
type Cost = [f64; 2];

struct Measured {
    bug: String,
    survey: Value,
    /// The cost of the whole context, over that of one plain run of all tests.
    cost: Cost,
}

fn main() -> Result<()> {
    let mut args = env::args().skip(1).filter(|arg| !arg.starts_with("--"));
    let Some(work) = args.next().map(PathBuf::from) else {
        println!(
            "This benchmark needs Defects4J and a folder to work in: cargo bench --bench context -- WORK [BUG...]"
        );
        return Ok(());
    };
    fs::create_dir_all(work.join("experiment"))?;
    let work = work.canonicalize()?;
    let edition = env::args().find_map(|arg| Some(format!("prompt.edition = {}\n", arg.strip_prefix("--edition=")?)));
    let write_settings = |arms: &str| {
        fs::write(
            work.join("experiment/experiment.toml"),
            format!("{arms}\n{}", edition.as_deref().unwrap_or_default()),
        )
    };
    if env::args().any(|arg| arg == "--held-out") {
        write_settings("arms = ['vanilla']")?;
        return held_out(&work);
    }
    write_settings("")?;
    let bugs =
        Some(args.collect::<Vec<_>>()).filter(|named| !named.is_empty()).map_or_else(|| sample(&SAMPLE, &[]), Ok)?;
    let mut all = Vec::new();
    for bug in bugs {
        let measured = measure(&work, &bug).with_context(|| bug.clone())?;
        let shown = ARMS.map(|arm| measured.shown(arm));
        let (changed, executed, [clock, cpu]) = (measured.changed(), &measured.survey["executed"], measured.cost);
        let rank = &measured.survey["ochiai_rank"];
        eprintln!(
            "{bug}: changed {changed}, executed {executed}, shown {shown:?}, rank {rank}, cost {clock:.2} {cpu:.2}"
        );
        all.push(measured);
    }
    report(&all);
    Ok(())
}

fn held_out(work: &Path) -> Result<()> {
    let mut judged = Vec::new();
    for bug in sample(&HELD_OUT, &sample(&SAMPLE, &[])?)? {
        let survey = serde_json::from_str(&survey(work, &bug, &[])?)?;
        let measured = Measured { bug, survey, cost: Cost::default() };
        eprintln!("{}: changed {}, shown {}", measured.bug, measured.changed(), measured.shown("vanilla"));
        judged.extend(Some(measured).filter(|measured| measured.changed() > 0));
    }
    let whole = judged.iter().filter(|bug| bug.shown("vanilla") == bug.changed()).count();
    let in_part = judged.iter().filter(|bug| bug.shown("vanilla") > 0).count();
    println!(
        "Of {} bugs that change a method, vanilla shows every one for {whole}, and one for {in_part}",
        judged.len()
    );
    Ok(())
}

fn sample(sizes: &[(&str, usize)], left_out: &[String]) -> Result<Vec<String>> {
    let mut bugs = Vec::new();
    for &(project, wanted) in sizes {
        let listed = output(Command::new("defects4j").args(["bids", "-p", project]))?;
        let mut ids = listed.lines().map(str::parse).collect::<Result<Vec<u32>, _>>()?;
        ids.sort_unstable();
        ids.retain(|id| !left_out.contains(&format!("{project}-{id}")));
        bugs.extend((0..wanted).map(|run| format!("{project}-{}", ids[(2 * run + 1) * ids.len() / (2 * wanted)])));
    }
    Ok(bugs)
}

fn survey(work: &Path, bug: &str, flags: &[&str]) -> Result<String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
    command.args(["debug", "context"]).arg(work.join("experiment")).arg(bug).args(flags);
    output(command.env("PATCHDECK_CACHE", work.join("cache")).env("PATCHDECK_CACHE_BUGS", "1000"))
}

fn measure(work: &Path, bug: &str) -> Result<Measured> {
    let survey = |flags: &[&str]| survey(work, bug, flags);
    let context = remembered(&work.join("context").join(bug), || {
        survey(&["--only-build"])?;
        timed(|| survey(&[]))
    })?;
    let plain = remembered(&work.join("plain").join(bug), || {
        let (project, id) = bug.rsplit_once('-').context("a bug is named like Lang-1")?;
        let checkout = tempfile::tempdir_in(work)?;
        let defects4j = |args: &[&str]| {
            output(Command::new("defects4j").args(args).arg("-w").arg(checkout.path()).env("LC_ALL", "en_US.UTF-8"))
        };
        defects4j(&["checkout", "-p", project, "-v", &format!("{id}b")])?;
        defects4j(&["compile"])?;
        timed(|| defects4j(&["test"]))
    })?;
    let cost = [context[0] / plain[0], context[1] / plain[1]];
    Ok(Measured { bug: bug.to_owned(), survey: serde_json::from_str(&survey(&[])?)?, cost })
}

fn remembered(path: &Path, measure: impl FnOnce() -> Result<Cost>) -> Result<Cost> {
    if let Some((clock, cpu)) = fs::read_to_string(path).unwrap_or_default().trim().split_once(' ') {
        return Ok([clock.parse()?, cpu.parse()?]);
    }
    let [clock, cpu] = measure()?;
    fs::create_dir_all(path.parent().context("no folder")?)?;
    fs::write(path, format!("{clock} {cpu}\n"))?;
    Ok([clock, cpu])
}

fn timed(run: impl FnOnce() -> Result<String>) -> Result<Cost> {
    let (began, cpu) = (Instant::now(), children_cpu()?);
    run()?;
    Ok([began.elapsed().as_secs_f64(), children_cpu()? - cpu])
}

/// Linux's `cutime` and `cstime`, which count hundredths of a second.
fn children_cpu() -> Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let fields = stat.rsplit_once(") ").context("unreadable /proc/self/stat")?.1.split(' ');
    Ok(fields.skip(13).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()? / 100.0)
}

fn output(command: &mut Command) -> Result<String> {
    let done = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(done.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&done.stderr));
    Ok(String::from_utf8(done.stdout)?)
}

impl Measured {
    fn changed(&self) -> u64 {
        self.survey["changed"].as_array().map_or(0, |changed| changed.len() as u64)
    }

    /// An arm that is unavailable shows nothing.
    fn shown(&self, arm: &str) -> u64 {
        self.survey["arms"][arm]["changed_shown"].as_u64().unwrap_or(0)
    }
}

fn report(all: &[Measured]) {
    let (judged, apart): (Vec<&Measured>, Vec<&Measured>) = all.iter().partition(|bug| bug.changed() > 0);
    let share = |holds: &dyn Fn(&Measured) -> bool| {
        let count = judged.iter().filter(|bug| holds(bug)).count();
        format!("{count} ({:.0}%)", 100.0 * count as f64 / judged.len() as f64)
    };
    let names = |bugs: Vec<&Measured>| bugs.iter().map(|bug| bug.bug.as_str()).collect::<Vec<_>>().join(", ");
    println!("{} bugs, of which {} change an existing method. The others: {}", all.len(), judged.len(), names(apart));
    let uncovered = all.iter().filter(|bug| ARMS.iter().any(|arm| !bug.survey["arms"][arm]["unavailable"].is_null()));
    println!("With an unavailable arm: {}\n", names(uncovered.collect()));

    println!("| first prompt | every changed method | at least one |\n| --- | --- | --- |");
    let row = |name: &str, held: &dyn Fn(&Measured) -> u64| {
        println!("| {name} | {} | {} |", share(&|bug| held(bug) == bug.changed()), share(&|bug| held(bug) > 0));
    };
    ARMS.iter().for_each(|arm| row(arm, &|bug| bug.shown(arm)));
    row("ceiling: all executed methods", &|bug| bug.survey["executed"].as_u64().unwrap_or(0));

    println!("\n| Ochiai, by method | top 1 | top 5 | top 10 |\n| --- | --- | --- | --- |");
    for (at, name) in ["as listed", "with every tie lost"].into_iter().enumerate() {
        let tops =
            [1, 5, 10].map(|top| share(&|bug| bug.survey["ochiai_rank"][at].as_u64().is_some_and(|rank| rank <= top)));
        println!("| {name} | {} |", tops.join(" | "));
    }

    println!("\n| context over one plain full run | median | worst |\n| --- | --- | --- |");
    for (at, name) in ["clock", "CPU"].into_iter().enumerate() {
        let mut costs: Vec<f64> = all.iter().map(|bug| bug.cost[at]).collect();
        costs.sort_by(f64::total_cmp);
        let median = (costs[costs.len() / 2] + costs[(costs.len() - 1) / 2]) / 2.0;
        println!("| {name} | {median:.2} | {:.2} |", costs[costs.len() - 1]);
    }
}
