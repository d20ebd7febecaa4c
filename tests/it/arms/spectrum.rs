//! Ochiai's scores, against those worked out from one run of each test under a debugger.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use regex::Regex;

use super::{Experiment, files, succeed};

/// The trigger of Demo-6 runs a static initialiser, which other tests reach through another class.
#[test]
fn scores_equal_those_from_one_coverage_run_per_test() {
    let demo = Experiment::copy_of("experiments/demo");
    demo.survey("Demo-6");
    let spectrum = demo.json("bugs/Demo-6/context.json")["spectrum"].as_array().unwrap().clone();

    let titles = "project/src/main/java/shelf/Titles.java";
    demo.write(titles, demo.read(&titles.replace("project", "bugs/Demo-6/originals")));
    let runs = one_run_per_test(&demo);
    let failing = runs.lines().filter(|run| run.contains(" fail ")).count();
    assert!(failing == 1 && runs.lines().count() > 20, "{runs}");
    let mut counts: BTreeMap<&str, [f64; 2]> = BTreeMap::new();
    for run in runs.lines() {
        for line in run.split_whitespace().skip(2) {
            counts.entry(line).or_default()[usize::from(run.contains(" pass "))] += 1.0;
        }
    }
    counts.retain(|_, [ef, _]| *ef > 0.0);

    assert_eq!(spectrum.len(), counts.len());
    for line in spectrum {
        let place = format!("{}:{}", line["path"].as_str().unwrap().rsplit('/').next().unwrap(), line["line"]);
        let [ef, ep] = counts[place.as_str()];
        assert_eq!([line["ef"].as_f64(), line["ep"].as_f64()], [Some(ef), Some(ep)], "{place}");
        assert!((line["score"].as_f64().unwrap() - ef / (failing as f64 * (ef + ep)).sqrt()).abs() < 1e-12, "{place}");
    }
}

fn one_run_per_test(demo: &Experiment) -> String {
    let sources: Vec<_> =
        files(&demo.path("project/src")).into_iter().filter(|file| file.extension().unwrap() == "java").collect();
    let test_method = Regex::new(r"public void (\w+)\(\)").unwrap();
    let mut tests = Vec::new();
    for source in sources.iter().filter(|source| source.to_str().unwrap().ends_with("Test.java")) {
        let (class, text) = (source.file_stem().unwrap().display(), std::fs::read_to_string(source).unwrap());
        tests.extend(test_method.captures_iter(&text).map(|found| format!("shelf.{class}::{}", &found[1])));
    }
    std::fs::create_dir(demo.path("classes")).unwrap();
    let classpath = format!("{}:/usr/share/java/junit4.jar", demo.path("classes").display());
    let watcher = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/arms/LineWatch.java");
    succeed(
        Command::new("javac")
            .args(["-g", "-cp", &classpath, "-d"])
            .arg(demo.path("classes"))
            .args(sources)
            .arg(watcher),
    );
    succeed(Command::new("java").args(["-cp", &classpath, "LineWatch"]).args(tests))
}
