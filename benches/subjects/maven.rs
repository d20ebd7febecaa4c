//! How much sooner a bad patch is rejected than by `mvn -o test -Dtest=…`, on the tests' project of two modules.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::commands::{median, patchdeck, program, stdout, timed};

const SOURCE: &str = "core/src/main/java/org/tally/core/Span.java";
const FAULTY: &str = "firstDay <= day && day < lastDay";
const FIXED: &str = "firstDay <= day && day <= lastDay";
const TRIGGER: &str = "-Dtest=InvoiceTest$AtTheEnd#chargesTheLastDay";

/// Three in four compile.
fn wrong_conditions() -> Vec<String> {
    let condition =
        |n: usize| if n % 4 == 3 { format!("day < lastDay{n}") } else { format!("day < lastDay - {}", n + 1) };
    (0..20).map(condition).collect()
}

pub fn measure(scratch: &Path) -> Result<()> {
    let make = format!("{}/tests/history/make", env!("CARGO_MANIFEST_DIR"));
    stdout(&mut program(&make, scratch, &["maven", "repo"]))?;
    stdout(&mut patchdeck(scratch, &["mine", "repo", "mined", "--limit", "1"]))?;
    let ours = by_patchdeck(scratch)?;

    let repo = scratch.join("repo");
    stdout(&mut program("git", &repo, &["checkout", "-q", "bug-across-modules"]))?;
    let fixed = fs::read_to_string(repo.join(SOURCE))?;
    println!("| the patch | `mvn` | patchdeck | ratio |\n| --- | --- | --- | --- |");
    // Debian's Surefire waits ten seconds for its fork to end, which is no fault of Maven's.
    for (label, options) in [("", &[][..]), (", with no fork", &["-DforkCount=0"])] {
        let theirs = wrong_conditions()
            .iter()
            .map(|it| by_maven(&repo, &fixed.replace(FIXED, it), options))
            .collect::<Result<Vec<_>>>()?;
        ensure!(
            ours.iter().map(|it| &it.0).eq(theirs.iter().map(|it| &it.0)),
            "the outcomes differ: {ours:?} {theirs:?}"
        );
        for rung in ["compile", "trigger", ""] {
            let of = |times: &[(String, f64)]| median(times.iter().filter(|it| it.0.starts_with(rung)).map(|it| it.1));
            let name = if rung.is_empty() { "all".to_owned() } else { format!("fails at {rung}") };
            println!(
                "| {name}{label} | {:.1} s | {:.0} ms | {:.0}× |",
                of(&theirs),
                of(&ours) * 1e3,
                of(&theirs) / of(&ours)
            );
        }
    }
    Ok(())
}

/// Each patch's last rung, and the seconds since the receipt before it. A first patch starts the clock.
fn by_patchdeck(scratch: &Path) -> Result<Vec<(String, f64)>> {
    let manifest = fs::read_to_string(scratch.join("mined/manifest.csv"))?;
    let bug = manifest.lines().nth(1).context("no bug was mined")?;
    let mut command = patchdeck(scratch, &["try", "mined", bug, "--json", "--fresh", "--jobs", "1"]);
    for (n, condition) in ["false".to_owned()].into_iter().chain(wrong_conditions()).enumerate() {
        let patch = format!(
            "{SOURCE}\n<<<<<<< SEARCH\n        return {FAULTY};\n=======\n        return {condition};\n>>>>>>> REPLACE\n"
        );
        fs::write(scratch.join(format!("{n}.txt")), patch)?;
        command.arg(format!("{n}.txt"));
    }

    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let mut last = Instant::now();
    let mut outcomes = Vec::new();
    for line in BufReader::new(child.stdout.take().context("no output")?).lines() {
        let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
        let receipt: Value = serde_json::from_str(&line?)?;
        let rung = receipt["rungs"].as_array().and_then(|rungs| rungs.last()?["rung"].as_str());
        outcomes.push((rung.context("a patch did not apply")?.to_owned(), seconds));
    }
    ensure!(child.wait()?.success(), "`patchdeck try` failed");
    Ok(outcomes.split_off(1))
}

fn by_maven(repo: &Path, source: &str, options: &[&str]) -> Result<(String, f64)> {
    fs::write(repo.join(SOURCE), source)?;
    let (output, seconds) =
        timed(program("mvn", repo, &["-B", "-o", "test", TRIGGER, "-DfailIfNoTests=false"]).args(options))?;
    let said = String::from_utf8_lossy(&output.stdout);
    let rung = [("COMPILATION ERROR", "compile"), ("There are test failures", "trigger")]
        .into_iter()
        .find(|it| said.contains(it.0));
    Ok((rung.map_or("none", |it| it.1).to_owned(), seconds))
}
