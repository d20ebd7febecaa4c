//! What `mine` takes for a candidate, against two builds from nothing and two runs of the tests that it changes.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::commands::{json_lines, median, patchdeck, program, stdout, timed};

const JUNIT: [&str; 12] = [
    "junit-jupiter-api",
    "junit-jupiter-params",
    "junit-jupiter-engine",
    "junit-vintage-engine",
    "junit4",
    "junit-platform-commons",
    "junit-platform-engine",
    "junit-platform-launcher",
    "junit-platform-console",
    "junit-platform-reporting",
    "opentest4j",
    "picocli",
];

pub fn measure(scratch: &Path, repo: &str, since: &str, classpath: &str) -> Result<()> {
    let repo = fs::canonicalize(repo)?;
    let options = ["--since", since, "--build", "javac", "--classpath", classpath, "--jobs", "1", "--json"];
    let mut candidates = json_lines(patchdeck(scratch, &["mine"]).arg(&repo).arg("mined").args(options))?;
    candidates.retain(|candidate| candidate["millis"] != 0);

    let junit = JUNIT.map(|name| format!("/usr/share/java/{name}.jar")).join(":");
    let mut times = Vec::new();
    for candidate in &candidates {
        let commit = candidate["commit"].as_str().context("a candidate has no commit")?;
        let once = build_and_test(&scratch.join("tree"), &repo, commit, &format!("{classpath}:{junit}"))?;
        let ours = candidate["millis"].as_f64().unwrap_or_default() / 1e3;
        eprintln!("{commit:.7}: {ours:.1} s against {:.1} s; {}", 2.0 * once, candidate["reason"]);
        times.push((ours, 2.0 * once));
    }

    let under = times.iter().filter(|(ours, twice)| ours < twice).count();
    let ratio = times.iter().map(|it| it.0).sum::<f64>() / times.iter().map(|it| it.1).sum::<f64>();
    println!(
        "| candidates | median of `mine` | of two builds and runs | ratio of the sums | under it |\n| --- | --- | --- | --- | --- |"
    );
    let medians = [median(times.iter().map(|it| it.0)), median(times.iter().map(|it| it.1))];
    println!("| {} | {:.1} s | {:.1} s | {ratio:.2} | {under} |", times.len(), medians[0], medians[1]);
    Ok(())
}

/// Seconds, with javac and JUnit's console. Tests that do not compile are taken out first, off the clock.
fn build_and_test(tree: &Path, repo: &Path, commit: &str, jars: &str) -> Result<f64> {
    let _ = fs::remove_dir_all(tree);
    fs::create_dir_all(tree)?;
    stdout(program("git", repo, &["archive", commit, "src", "-o"]).arg(tree.join("src.tar")))?;
    stdout(&mut program("tar", tree, &["xf", "src.tar"]))?;

    let classpath = format!("out:src/main/resources:src/test/resources:{jars}");
    let build = compile(tree, "src/main/java", &classpath)? + compile(tree, "src/test/java", &classpath)?;
    let changed =
        stdout(&mut program("git", repo, &["diff", "--name-only", "--diff-filter=d", &format!("{commit}^"), commit]))?;
    let classes = changed
        .lines()
        .filter(|file| tree.join(file).exists())
        .filter_map(|file| file.strip_prefix("src/test/java/")?.strip_suffix(".java"));
    let mut console = program("java", tree, &["-cp", &classpath, "org.junit.platform.console.ConsoleLauncher"]);
    console.args(classes.map(|class| format!("--select-class={}", class.replace('/', "."))));
    Ok(build + timed(&mut console)?.1)
}

fn compile(tree: &Path, root: &str, classpath: &str) -> Result<f64> {
    loop {
        let files = WalkDir::new(tree.join(root)).into_iter().flatten().map(walkdir::DirEntry::into_path);
        let mut javac = program("javac", tree, &["-g", "-nowarn", "-encoding", "UTF-8", "-d", "out", "-cp", classpath]);
        let (output, seconds) =
            timed(javac.args(files.filter(|file| file.extension().is_some_and(|end| end == "java"))))?;
        let said = String::from_utf8_lossy(&output.stderr);
        let broken = said.lines().filter(|line| line.contains(": error: ")).filter_map(|line| line.split(':').next());
        if broken.filter(|file| fs::remove_file(file).is_ok()).count() == 0 {
            return Ok(seconds);
        }
    }
}
