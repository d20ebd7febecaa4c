//! Reads failure summaries, and nothing else, to say how the last round differs from those before it.

use super::part::{FirstRound, History, Part, RULES_VERSION};
use super::reading::{Stop, same_failure, stop};
use crate::text::count;

pub struct Progress;

impl Part for Progress {
    fn source(&self) -> String {
        format!("the failure summaries, by rules v{RULES_VERSION}")
    }

    fn follows_context(&self) -> bool {
        false
    }

    fn first_round(&self) -> FirstRound {
        FirstRound::Nothing
    }

    fn follow_up(&self, history: &History) -> String {
        let change = change(history);
        match history.earlier.iter().position(|round| same_failure(round, history.last)) {
            Some(at) => {
                format!("- {change}\n- Repeat: round {} ended in the same way. Do not send that change again.", at + 1)
            }
            None => format!("- {change}"),
        }
    }
}

fn change(&History { baseline, earlier, last }: &History) -> String {
    let previous = earlier.last().copied().unwrap_or(baseline);
    match (stop(last), stop(baseline), stop(previous)) {
        (Stop::Untested, ..) => "Your patch was not tested. Mend its form; its idea may still be right.".to_owned(),
        (Stop::Compile, ..) => "Compile error: no test ran, so the idea may still be right. Use only names that you \
            can see, and syntax of the stated source level."
            .to_owned(),
        (Stop::Regression, ..) => "Regression: every trigger now passes, so the place is probably right but the \
            change is too broad. Narrow it, so that the other test's input behaves as it did before."
            .to_owned(),
        _ if same_failure(last, baseline) => {
            "Same failure as without any patch. Your change is not reached by this input, \
            or does not affect its result: look at another place, or another cause."
                .to_owned()
        }
        (Stop::Timeout, ..) => "Timeout: with your patch a test does not end.".to_owned(),
        (Stop::Exit, ..) => "With your patch the JVM ends during a test.".to_owned(),
        (Stop::Triggers(now), Stop::Triggers(at_first), before) if now < at_first => {
            let since = match before {
                Stop::Triggers(then) if then < now => " Your previous patch fixed more.",
                Stop::Regression => " Your previous patch fixed all.",
                _ => "",
            };
            let fixed = count(at_first - now, "trigger");
            format!("Some triggers fixed: {fixed} of {at_first}.{since} Keep what worked, and extend it to the rest.")
        }
        _ if same_failure(last, previous) => "Same failure as with your previous patch.".to_owned(),
        _ => "New failure: your change is reached and alters the behaviour. Either it is incomplete, and a further \
            case needs handling, or it breaks a step that worked."
            .to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::failure::{Failure, Source, TestFailure, summarize};
    use crate::guidance::reading::{Symptom, symptoms};
    use crate::record::TestId;

    fn progress(baseline: &str, rounds: &[&str]) -> String {
        let (last, earlier) = rounds.split_last().unwrap();
        Progress.follow_up(&History { baseline, earlier, last })
    }

    fn summary(failure: Failure) -> String {
        summarize(&failure, &|frame| Some(Source { is_test: frame.class.ends_with("Test"), line: None }))
    }

    fn failures(thrown: &[&str], main_line: u32) -> Vec<TestFailure> {
        let failure = |(n, thrown)| TestFailure {
            test: TestId::new(format!("p.ATest::t{n}")),
            trace: format!("{thrown}\n\tat p.A.f(A.java:{main_line})\n\tat p.ATest.t{n}(ATest.java:9)\n"),
        };
        thrown.iter().enumerate().map(failure).collect()
    }

    fn triggers(thrown: &[&str], main_line: u32) -> String {
        summary(Failure::Triggers { failures: failures(thrown, main_line), total: 2 })
    }

    const NULL: &str = "java.lang.NullPointerException";

    #[test]
    fn every_kind_of_real_summary_is_told_apart() {
        let baseline = triggers(&[NULL, NULL], 5);
        for (last, said) in [
            (triggers(&[NULL, NULL], 7), "Same failure as without"),
            (triggers(&[NULL, "java.lang.AssertionError"], 5), "New failure"),
            (triggers(&[NULL], 5), "Some triggers fixed: 1 trigger of 2."),
            (summary(Failure::Regression { failures: failures(&[NULL], 5) }), "Regression"),
            (summary(Failure::Timeout { regression: true, test: None }), "Regression"),
            (summary(Failure::Compile { log: "A.java:1: error: no".into() }), "Compile error"),
            (summary(Failure::CompileTimeout), "Compile error"),
            (summary(Failure::Timeout { regression: false, test: None }), "Timeout"),
            (summary(Failure::Exit { regression: false, test: None }), "JVM ends"),
            ("No patch was found.".into(), "not tested"),
        ] {
            let text = progress(&baseline, &[&last]);
            assert!(text.contains(said) && !text.contains("Repeat"), "{last}\n{text}");
        }
    }

    #[test]
    fn a_repeat_names_its_first_round() {
        let [baseline, one, two] = [&[NULL, NULL][..], &[NULL], &["a.BError", NULL]].map(|thrown| triggers(thrown, 5));
        assert!(progress(&baseline, &[&two, &one, &two]).contains("Repeat: round 1"));
        assert!(progress(&baseline, &[&two, &two]).contains("Same failure as with your previous"));
    }

    #[test]
    fn symptoms_are_read_back_from_a_summary() {
        let text = triggers(&["org.junit.ComparisonFailure: expected:<é[]\n\nb> but was:<é[ ]\n\nb>", NULL], 5);
        let mismatch = Symptom::Mismatch { expected: "é\n\nb".into(), actual: "é \n\nb".into() };
        let null = Symptom::Thrown { exception: "NullPointerException".into(), message: String::new() };
        assert_eq!(symptoms(&text), [mismatch, null]);
        assert_eq!(symptoms(&summary(Failure::Timeout { regression: false, test: None })), [Symptom::Hang]);
    }
}
