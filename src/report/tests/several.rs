//! Reports over several models, tools and experiments, and over some of the bugs or pairs.

use anyhow::Result;
use serde_json::{Value, json};

use super::support::*;
use crate::board::fixture::{Fixture, trial};
use crate::config::{self, Plan, UsageError};
use crate::record::*;
use crate::report::{Experiments, Format, Report, Scope};
use crate::store::paths;

const ONE_ARM: &str = "arms = ['vanilla']\nmax_rounds = 1\n";
const BIG: &str = "model = { provider = 'ollama', name = 'big' }\n";
const SMALL: &str = "model = { provider = 'ollama', name = 'small' }\n";

/// Each arm plays one round on each bug. It is plausible on as many bugs, from the first, as `fixed` gives for it.
fn played(bugs: &[&str], settings: &str, fixed: &[usize]) -> Fixture {
    let fixture = Fixture::new(bugs);
    let settings = config::parse(settings).unwrap();
    for (arm, fixed) in settings.arms.iter().zip(fixed) {
        for (at, bug) in bugs.iter().enumerate() {
            play(&fixture, &trial(bug, arm), if at < *fixed { "P" } else { "x" });
        }
    }
    let bugs = bugs.iter().copied().map(BugId::new).collect();
    let plan = Plan { format: FORMAT, settings, templates: Default::default(), bugs };
    fixture.folder.write_json(paths::PLAN, &plan).unwrap();
    fixture
}

fn report(fixtures: &[&Fixture], scope: Scope) -> Result<Report> {
    let folders: Vec<_> = fixtures.iter().map(|fixture| fixture.folder.clone()).collect();
    Report::build(Experiments::load(&folders)?, scope)
}

#[track_caller]
fn refusal(fixtures: &[&Fixture], scope: Scope) -> String {
    report(fixtures, scope).err().unwrap().downcast::<UsageError>().unwrap().0
}

fn pairs(pairs: &[[&str; 2]]) -> Scope {
    Scope { pairs: pairs.iter().map(|pair| pair.map(String::from)).collect(), ..Scope::default() }
}

#[test]
fn two_models_three_arms_and_two_tools_make_one_table() {
    let settings = format!("max_rounds = 1\n{BIG}models.small.name = 'small'");
    let fixture = played(&["Lang-1", "Lang-2", "Lang-3", "Lang-4"], &settings, &[1, 3, 2, 0, 1, 1]);
    judge(&fixture, &import(&fixture, "Lang-4", "Alpha"), "paper", Verdict::Correct);
    judge(&fixture, &import(&fixture, "Lang-3", "Beta"), "paper", Verdict::Correct);

    assert_eq!(
        rows(&fixture, "summary"),
        [
            "big vanilla 4 1 0–1 0",
            "ochiai 4 3 0–3 0",
            "diagnostic_advice 4 2 0–2 0",
            "small vanilla 4 0 0 0",
            "ochiai 4 1 0–1 0",
            "diagnostic_advice 4 1 0–1 0",
            "n/a Alpha (imported) 4 1 1 1",
            "Beta (imported) 4 1 1 0",
        ]
    );
    // Beta alone is correct on Lang-3, unless ochiai's patch is judged correct too.
    assert_eq!(rows(&fixture, "overlap")[6..], ["n/a Alpha (imported) 1 1 1 1", "Beta (imported) 1 0 1 0–1"]);
    assert_eq!(rows(&fixture, "rounds").len(), 6);
    assert_eq!(render(&fixture, Format::Latex, Some("summary")).matches("\\midrule").count(), 3);
    assert_eq!(render(&fixture, Format::Html, Some("overlap")).matches("<circle class=\"member\"").count(), 10);

    let data: Value = serde_json::from_str(&render(&fixture, Format::Json, Some("arms"))).unwrap();
    let names = |at: usize| ["arm", "arm_model", "imported"].map(|key| data["tables"]["arms"]["rows"][at][key].clone());
    assert_eq!(names(4), [json!("ochiai+small"), json!("small"), json!(false)]);
    assert_eq!(names(6), [json!("Alpha"), json!("n/a"), json!(true)]);
}

#[test]
fn a_tool_misses_a_bug_without_a_patch_unless_the_bug_is_unreproducible() {
    let fixture = played(&["Lang-1", "Lang-2", "Lang-3"], "", &[]);
    fixture.prepare("Lang-3", |record| record.unreproducible = Some("the fix fails".into()));
    import(&fixture, "Lang-1", "Alpha");
    assert_eq!(rows(&fixture, "arms"), ["Alpha (imported) 2 1 0–1 0 0 1 1"]);
}

#[test]
fn holm_covers_only_the_pairs_that_are_named() {
    let bugs = ["Lang-1", "Lang-2", "Lang-3", "Lang-4", "Lang-5", "Lang-6"];
    let fixture = played(&bugs, &format!("max_rounds = 1\n{BIG}"), &[0, 6, 3]);
    assert_eq!(rows(&fixture, "pairs")[0], "plausible vanilla ochiai 0 6 0.0313 0.0938 too few bugs");

    let named = report(&[&fixture], pairs(&[["ochiai", "vanilla"], ["Vanilla", "ochiai"]])).unwrap();
    assert_eq!(rows_of(&named, "pairs"), ["plausible ochiai vanilla 6 0 0.0313 0.0313 ochiai is ahead"]);
    assert!(named.answer.ends_with("6 of 6 bugs; the lead of ochiai over vanilla is significant."), "{}", named.answer);
    assert!(refusal(&[&fixture], pairs(&[["ochiai", "tbar"]])).contains("the report has vanilla, ochiai"));
    assert!(refusal(&[&fixture], pairs(&[["ochiai", "ochiai"]])).contains("with itself"));
}

#[test]
fn a_set_of_bugs_narrows_every_table() {
    let fixture = played(&["Cli-1", "Lang-1"], &format!("{ONE_ARM}{BIG}"), &[1]);
    fixture.prepare("Cli-1", |record| record.environment_failures = vec![TestId::new("T::zone")]);
    fixture.halt(&trial("Cli-1", "vanilla"), HaltCause::Error, "a retry failed");
    let bugs = Some(("v1.2".to_owned(), [BugId::new("Lang-1")].into()));
    let narrow = report(&[&fixture], Scope { bugs, ..Scope::default() }).unwrap();

    assert_eq!(rows_of(&narrow, "arms"), ["vanilla 1 0 0 0 0 0 0"]);
    for format in Format::ALL {
        let text = format.render(&narrow, None).unwrap();
        assert!(text.contains("v1.2") && !text.contains("Cli") && !text.contains("plausible patches: 1"), "{format}");
    }
}

#[test]
fn the_same_arm_adds_up_over_other_bugs_and_stands_apart_on_the_same() {
    let lang = played(&["Lang-1", "Lang-2"], &format!("{ONE_ARM}{BIG}"), &[2]);
    let cli = played(&["Cli-1"], &format!("{ONE_ARM}{BIG}"), &[0]);
    assert_eq!(rows_of(&report(&[&lang, &cli], Scope::default()).unwrap(), "summary"), ["vanilla 3 2 0–2"]);

    // Both have the same patch for Lang-1, so one verdict serves both.
    let small = played(&["Lang-1", "Lang-2"], &format!("{ONE_ARM}{SMALL}"), &[1]);
    judge(&small, &small.folder.receipts(&BugId::new("Lang-1")).unwrap()[0], "ann", Verdict::Correct);
    let both = report(&[&lang, &small], Scope::default()).unwrap();
    assert_eq!(rows_of(&both, "summary"), ["big vanilla 2 2 1–2 1", "small vanilla 2 1 1 0"]);
    assert!(rows_of(&both, "pairs")[0].starts_with("plausible vanilla@smoke vanilla@smoke-2 1 0"));

    let again = played(&["Lang-1"], &format!("{ONE_ARM}{BIG}"), &[0]);
    let repeated = report(&[&lang, &again], Scope::default()).unwrap();
    assert_eq!(rows_of(&repeated, "summary"), ["vanilla@smoke 1 1 0–1 1", "vanilla@smoke-2 1 0 0 0"]);
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let first = played(&["Lang-1"], &format!("{ONE_ARM}{BIG}"), &[1]);
    first.prepare("Lang-1", |record| record.versions.defects4j = Some("3.0.1".into()));
    assert!(refusal(&[&first, &first], Scope::default()).contains("named twice"));

    for (bug, settings, reason) in [
        ("Lang-1", format!("{ONE_ARM}fault_location = 'line'\n{BIG}"), "fault_location is none in smoke, and line in"),
        ("Lang-1", format!("{ONE_ARM}samples = 2\n{BIG}"), "samples is 1"),
        ("Lang-1", format!("arms = ['vanilla']\n{BIG}"), "max_rounds is 1"),
        ("Cli-1", format!("{ONE_ARM}{SMALL}"), "no bug is common"),
        ("Cli-1", format!("{ONE_ARM}{BIG}prompt.context_tokens = 2000"), "no bug is common"),
    ] {
        let found = refusal(&[&first, &played(&[bug], &settings, &[1])], Scope::default());
        assert!(found.contains(reason), "{found}");
    }

    let other = played(&["Lang-1"], &format!("{ONE_ARM}{SMALL}"), &[1]);
    other.prepare("Lang-1", |record| record.versions.defects4j = Some("2.0.1".into()));
    assert!(refusal(&[&first, &other], Scope::default()).contains("Defects4J is 3.0.1 in smoke, and 2.0.1"));
    other.prepare("Lang-1", |record| record.fix_tokens_hash = Some("abc".into()));
    assert!(refusal(&[&first, &other], Scope::default()).contains("Lang-1's fix"));
}
