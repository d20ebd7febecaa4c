//! On real bugs: whether the developer's fix, written under the disguise, comes back with its own tokens, and whether a
//! disguised prompt holds the project's name or one of its classes'.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::Value;
use walkdir::WalkDir;

use crate::commands::{patchdeck, program, stdout};

const SETTINGS: &str = "arms = ['vanilla', 'diagnostic_advice']\nmax_rounds = 1\nprompt.disguise = true
[model]\nprovider = 'replay'\nreplies = 'replies'\n";

pub fn measure(scratch: &Path, bugs: &str) -> Result<()> {
    let mut same_tokens = 0;
    let mut clean = 0;
    for bug in bugs.split(',') {
        let dir = scratch.join(bug);
        stdout(&mut patchdeck(scratch, &["init", bug, "--bugs", bug]))?;
        fs::write(dir.join("experiment.toml"), SETTINGS)?;
        fs::create_dir_all(dir.join("replies").join(bug))?;
        let prompts =
            ["vanilla", "diagnostic_advice"].map(|arm| stdout(&mut patchdeck(&dir, &["prompt", ".", bug, arm])));
        let shown = own_names_in(&prompts.into_iter().collect::<Result<String>>()?, bug, &dir)?;
        let comes_back = fix_comes_back(&dir, bug)?;
        println!("{bug}: the fix comes back: {comes_back}; own names shown: {shown:?}");
        same_tokens += usize::from(comes_back);
        clean += usize::from(shown.is_empty());
    }
    println!(
        "{} bugs: {same_tokens} fixes come back with the same tokens; {clean} have no own name in a prompt",
        bugs.split(',').count()
    );
    Ok(())
}

fn fix_comes_back(dir: &Path, bug: &str) -> Result<bool> {
    let fix = File::open(dir.join(format!("bugs/{bug}/fix.diff")))?;
    let disguised = stdout(patchdeck(dir, &["debug", "disguise", ".", bug]).stdin(fix))?;
    fs::write(dir.join(format!("replies/{bug}/1.md")), format!("````diff\n{disguised}````\n"))?;
    stdout(&mut patchdeck(dir, &["run", ".", "--headless"]))?;

    let read = |path: String| anyhow::Ok(serde_json::from_slice::<Value>(&fs::read(dir.join(path))?)?);
    let receipt = read(format!("receipts/{bug}/vanilla.s1.a1.r1.json"))?;
    Ok(receipt["plausible"] == true
        && receipt["tokens_hash"] == read(format!("bugs/{bug}/bug.json"))?["fix_tokens_hash"])
}

/// The names are taken from a checkout of its own, and not from the mapping: the project's, and each source file's.
fn own_names_in(prompts: &str, bug: &str, dir: &Path) -> Result<BTreeSet<String>> {
    let (project, number) = bug.split_once('-').context("no bug of Defects4J")?;
    stdout(&mut program(
        "defects4j",
        dir,
        &["checkout", "-p", project, "-v", &format!("{number}b"), "-w", "checkout"],
    ))?;
    let mut names = BTreeSet::from([project.to_owned(), project.to_uppercase()]);
    for property in ["dir.src.classes", "dir.src.tests"] {
        let root = stdout(&mut program("defects4j", &dir.join("checkout"), &["export", "-p", property]))?;
        let files = WalkDir::new(dir.join("checkout").join(root.trim())).into_iter().flatten();
        names.extend(files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".java")?.to_owned())));
    }

    let words = Regex::new(r"\w+")?;
    // Jsoup imports a library of Apache's, which is not its own name.
    let own_words = match project {
        "Jsoup" => "jsoup",
        "Gson" => "google|gson",
        "Time" => "joda",
        _ => "apache|commons",
    };
    let branded = Regex::new(&format!(r"(?i){own_words}|\w+[./]{project}\d?[./]"))?;
    let of_classes = words.find_iter(prompts).map(|word| word.as_str()).filter(|word| names.contains(*word));
    let of_project = branded.find_iter(prompts).map(|found| found.as_str()).filter(|found| !found.starts_with("java."));
    Ok(of_classes.chain(of_project).map(String::from).collect())
}
