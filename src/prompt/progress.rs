//! Reads failure summaries, and nothing else, to say how the last round differs from those before it.

use super::advice::Symptom;
use crate::failure::{Trace, expected_actual};
use crate::text::count;

/// Where a summary says that a patch stopped.
#[derive(Debug, PartialEq)]
enum Stop {
    Untested,
    Compile,
    /// How many triggers fail.
    Triggers(usize),
    Timeout,
    Exit,
    Regression,
}

/// One test's paragraph of a summary.
#[derive(Debug, PartialEq)]
struct Failed<'a> {
    test: &'a str,
    message: String,
    /// The test's own frame. Those above it move with every patch.
    place: &'a str,
}

/// `baseline` is the summary of the buggy version, and `rounds` are those of the patches so far.
pub fn progress(baseline: &str, rounds: &[&str]) -> String {
    let Some((&last, earlier)) = rounds.split_last() else { return String::new() };
    let previous = earlier.last().copied().unwrap_or(baseline);
    let change = match (stop(last), stop(baseline), stop(previous)) {
        (Stop::Untested, ..) => "Your patch was not tested. Mend its form; its idea may still be right.".to_owned(),
        (Stop::Compile, ..) => "Compile error: no test ran, so the idea may still be right. Use only names that you \
            can see, and syntax of the stated source level."
            .to_owned(),
        (Stop::Regression, ..) => "Regression: every trigger now passes, so the place is probably right but the \
            change is too broad. Narrow it, so that the other test's input behaves as it did before."
            .to_owned(),
        _ if same(last, baseline) => "Same failure as without any patch. Your change is not reached by this input, \
            or does not affect its result: look at another place, or another cause."
            .to_owned(),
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
        _ if same(last, previous) => "Same failure as with your previous patch.".to_owned(),
        _ => "New failure: your change is reached and alters the behaviour. Either it is incomplete, and a further \
            case needs handling, or it breaks a step that worked."
            .to_owned(),
    };
    match earlier.iter().position(|round| same(round, last)) {
        Some(at) => {
            format!("- {change}\n- Repeat: round {} ended in the same way. Do not send that change again.", at + 1)
        }
        None => format!("- {change}"),
    }
}

/// How each test that a summary describes failed.
pub fn symptoms(summary: &str) -> Vec<Symptom> {
    let heading = summary.lines().next().unwrap_or_default();
    if heading.contains("did not finish in time") && stop(summary) != Stop::Compile {
        return vec![Symptom::Hang];
    } else if heading.contains("was cut short") {
        return vec![Symptom::Exit];
    }
    failed(summary).iter().map(|failed| symptom(&failed.message)).collect()
}

fn symptom(headline: &str) -> Symptom {
    let Some(message) = headline.strip_prefix("Assertion failed") else {
        if headline.starts_with("test timed out") {
            return Symptom::Hang;
        }
        let (exception, message) = headline.split_once(':').unwrap_or((headline, ""));
        return Symptom::Thrown { exception: exception.to_owned(), message: message.to_owned() };
    };
    let message = message.replace(">\n but was", "> but was");
    match expected_actual(&Trace { message: message.clone(), ..Trace::default() }) {
        Some((expected, actual)) => without_brackets(expected, actual),
        None => Symptom::Thrown { exception: "AssertionError".into(), message },
    }
}

/// JUnit puts brackets around the part in which two strings differ.
fn without_brackets(mut expected: String, mut actual: String) -> Symptom {
    let start = expected.bytes().zip(actual.bytes()).take_while(|(a, b)| a == b).count();
    let ends = expected.bytes().skip(start).rev().zip(actual.bytes().skip(start).rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    if expected.as_bytes()[..start].ends_with(b"[") && expected.as_bytes()[expected.len() - end..].starts_with(b"]") {
        for value in [&mut expected, &mut actual] {
            value.remove(value.len() - end);
            value.remove(start - 1);
        }
    }
    Symptom::Mismatch { expected, actual }
}

fn stop(summary: &str) -> Stop {
    let heading = summary.lines().next().unwrap_or_default();
    let failing = heading.split(' ').next().and_then(|number| number.parse().ok());
    match failing {
        Some(failing) if heading.contains(" trigger test") => Stop::Triggers(failing),
        _ if heading.starts_with("Regression") => Stop::Regression,
        _ if heading.starts_with("The code does not compile") || heading.starts_with("The build ") => Stop::Compile,
        _ if heading.starts_with("A trigger test did not finish") => Stop::Timeout,
        _ if heading.starts_with("A trigger test") => Stop::Exit,
        _ => Stop::Untested,
    }
}

fn same(left: &str, right: &str) -> bool {
    left == right || (stop(left) == stop(right) && !failed(left).is_empty() && failed(left) == failed(right))
}

fn failed(summary: &str) -> Vec<Failed<'_>> {
    if !matches!(stop(summary), Stop::Triggers(_) | Stop::Regression) {
        return Vec::new();
    }
    let mut found: Vec<Failed> = Vec::new();
    let mut after_blank = false;
    for line in summary.lines().skip(1) {
        let is_name = !line.contains(' ') && (line.contains("::") || found.is_empty());
        if after_blank && !line.is_empty() && is_name {
            found.push(Failed { test: line, message: String::new(), place: "" });
        } else if let Some(failed) = found.last_mut() {
            if line.starts_with("  at ") {
                let is_own =
                    failed.test.split_once("::").is_some_and(|(_, method)| line.contains(&format!(".{method}(")));
                failed.place = if is_own {
                    line
                } else if failed.place.is_empty() {
                    "elsewhere"
                } else {
                    failed.place
                };
            } else if failed.place.is_empty() && !line.starts_with("Also failing") {
                failed.message = format!("{}\n{line}", failed.message).trim_start().to_owned();
            }
        }
        after_blank = line.is_empty();
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::failure::{Failure, Source, TestFailure, summarize};
    use crate::record::TestId;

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
