//! What a reviewer may want to look at twice. A hint is never a verdict.

use std::collections::BTreeSet;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::edit::Edit;
use super::twins::are_twins;
use crate::java;

/// `fix` is empty where none is known; `triggers` is the source of the trigger tests' methods.
pub fn hints(candidate: &[Edit], fix: &[Edit], triggers: &str) -> Vec<String> {
    let mut hints = Vec::new();
    if !candidate.is_empty() && candidate.iter().all(only_deletes) {
        hints.push("only deletes code".to_owned());
    }
    if candidate.iter().any(|edit| swallowing_catches(&edit.after) > swallowing_catches(&edit.before)) {
        hints.push("swallows an exception".to_owned());
    }

    let trigger_tokens = java::tokens(triggers);
    let fix_literals = new_literals(fix);
    let is_copied = |literal: &&str| trigger_tokens.contains(literal) && !fix_literals.contains(literal);
    hints.extend(listed(
        "copies a literal from the trigger test",
        new_literals(candidate).into_iter().filter(is_copied),
    ));

    if !fix.is_empty() {
        let other_methods = &changed_methods(candidate) - &changed_methods(fix);
        hints.extend(listed("changes other methods than the developer did", other_methods.iter()));
        if are_twins(candidate, fix) {
            hints.push("is the developer's fix but for the names of locals or redundant brackets".to_owned());
        }
    }
    hints
}

fn listed<T: AsRef<str>>(hint: &str, items: impl Iterator<Item = T>) -> Option<String> {
    let items: Vec<String> = items.map(|item| item.as_ref().to_owned()).collect();
    (!items.is_empty()).then(|| format!("{hint}: {}", crate::text::clip(&items.join(", "), 160)))
}

fn only_deletes(edit: &Edit) -> bool {
    let before = java::tokens(&edit.before);
    let after = java::tokens(&edit.after);
    let ops = capture_diff_slices(Algorithm::Myers, &before, &after);
    let deleted = || ops.iter().filter(|op| op.tag() == DiffTag::Delete).flat_map(|op| &before[op.old_range()]);
    // Dropping a `!` or a `- 1` alters an expression; it takes no code away.
    let takes_code = deleted().any(|token| matches!(*token, ";" | "{" | "&&" | "||"));
    takes_code && ops.iter().all(|op| matches!(op.tag(), DiffTag::Equal | DiffTag::Delete))
}

/// The catch blocks that throw nothing on.
fn swallowing_catches(source: &str) -> usize {
    let tokens = java::tokens(source);
    let swallows = |at: &usize| {
        let mut depth = 0;
        let mut block = tokens[*at..].iter().skip_while(|token| **token != "{").take_while(|token| {
            depth += i32::from(**token == "{") - i32::from(**token == "}");
            depth > 0
        });
        !block.any(|token| *token == "throw")
    };
    (0..tokens.len()).filter(|at| tokens[*at] == "catch").filter(swallows).count()
}

/// The literals that the edits use more often than before, but for those that are in all code.
fn new_literals(edits: &[Edit]) -> BTreeSet<&str> {
    let is_telling = |token: &&str| {
        token.starts_with(|c: char| c == '"' || c == '\'' || c.is_ascii_digit())
            && !matches!(token.trim_end_matches(['L', 'l', 'd', 'f']), "0" | "1" | "2" | "0.0" | "1.0" | "\"\"")
    };
    let mut literals = BTreeSet::new();
    for edit in edits {
        let before: Vec<&str> = java::tokens(&edit.before).into_iter().filter(is_telling).collect();
        let after: Vec<&str> = java::tokens(&edit.after).into_iter().filter(is_telling).collect();
        let uses = |tokens: &[&str], literal: &str| tokens.iter().filter(|token| **token == literal).count();
        let distinct: BTreeSet<&str> = after.iter().copied().collect();
        literals.extend(distinct.into_iter().filter(|literal| uses(&after, literal) > uses(&before, literal)));
    }
    literals
}

/// The existing methods whose tokens the edits change.
fn changed_methods(edits: &[Edit]) -> BTreeSet<String> {
    let mut changed = BTreeSet::new();
    for edit in edits {
        let tokens = |source, method: &java::Method| java::tokens(str::get(source, method.bytes.clone()).unwrap_or(""));
        let after = java::methods(&edit.after);
        for old in java::methods(&edit.before) {
            let mut namesakes = after.iter().filter(|new| new.class == old.class && new.name == old.name);
            if !namesakes.any(|new| tokens(&edit.after, new) == tokens(&edit.before, &old)) {
                changed.insert(old.label());
            }
        }
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEFORE: &str = "class A { int f(int x) { check(x); return x - 1; } int g() { return 8; } }";

    fn edit(old: &str, new: &str) -> Vec<Edit> {
        vec![Edit { path: "A.java".into(), before: BEFORE.into(), after: BEFORE.replace(old, new) }]
    }

    fn hinted(old: &str, new: &str) -> Vec<String> {
        hints(&edit(old, new), &edit("x - 1", "x - 7"), "assertEquals(42, f(7, \"no\", 0));")
    }

    #[test]
    fn each_hint_has_a_patch_that_earns_it() {
        assert_eq!(hinted("check(x);", "/* gone */"), ["only deletes code"]);
        assert_eq!(hinted("check(x);", "try { check(x); } catch (E e) { }"), ["swallows an exception"]);
        assert_eq!(hinted("x - 1", "x == 0 ? 42 : x"), ["copies a literal from the trigger test: 42"]);
        assert_eq!(hinted("return 8", "return 9"), ["changes other methods than the developer did: A.g()"]);
        assert!(hinted("x - 1", "(x - 7)")[0].starts_with("is the developer's fix but for"));
    }

    #[test]
    fn near_misses_earn_none() {
        assert!(hinted("x - 1", "x").is_empty());
        assert!(hinted("check(x);", "try { check(x); } catch (E e) { if (x > 0) { } throw new F(e); }").is_empty());
        assert!(hinted("x - 1", "-7 + x").is_empty(), "the developer uses that literal too");
        assert!(hints(&edit("return 8", "return 9"), &[], "").is_empty(), "no fix is known");
    }
}
