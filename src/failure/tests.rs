//! Summaries of real-looking failures, and that they do not depend on the runner or the run.

use proptest::prelude::*;

use super::*;
use crate::record::TestId;

fn sources(frame: &Frame) -> Option<Source> {
    let line = frame.line.map(|n| format!("    line{n}();"));
    frame.class.starts_with("p.").then(|| Source { is_test: frame.class.contains("Test"), line })
}

fn failure(test: &str, trace: &str) -> TestFailure {
    TestFailure { test: TestId::new(test), trace: trace.to_owned() }
}

fn summary_of(trace: &str) -> String {
    summarize(&Failure::Triggers { failures: vec![failure("p.ATest::t", trace)], total: 2 }, &sources)
}

fn compile_summary(log: &str) -> String {
    summarize(&Failure::Compile { log: log.to_owned() }, &sources)
}

#[test]
fn an_exception_shows_project_frames_and_its_root_cause() {
    let trace = "java.lang.IllegalStateException: no luck\n\tat app//p.A.lambda$f$3(A.java:5)\n\
        \tat java.base/java.util.ArrayList.forEach(ArrayList.java:1541)\n\tat p.A.f(A.java:4)\n\
        \tat p.ATest.t(ATest.java:9)\n\tat p.Runner.run(Runner.java:1)\n\
        \tSuppressed: java.io.IOException\n\t\tat p.A.close(A.java:70)\n\
        Caused by: java.lang.NullPointerException\n\tat p.B.g(B.java:7)\n\t... 4 more\n";
    assert_eq!(
        summary_of(trace),
        "1 of 2 trigger tests fails.\n\nATest::t\nIllegalStateException: no luck\n  at A.lambda$f(A.java:5)\n      \
         line5();\n  at A.f(A.java:4)\n  at ATest.t(ATest.java:9)\n      line9();\n\
         Caused by: NullPointerException\n  at B.g(B.java:7)\n      line7();"
    );
}

#[test]
fn assertions_read_the_same_under_ant_and_junit() {
    let frames = "\tat org.junit.Assert.fail(Assert.java:88)\n\tat p.ATest.t(ATest.java:9)\n";
    let cause = "Caused by: java.lang.AssertionError: inner\n\tat p.ATest.u(ATest.java:3)\n";
    for (own, message) in [
        ("java.lang.AssertionError", ""),
        ("org.junit.ComparisonFailure: ", "expected:<[a]> but was:<[b]>"),
        ("org.mockito.exceptions.verification.WantedButNotInvoked: ", "\nWanted but not invoked:\nlist.clear();"),
        ("", "arrays first differed at element [0]; expected:<1> but was:<2>"),
    ] {
        let junit = summary_of(&format!("{own}{message}\n{frames}\tat Driver.run(Driver.java:1)\n{cause}"));
        let ant = summary_of(&format!("junit.framework.AssertionFailedError: {message}\n{frames}"));
        assert_eq!(junit, ant);
        assert!(ant.contains("Assertion failed") && ant.contains(message.trim()), "{ant}");
    }
}

#[test]
fn the_order_and_the_parameters_of_failures_do_not_matter() {
    let summary = |failures| summarize(&Failure::Triggers { failures, total: 6 }, &sources);
    let all = |suffix: &str| -> Vec<TestFailure> {
        (0..12).map(|n| failure(&format!("p.ATest::t{}{suffix}", n / 2), &format!("java.lang.Error: {n}"))).collect()
    };
    let forwards = summary(all(""));
    assert_eq!(forwards, summary(all("[x: 1]").into_iter().rev().collect()));
    assert!(forwards.starts_with("6 trigger tests fail."), "{forwards}");
    assert!(forwards.ends_with("Also failing: ATest::t3, ATest::t4, ATest::t5"), "{forwards}");
}

#[test]
fn a_regression_gives_no_count() {
    let summary = |n| {
        let failures = (0..n).map(|n| failure(&format!("p.ATest::t{n}"), "java.lang.Error")).collect();
        summarize(&Failure::Regression { failures }, &sources)
    };
    assert_eq!(summary(3), summary(9));
    assert!(summary(3).starts_with("Regression"));
}

#[test]
fn chance_is_scrubbed_and_data_is_kept() {
    let now = "2031-03-04T05:06:07Z".parse().unwrap();
    for (message, scrubbed) in [
        ("same:<p.A@1b6d3586> was not:<[Lp.A;@4554617c>, p.A@1b6d3586", "same:<p.A@1> was not:<[Lp.A;@2>, p.A@1"),
        ("expected:<2:43PM [IC]T>", "expected:<TIME [IC]T>"),
        ("expected:<A@1[b6d3586]>", "expected:<A@[hash]>"),
        ("p.A$$Lambda$14/0x0000000800066840@7a81197d", "p.A$$Lambda@1"),
        ("com.sun.proxy.$Proxy12 L$$EnhancerByMockitoWithCGLIB$$df23f7d1", "$Proxy L$$EnhancerByMockitoWithCGLIB"),
        (
            "cast to class B (A is in unnamed module of loader x.L @5e2de80c; B is in module java.base of loader 'bootstrap')",
            "cast to class B",
        ),
        ("/tmp/junit8812345678/dir4412345678/a.txt took 31 ms", "/tmp/junitN/dirN/a.txt took N ms"),
        ("2031-03-03T21:06:07.123-08:00, Mon Mar 03 21:06:07 PST 2031, 1930367167000", "NOW, NOW, NOW"),
    ] {
        assert_eq!(scrub::scrub(message, now), scrubbed);
    }
    let data = "2004-02-29T12:20:30.000Z Sun Feb 29 12:20:30 PST 2004 1078057230000 Ann@cafe.org 5 ms a$$inline_0";
    assert_eq!(scrub::scrub(data, now), data);
}

#[test]
fn an_overflow_reads_the_same_wherever_it_struck() {
    let cycle = ["\tat p.A.f(A.java:5)\n", "\tat p.B.g(B.java:7)\n", "\tat p.A.h(A.java:9)\n"];
    let overflow = |top: &str, skip| {
        let frames: String = cycle.iter().cycle().skip(skip).take(1020).copied().collect();
        summary_of(&format!("java.lang.StackOverflowError\n{top}{frames}"))
    };
    assert_eq!(overflow("", 0), overflow("\tat p.C.leaf(C.java:1)\n\tat p.B.g(B.java:6)\n", 2));
    assert!(overflow("", 0).contains("B.g(B.java:7)"));
    assert_eq!(
        summary_of("java.lang.OutOfMemoryError: Java heap space\n\tat p.A.f(A.java:5)\n"),
        summary_of("java.lang.OutOfMemoryError: GC overhead limit exceeded\n")
    );
}

#[test]
fn long_values_are_shown_where_they_differ() {
    let same = "x".repeat(3000);
    let trace = format!("java.lang.AssertionError: expected:<{same}left> but was:<{same}right>");
    let summary = summary_of(&trace);
    assert!(summary.contains("xleft>") && summary.contains("xright>"), "{summary}");
    assert_eq!(expected_actual(&parse_trace(&trace)), Some((format!("{same}left"), format!("{same}right"))));
    let hamcrest = parse_trace("java.lang.AssertionError: \nExpected: is <1>\n     but: was <2>\n");
    assert_eq!(expected_actual(&hamcrest), Some(("is <1>".into(), "<2>".into())));
}

#[test]
fn compile_errors_read_the_same_under_ant_and_javac() {
    let a = "src/A.java:3: error: cannot find symbol\n        f(x);\n          ^\n  symbol:   variable x\n";
    let b = "src/B.java:10: error: ';' expected\nint y\n     ^\n";
    let noise = "src/C.java:1: warning: [deprecation] old\n  old();\n  ^\n\
        src/D.java:2: error: unmappable character (0xE9) for encoding UTF-8\n // ?\n    ^\n";
    let prefixed: String = format!("{b}{noise}{a}2 errors\n").lines().map(|l| format!("    [javac] {l}\n")).collect();
    let ant = format!("Running ant (compile)... FAIL\ncompile:\n{prefixed}\nBUILD FAILED\nTotal time: 2 seconds\n");
    let expected = "The code does not compile.\n\nsrc/A.java:3: error: cannot find symbol\n    f(x);\n      ^\n  \
        symbol:   variable x\n\nsrc/B.java:10: error: ';' expected\n    int y\n         ^";
    assert_eq!(compile_summary(&format!("{a}{b}Note: Some input files use unchecked operations.\n")), expected);
    assert_eq!(compile_summary(&ant), expected);
}

#[test]
fn a_build_that_fails_outside_javac_says_why() {
    let log = "zones:\n     [java] Exception in thread \"main\" java.lang.ArithmeticException: / by zero\n     \
        [java] \tat p.Zones.main(Zones.java:3)\n\nBUILD FAILED\nbuild.xml:12: Java returned: 1\n\nTotal time: 3 seconds\n";
    assert_eq!(
        compile_summary(log),
        "The build failed, with no error from the compiler.\n\n\
         Exception in thread \"main\" java.lang.ArithmeticException: / by zero\nJava returned: 1"
    );
}

#[test]
fn a_diff_in_a_message_starts_no_new_failure() {
    let text = "--- p.ATest::t\njava.lang.Error: differs\n--- expected\n+++ actual\n\tat p.ATest.t(ATest.java:1)\n\
        --- p.BTest\njava.lang.Error\n--- broken test input odd namejava.lang.Exception: why\n";
    let failures = parse_failing_tests(text);
    assert_eq!(failures.iter().map(|f| f.test.as_str()).collect::<Vec<_>>(), ["p.ATest::t", "p.BTest", "odd name"]);
    assert_eq!(parse_trace(&failures[0].trace).message, "differs\n--- expected\n+++ actual");
    assert_eq!(failures[2].trace, "java.lang.Exception: why\n");
}

fn piece() -> impl Strategy<Value = String> {
    let known = prop::sample::select(vec![
        "\n",
        "\n--- p.ATest::t\n",
        "\n--- p.é",
        "::",
        "\n\tat p.ATest.t(ATest.java:9)\n",
        "\n\tat ",
        "p.A.f(",
        ")",
        "\nCaused by: ",
        "java.lang.StackOverflowError",
        "java.lang.Error: ",
        "expected:<",
        "> but was:<",
        ">",
        "é日",
        "\nA.java:1: error: ",
        "\n    [javac] ",
        "\n  ^\n",
        "\n^",
        "\nBUILD FAILED\n",
        "A@1b6d3586",
        "9999999999999",
    ]);
    prop_oneof![
        8 => known.prop_map(str::to_owned),
        1 => prop::collection::vec(any::<u8>(), 0..40).prop_map(|bytes| crate::text::decode(&bytes).into_owned()),
        1 => (any::<char>(), 0..700usize).prop_map(|(c, n)| c.to_string().repeat(n)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_bytes_cause_a_panic_or_a_long_summary(pieces in prop::collection::vec(piece(), 0..40)) {
        let text = pieces.concat();
        expected_actual(&parse_trace(&text));
        for summary in [summarize_without_sources(parse_failing_tests(&text)), summary_of(&text), compile_summary(&text)] {
            prop_assert!((1..=summary::LIMIT).contains(&summary.chars().count()));
        }
    }
}
