//! The developer's fix reaches a prompt only where the settings say so.

use std::collections::BTreeMap;

use super::{Experiment, files};

const ARMS: [&str; 3] = ["vanilla", "ochiai", "diagnostic_advice"];

fn diff(class: &str, line: u32, old: &str, new: &str) -> String {
    let path = format!("src/main/java/cart/{class}.java");
    format!("--- a/{path}\n+++ b/{path}\n@@ -{line} +{line} @@\n-        {old}\n+        {new}\n")
}

fn postage(new: &str) -> String {
    diff("Postage", 5, "return items > 5 ? 0 : 3;", new)
}

fn cart(new: &str) -> String {
    diff("Cart", 7, "return items * 10 + postage;", new)
}

/// The budget holds the test and one of the two methods, so that a leak would show in the choice.
fn experiment(fix: &str, relevant: &str) -> Experiment {
    let experiment = Experiment::copy_of("tests/arms/cart");
    let settings = format!(
        "max_rounds = 3\nprompt.context_tokens = 135\nmodel = {{ provider = 'replay', replies = 'replies' }}\n\
         [subject]\nkind = 'local'\nroot = 'project'\n[subject.bugs.Cart-1]\n\
         triggers = ['cart.CartTest::nothingCostsNothing']\nfix = 'fix.diff'\nrelevant = [{relevant}]\n"
    );
    std::fs::create_dir(experiment.path("project")).unwrap();
    std::fs::rename(experiment.path("src"), experiment.path("project/src")).unwrap();
    experiment.write("experiment.toml", settings);
    experiment.write("manifest.csv", "bug_id\nCart-1\n");
    experiment.write("fix.diff", fix);
    experiment.write("replies/Cart-1/1.md", cart("return items * 10 + postage + 1;"));
    experiment.write("replies/Cart-1/2.md", postage("return 0;"));
    experiment.write("replies/Cart-1/3.md", "I give up.");
    experiment
}

fn prompts(experiment: &Experiment) -> BTreeMap<String, String> {
    let sent =
        files(&experiment.path("prompts")).into_iter().filter(|file| file.to_str().unwrap().ends_with(".prompt.json"));
    sent.map(|file| (file.file_name().unwrap().to_str().unwrap().to_owned(), std::fs::read_to_string(&file).unwrap()))
        .collect()
}

#[test]
fn another_fix_and_other_relevant_tests_change_no_prompt() {
    let one = experiment(&cart("return items == 0 ? 0 : items * 10 + postage;"), "'cart.CartTest'");
    let other = experiment(&postage("return items > 5 || items == 0 ? 0 : 3;"), "'cart.CartTest', 'cart.PostageTest'");
    one.run(&["run"], &["--headless"]);
    other.run(&["run"], &["--headless"]);
    assert_eq!(prompts(&one).len(), 9);
    assert_eq!(prompts(&one), prompts(&other));
    assert_eq!(one.read("bugs/Cart-1/context.json"), other.read("bugs/Cart-1/context.json"));

    // The two oracles did differ, in the audit and in the rung that found the regression.
    let receipt = |experiment: &Experiment, arm: &str, round| {
        experiment.json(&format!("receipts/Cart-1/{arm}.s1.a1.r{round}.json"))
    };
    assert_eq!([&one, &other].map(|e| receipt(e, "vanilla", 1)["fix_in_prompt"].as_bool()), [Some(true), Some(false)]);
    assert_eq!([&one, &other].map(|e| receipt(e, "ochiai", 1)["fix_in_prompt"].as_bool()), [Some(true), Some(true)]);
    assert_eq!([&one, &other].map(|e| receipt(e, "vanilla", 2)["relevant_status"] == "pass"), [true, false]);

    let last = |arm: &str| prompts(&one)[&format!("{arm}.s1.a1.r3.prompt.json")].clone();
    assert!(last("diagnostic_advice").contains("New failure") && last("diagnostic_advice").contains("too broad"));
    assert!(!last("vanilla").contains("Guidance") && !last("ochiai").contains("New failure"));
    for arm in ARMS {
        let sections = receipt(&one, arm, 3)["prompt_sections"].as_array().unwrap().clone();
        assert!(sections.len() > 3 && sections.iter().all(|section| section["oracle"] == false), "{sections:?}");
        let sent = one.json(&format!("prompts/Cart-1/{arm}.s1.a1.r1.prompt.json")).to_string();
        assert!(sent.contains(&serde_json::to_string(&one.run(&["prompt"], &["Cart-1", arm])).unwrap()), "{arm}");
    }

    // Where the settings allow it, the same swap does show.
    for (level, told) in
        [("class", "Postage.java\n-"), ("method", "Postage.of(int)\n-"), ("line", "line 5, in Postage.of")]
    {
        let settings = other.read("experiment.toml");
        other.write("experiment.toml", format!("fault_location = '{level}'\n{settings}"));
        let vanilla = &other.survey("Cart-1")["arms"]["vanilla"];
        assert!(vanilla["prompt"].as_str().unwrap().contains(told) && vanilla["changed_shown"] == 1, "{vanilla}");
        other.write("experiment.toml", settings);
    }
}
