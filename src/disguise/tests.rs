use std::collections::{BTreeSet, HashSet};

use proptest::prelude::*;

use super::parts::{parts_of, words_of};
use super::swap::Mapping;
use super::{Disguise, OwnNames};

const MAIN: &str = r#"/* Copyright the Acme Tally team. */
package org.acme.tally.util;

import java.util.List;

/** Holds the count of options. */
public class OptionGroup {
    static final int MAX_COUNT = 3;
    private int tallied;
    private List<Fraction> count;

    /** @param count how many */
    public int parse(int count) {
        if (count > MAX_COUNT) throw new IllegalStateException("count is too high");
        return this.count.size() + count;
    }

    public int size() { return tallied; }
}"#;
const OTHER: &str = "package org.acme.tally; public class Fraction { int getNumerator() { return 1; } }";
const TEST: &str =
    "package org.acme.tally; class FractionTest { void testTally12() { new Fraction().getNumerator(); } }";

fn disguise(seed: u64) -> Disguise {
    let mut own = OwnNames::default();
    own.add_source(MAIN, false);
    own.add_source(OTHER, false);
    own.add_source(TEST, true);
    assert!(own.library_packages().contains(&"java.util".to_owned()));
    let library = HashSet::from(["List", "size", "util", "IllegalStateException"].map(String::from));
    Disguise::choose(&own, &library, "Abacus", seed)
}

#[test]
fn a_name_has_parts() {
    assert_eq!(parts_of("parseHTTPHeader2_x"), ["parse", "HTTP", "Header", "2_", "x"]);
}

#[test]
fn the_projects_names_go_and_those_of_libraries_stay() {
    let trace = "at org.acme.tally.util.OptionGroup$1.parse(src/main/java/org/acme/tally/util/OptionGroup.java:3)";
    let hidden = disguise(1).swap(&[MAIN, OTHER, TEST, trace].join("\n"));
    let words: BTreeSet<&str> = words_of(&hidden).map(|(_, word)| word).collect();
    for name in
        ["OptionGroup", "Fraction", "FractionTest", "getNumerator", "MAX_COUNT", "tallied", "parse", "testTally12"]
    {
        assert!(!words.contains(name), "{name} in {hidden}");
    }
    assert!(!hidden.to_lowercase().contains("acme") && !hidden.contains("Tally"), "{hidden}");
    for kept in
        ["import java.util.List;", ".size()", "new IllegalStateException(\"count is too high\")", "the count of"]
    {
        assert!(hidden.contains(kept), "{kept} not in {hidden}");
    }
    assert_eq!(hidden.matches("util").count(), 1, "{hidden}");
    assert!(!hidden.contains("int count)") && !hidden.contains("@param count "), "{hidden}");
}

#[test]
fn a_plain_word_goes_wherever_a_message_names_it() {
    let messages = [
        "method parse in class X cannot be applied",
        "count has private access in X",
        "symbol:   variable count",
        "because \"this.count\" is null",
        "because \"count\" is null",
        "@MethodSource(\"parse\")",
        "see the parse() method",
    ];
    for message in messages {
        let hidden = disguise(1).swap(message);
        assert!(words_of(&hidden).all(|(_, word)| word != "count" && word != "parse"), "{hidden}");
    }
}

#[test]
fn a_plain_word_that_is_data_stays_in_the_source_and_in_the_failure() {
    for data in ["return \"count\";", "expected: <count> but was: <parse>"] {
        assert_eq!(disguise(1).swap(data), data);
    }
}

#[test]
fn an_alias_keeps_the_meaning_and_the_kinship_of_its_name() {
    let disguise = disguise(1);
    let class = disguise.swap("Fraction");
    assert!(["Ratio", "Quotient"].iter().any(|word| class.starts_with(word)), "{class}");
    assert_eq!(disguise.swap("FractionTest"), format!("{}Test", parts_of(&class)[0]));
    assert!(disguise.swap("getNumerator").ends_with("Dividend"));
}

#[test]
fn the_mapping_follows_from_the_seed_and_survives_its_file() {
    let stored = serde_json::to_string(&disguise(1)).unwrap();
    assert_eq!(stored, serde_json::to_string(&disguise(1)).unwrap());
    assert_ne!(disguise(1).swap(MAIN), disguise(2).swap(MAIN));
    assert_eq!(serde_json::from_str::<Disguise>(&stored).unwrap().swap(MAIN), disguise(1).swap(MAIN));
}

#[test]
fn a_new_local_with_a_hidden_name_captures_no_field() {
    let disguise = disguise(1);
    let field = disguise.swap("tallied");
    let real = disguise.swap(&format!("int tallied = {field};"));
    assert_eq!(real, format!("int {field} = tallied;"));
}

proptest! {
    #[test]
    fn any_text_comes_back_from_a_disguise_of_any_project(
        names in prop::collection::vec("(get|Option|count|acme|util|MAX|_|x|Ü|2|Test|Ratio|Fraction){1,3}", 1..12),
        picks in prop::collection::vec((any::<prop::sample::Index>(), "( |\\.|/|\"|\\(|\n|\\$|;| int | the | instanceof |<|>|@param | has |method |\" is null)"), 0..60),
        seed: u64,
    ) {
        let mut own = OwnNames::default();
        for (at, name) in names.iter().enumerate() {
            let other = &names[(at + 1) % names.len()];
            own.add_source(&format!("package org.acme.{other}; class {name} {{ int {other}; void {name}() {{}} }}"), at % 3 == 2);
        }
        let disguise = Disguise::choose(&own, &HashSet::from(["util".to_owned()]), "", seed);
        let Mapping { names: anywhere, words, packages, .. } = disguise.clone().into();
        let pairs = anywhere.iter().chain(&words).chain(&packages);
        let mut vocabulary: Vec<&str> = pairs.flat_map(|(name, alias)| [name.as_str(), alias]).collect();
        prop_assert_eq!(BTreeSet::from_iter(&vocabulary).len(), vocabulary.len(), "it is not one to one");

        vocabulary.extend(["org", "java", "other"]);
        let text: String = picks.iter().map(|(pick, gap)| format!("{}{gap}", pick.get(&vocabulary))).collect();
        prop_assert_eq!(disguise.swap(&disguise.swap(&text)), text);
    }
}
