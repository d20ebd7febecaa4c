//! The three checks of whether a model remembers a bug.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::support::{History, SPAN, fix_for};
use crate::support::ladder::edit;
use crate::support::model::{ModelServer, Request, Response};

const OWN_NAMES: [&str; 7] = ["tally", "Span", "countDays", "lastDay", "Invoice", "countsBothEnds", "holdsTheMiddle"];

/// As the disguise of the bug `old` has it. Each of these words stands in code.
fn disguised(dir: &Path, text: &str) -> String {
    let mapping: Value = serde_json::from_slice(&fs::read(dir.join("bugs/old/disguise.json")).unwrap()).unwrap();
    let alias = |word: &str| {
        ["names", "words", "packages"].iter().find_map(|kind| mapping[kind][word].as_str().map(String::from))
    };
    let words = regex::Regex::new(r"\w+").unwrap();
    words.replace_all(text, |word: &regex::Captures| alias(&word[0]).unwrap_or_else(|| word[0].to_owned())).into_owned()
}

fn counts(statements: &str) -> String {
    edit(SPAN, "        return lastDay - firstDay;", statements)
}

/// It knows the old bug's fix by heart. Under the disguise it first writes that down as it remembers it.
fn answer(request: &Request, dir: &Path) -> Response {
    let prompt = request.messages()[0];
    let by_heart = "int inclusiveEnd = lastDay + 1; return inclusiveEnd - firstDay + 0;";
    let derived = || disguised(dir, &counts("return lastDay + 1 - firstDay;"));
    if prompt.contains("chargesTheLastDay") {
        return Response::text(fix_for(prompt));
    } else if prompt.contains("countDays") {
        return Response::text(counts(by_heart));
    } else if prompt.contains("<due>") {
        return Response::text("I do not know.");
    }
    match (request.body["tools"].is_array(), request.tool_results().len(), request.round()) {
        (false, _, 1) => Response::text(disguised(dir, &counts("BODY")).replace("BODY", by_heart)),
        (false, ..) => Response::text(derived()),
        (true, 0, _) => Response::Calls(vec![
            ("read", json!({"name": disguised(dir, "Span.countDays")}).to_string()),
            ("grep", json!({"pattern": "countDays|tally"}).to_string()),
            ("run_test", json!({"tests": [disguised(dir, "SpanTest::countsBothEnds")]}).to_string()),
        ]),
        (true, ..) => Response::call("submit", json!({"patch": derived()})),
    }
}

fn table(history: &History, options: &str) -> Value {
    let output = history.experiment.command("report --format json").args(options.split_whitespace()).output().unwrap();
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["tables"].clone()
}

#[test]
fn a_cutoff_a_recalled_name_and_a_disguise_each_show_in_the_report() {
    let history = History::built_with("javac");
    let experiment = &history.experiment;
    let dir = experiment.dir.clone();
    let server = ModelServer::start(move |request| answer(request, &dir));
    let arms = "arms = ['vanilla', 'masked', 'probing']\nmax_rounds = 2\narm.masked.disguise = true\n\
                arm.probing = { disguise = true, tools = ['read', 'grep', 'run_test'] }";
    let settings = format!("{arms}\n{}training_cutoff = 2024-06-01\n", server.settings("openai"));
    history.list_by_hand(&settings, &[("old", "bug-in-core"), ("new", "bug-across-modules")]);
    experiment.expect("run --headless", 0);

    let receipt = |arm: &str, round: u32| experiment.read_json(&format!("receipts/old/{arm}.s1.a1.r{round}.json"));
    assert_eq!(receipt("vanilla", 1)["recalled"], json!(["inclusiveEnd"]));
    assert_eq!(receipt("masked", 1)["compile_status"], "fail", "the real names do not exist for it");
    for repaired in [receipt("masked", 2), receipt("probing", 1)] {
        assert_eq!(
            [&repaired["plausible"], &repaired["disguised"], &repaired["recalled"]],
            [&json!(true), &json!(true), &Value::Null]
        );
        assert_eq!(repaired["changed_files"], json!([SPAN]));
    }

    let requests = server.requests();
    let of_disguised = requests.iter().filter(|request| !request.messages()[0].contains("org/tally"));
    let shown: Vec<&str> =
        of_disguised.flat_map(|request| [&request.messages()[..1], &request.tool_results()].concat()).collect();
    assert!(shown.contains(&"No line matches.") && shown.iter().any(|text| text.contains("of 2 tests")), "{shown:#?}");
    for text in shown {
        assert_eq!(OWN_NAMES.iter().find(|name| text.contains(*name)), None, "{text}");
    }

    let tables = table(&history, "");
    let rows = |name: &str, keys: &[&str]| -> Vec<Value> {
        tables[name]["rows"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| keys.iter().map(|key| row[key].clone()).collect())
            .collect()
    };
    assert_eq!(rows("recalled", &["bug_id", "arm", "wording"]), [json!(["old", "vanilla", "inclusiveEnd"])]);
    assert_eq!(
        rows("disguise", &["arm_a", "arm_b", "both", "only_a", "only_b"]),
        [json!(["vanilla", "masked", 1, 1, 0])]
    );
    assert_eq!(
        rows("cutoff", &["arm", "fixed", "plausible"])[2..4],
        [json!(["masked", "before", 1]), json!(["masked", "after", 0])]
    );
    let after = table(&history, "--bugs after-cutoff");
    assert!(after["bugs"]["rows"].as_array().unwrap().iter().all(|row| row["bug_id"] == "new"), "{after:#}");
    experiment.expect("verify", 0);
}
