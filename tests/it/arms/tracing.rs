//! Coverage and runtime values where tests hang, exit, overflow the stack or fill the heap.

use serde_json::{Value, json};

use super::Experiment;

fn rough(triggers: &[&str], more: &str) -> Experiment {
    let experiment = Experiment::copy_of("tests/arms/rough");
    std::fs::create_dir(experiment.path("project")).unwrap();
    std::fs::rename(experiment.path("src"), experiment.path("project/src")).unwrap();
    let triggers: Vec<String> = triggers.iter().map(|name| format!("rough.RoughTest::{name}")).collect();
    let settings = format!(
        "{more}\nvalidation = {{ min_timeout = 2, heap = '64m' }}\n\
         [subject]\nkind = 'local'\nroot = 'project'\nbugs.Rough-1.triggers = {triggers:?}\n"
    );
    experiment.write("experiment.toml", settings);
    experiment
}

fn counts(context: &Value, line: u32) -> Option<(u64, u64)> {
    let line = context["spectrum"].as_array()?.iter().find(|ranked| ranked["line"] == line)?;
    Some((line["ef"].as_u64()?, line["ep"].as_u64()?))
}

#[test]
fn triggers_that_never_return_are_traced() {
    // Values are taken of the first two triggers, which this edition chooses by name.
    let experiment = rough(&["spins", "exits", "overflows", "fillsTheHeap", "waits", "divides"], "prompt.edition = 1");
    let survey = experiment.survey("Rough-1");
    let context = experiment.json("bugs/Rough-1/context.json");
    assert_eq!(context["coverage_error"], Value::Null);
    for line in [16, 25, 29, 35, 40, 49] {
        assert_eq!(counts(&context, line), Some((1, 0)), "line {line}");
    }
    assert_eq!(counts(&context, 9), Some((4, 1)));
    let prompt = survey["arms"]["diagnostic_advice"]["prompt"].as_str().unwrap();
    assert!(prompt.contains("- Rough.leave(code=0)\n    had not returned, last at line 25"), "{prompt}");
}

#[test]
fn other_tests_that_go_wrong_are_dropped_and_values_are_stable() {
    let experiment = rough(&["divides"], "");
    let test = "project/src/test/java/rough/RoughTest.java";
    // One hang is enough to wait for.
    experiment.write(test, experiment.read(test).replace("Rough.spin(this);", ""));
    let survey = experiment.survey("Rough-1");
    let context = experiment.json("bugs/Rough-1/context.json");
    let dropped = ["exits", "fillsTheHeap", "overflows", "waits"].map(|name| format!("rough.RoughTest::{name}"));
    assert_eq!(context["dropped_tests"], json!(dropped));
    assert_eq!((counts(&context, 9), counts(&context, 49)), (Some((1, 1)), Some((1, 0))));

    let prompt = survey["arms"]["diagnostic_advice"]["prompt"].as_str().unwrap();
    let values = "- Rough.divide(whole=7, unit='\\n', exact=true, tag=RoughTest$1{sizes=[1, 2]})\n    \
        threw ArithmeticException at line 49; started=<varies>, half=3.5, parts=0, note=\"exact\"\n";
    assert!(prompt.contains(values) && prompt.contains("zero divisor"), "{prompt}");
}

#[test]
fn without_coverage_an_arm_that_needs_it_is_unavailable() {
    let arms = "arms = ['vanilla', 'ochiai', 'diagnostic_advice', 'advised']\narm.advised.guidance = ['advice']";
    let experiment = rough(&["divides"], arms);
    let test = "project/src/test/java/rough/RoughTest.java";
    let passes_when_traced = "try { Class.forName(\"patchdeck.probe.Call\"); return; } \
        catch (ClassNotFoundException untraced) { Rough.twice(1); } Rough.divide(7";
    experiment.write(test, experiment.read(test).replace("Rough.divide(7", passes_when_traced));
    let arms = &experiment.survey("Rough-1")["arms"];
    let why = "rough.RoughTest::divides does not fail under coverage";
    assert_eq!(experiment.json("bugs/Rough-1/context.json")["coverage_error"], why);
    for arm in ["ochiai", "diagnostic_advice"] {
        assert!(arms[arm]["unavailable"].as_str().unwrap().contains(why), "{arm}");
    }
    for arm in ["vanilla", "advised"] {
        let prompt = arms[arm]["prompt"].as_str().unwrap();
        assert!(prompt.contains("double half = whole / 2.0;") && prompt.contains("return 2 * n;"), "{prompt}");
    }
}
