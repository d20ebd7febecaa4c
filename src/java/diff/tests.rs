//! What counts as a real change, and that none is ever hidden.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::java::tokens;

/// The text of each span of that kind, with `-` or `+` for its side.
fn spans(old: &str, new: &str, change: Change) -> Vec<String> {
    let diff = TokenDiff::new(old, new);
    let mut found = Vec::new();
    for (sign, source) in [('-', old), ('+', new)] {
        for (at, line) in source.lines().enumerate() {
            let spans = if sign == '-' { diff.old_spans(at) } else { diff.new_spans(at) };
            let wanted = spans.iter().filter(|span| span.change == change);
            found.extend(wanted.map(|span| format!("{sign}{}", &line[span.bytes.clone()])));
        }
    }
    found
}

fn real_changes(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|body| format!("class A {{\nvoid f() {{\n{body}\n}}\n}}\n"));
    spans(&old, &new, Change::Code)
}

#[test]
fn a_reformatted_method_shows_its_one_changed_operator() {
    let old: String =
        (0..20).map(|n| format!("    if (a > {n}) {{\n        // step\n        g({n}, b);\n    }}\n")).collect();
    let new: String = (0..20).map(|n| format!("if (a>{n})\r\n{{\r\n\tg({n},\r\n\t  b); }}\r\n\r\n")).collect();
    let new = new.replace("a>13", "a>=13");
    assert_eq!(spans(&old, &new, Change::Code), ["->", "+>="]);

    let diff = TokenDiff::new(&old, &new);
    assert_eq!(diff.hunks(Change::Code, 0), [[Row { old: Some(52), new: Some(65), change: Change::Code }]]);
    assert_eq!(diff.hunks(Change::Code, 2).concat().len(), 5);
    assert_eq!(diff.hunks(Change::Layout, 0).concat().len(), diff.rows.len());
}

#[test]
fn comments_and_layout_are_told_apart() {
    let old = "a(); // one\n  b();\nc();\n";
    let new = "a(); // two\nb();\nc();\n/* x\n y */\n";
    let changes: Vec<Change> = TokenDiff::new(old, new).rows.iter().map(|row| row.change).collect();
    assert_eq!(changes, [Change::Comment, Change::Layout, Change::None, Change::Comment, Change::Comment]);
    assert_eq!(spans(old, new, Change::Comment), ["-// one", "+// two", "+/* x", "+ y */"]);
}

#[test]
fn only_brackets_that_change_nothing_are_layout() {
    assert_eq!(real_changes("if (a) g();", "if (a) {\ng();\n}"), [""; 0]);
    assert_eq!(real_changes("if (a > 0 && b) g(x);", "if ((a > 0) && (b)) g((x));"), [""; 0]);
    assert_eq!(real_changes("if (a) g(); h();", "if (a) { g(); h(); }"), ["+{", "+}"]);
    assert_eq!(real_changes("x = a + b * c;", "x = (a + b) * c;"), ["+(", "+)"]);
    assert!(!real_changes("if (a) { g(); h(); }", "if (a) { g(); } h();").is_empty());
}

#[test]
fn new_and_rewritten_statements_are_changed_whole() {
    assert_eq!(real_changes("g(a);", "h(b);"), ["-g(a);", "+h(b);"]);
    assert_eq!(real_changes("g();", "if (a) { return; }\ng();"), ["+if (a) { return; }"]);
    assert_eq!(real_changes("s = \"a b\";", "s = \"a  b\";"), ["-\"a b\"", "+\"a  b\""]);
}

fn source() -> impl Strategy<Value = String> {
    let parts =
        ["a", "é", ";", "}", "{", "(", ")", " ", "\n", "\n", "\r\n", "//", "/*", "*/", "\"", "\"\"\"", "\\", "+"];
    prop::collection::vec(select(parts.to_vec()), 0..40).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_line_has_one_row_and_changed_tokens_always_show(old in source(), new in source()) {
        let diff = TokenDiff::new(&old, &new);
        prop_assert!(diff.rows.iter().filter_map(|row| row.old).eq(0..old.lines().count()));
        prop_assert!(diff.rows.iter().filter_map(|row| row.new).eq(0..new.lines().count()));
        prop_assert_eq!(diff.hunks(Change::Code, 0).is_empty(), tokens(&old) == tokens(&new));
        prop_assert_eq!(spans(&old, &new, Change::Code).is_empty(), tokens(&old) == tokens(&new));
    }
}
