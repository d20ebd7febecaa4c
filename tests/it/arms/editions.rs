//! What the second edition adds to a first prompt, and that the first edition has none of it.

use super::Experiment;

const SQUARE: &str = "src/main/java/shapes/Square.java";

/// `Square.describe` is made longer than the budget.
fn shapes() -> Experiment {
    let experiment = Experiment::copy_of("tests/arms/shapes");
    let padding = "locale.hashCode();\n        ".repeat(2000);
    experiment.write(SQUARE, experiment.read(SQUARE).replace("return String", &format!("{padding}return String")));
    std::fs::create_dir(experiment.path("project")).unwrap();
    std::fs::rename(experiment.path("src"), experiment.path("project/src")).unwrap();
    experiment.write("manifest.csv", "bug_id\nShapes-1\n");
    configure(&experiment, "");
    experiment
}

fn configure(experiment: &Experiment, prompt_settings: &str) {
    let triggers = ["firstArea", "secondArea", "thirdDivides"].map(|name| format!("shapes.SquareTest::{name}"));
    let settings = format!(
        "arms = ['vanilla']\nprompt = {{ {prompt_settings} }}\n\
         [subject]\nkind = 'local'\nroot = 'project'\nbugs.Shapes-1.triggers = {triggers:?}\n"
    );
    experiment.write("experiment.toml", settings);
}

fn first_prompt(experiment: &Experiment) -> String {
    experiment.run(&["prompt"], &["Shapes-1", "vanilla"])
}

fn describes_the_crash_before_the_second_assertion(prompt: &str) -> bool {
    prompt.find("\nSquareTest::thirdDivides\n").unwrap() < prompt.find("\nSquareTest::secondArea\n").unwrap()
}

#[test]
fn a_first_prompt_shows_what_surrounds_the_suspects() {
    let signature = "Not shown of Square.java:\nString describe(Locale locale)";
    let additions = ["import java.util.Locale;", "int SMALL = 3;", "return length * width;", signature];

    let experiment = shapes();
    let second = first_prompt(&experiment);
    for addition in additions {
        assert!(second.contains(addition), "{addition} in {second}");
    }
    assert!(!second.contains("HUGE"), "{second}");
    assert!(describes_the_crash_before_the_second_assertion(&second), "{second}");
    assert!(experiment.read("bugs/Shapes-1/context.json").contains("in generated code"));

    configure(&experiment, "edition = 1");
    let first = first_prompt(&experiment);
    for addition in additions {
        assert!(!first.contains(addition), "{addition} in {first}");
    }
    assert!(!describes_the_crash_before_the_second_assertion(&first), "{first}");
    assert!(first.contains("// The side, squared."), "{first}");

    configure(&experiment, "comments = false");
    let bare = first_prompt(&experiment);
    assert!(bare.contains("return side + side;") && !bare.contains("The side, squared"), "{bare}");
}
