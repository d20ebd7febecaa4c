//! A form of a source file that is the same whatever its locals are called, and however many brackets it spares.

use std::collections::{HashMap, HashSet};

use super::tokens::{is_word, lexemes, tokens};
use super::{brackets, locals, syntax};

/// Two files that compile and have the same normal form mean the same.
///
/// It is the tokens, with locals numbered and redundant brackets dropped. A file that does not parse keeps both.
pub fn normal_form(source: &str) -> String {
    let Some(tree) = syntax::parse_exactly(source) else { return tokens(source).join("\n") };
    let dropped: HashSet<usize> = brackets::redundant(&tree).iter().flat_map(|pair| [pair.open, pair.close]).collect();
    let mut numbers = HashMap::new();
    for (number, occurrences) in locals::renamable(&tree, source).into_iter().enumerate() {
        numbers.extend(occurrences.into_iter().map(|at| (at, number)));
    }

    let kept = lexemes(source).filter(|lexeme| !lexeme.is_comment() && !dropped.contains(&lexeme.start));
    let spelled = kept.map(|token| numbers.get(&token.start).map_or(token.text.to_owned(), |n| format!("#{n}")));
    spelled.collect::<Vec<_>>().join("\n")
}

/// The tokens but for names and brackets. It needs no parser, and files whose skeletons differ have different normal
/// forms.
pub fn skeleton(source: &str) -> String {
    let is_name = |token: &str| is_word(token) && !token.starts_with(|c: char| c.is_ascii_digit());
    let bones = tokens(source).into_iter().filter(|token| !matches!(*token, "(" | ")" | "{" | "}"));
    bones.map(|token| if is_name(token) { "_" } else { token }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_alike(a: &str, b: &str) -> bool {
        let [a, b] = [a, b].map(|body| format!("class A {{ int x, y; void f(int p) {{ {body} }} }}"));
        assert!(syntax::parse_exactly(&a).is_some() && syntax::parse_exactly(&b).is_some(), "{a}\n{b}");
        let is_same = normal_form(&a) == normal_form(&b);
        assert!(!is_same || skeleton(&a) == skeleton(&b));
        is_same
    }

    #[test]
    fn the_names_of_locals_do_not_count() {
        for body in [
            "int V = p; g(V, this.x, o.m, m());",
            "int V = 0; V = V + o.size(); o.x = V; V.run(V::go);",
            "for (int V = 0; V < p; V++) g(V);",
            "for (T V : all) g(V);",
            "try (R V = open()) { g(V); } catch (E e) { }",
            "try { } catch (E V) { throw V; }",
            "g(V -> V + 1, (V, w) -> V, (int V) -> V);",
            "switch (p) { case 1: int V; case 2: V = 1; }",
            "new T() { void run(int... V) { g(V); } };",
        ] {
            assert!(are_alike(&body.replace('V', "m"), &body.replace('V', "size")), "{body}");
        }
    }

    #[test]
    fn a_name_that_may_mean_something_else_counts() {
        for body in [
            "V = 1;",
            "{ int V; } V = 1;",
            "g(V); int V;",
            "int V; this.V = 1;",
            "int V; V();",
            "int V; g(o::V);",
            "for (T V : V) { }",
            "try (R V = open()) { } finally { g(V); }",
            "int V = 1; switch (e) { case V: }",
            "int V = 1; new T() { int get() { return V; } };",
            "int V; g(V.class);",
            "int V; g(V.this);",
        ] {
            assert!(!are_alike(&body.replace('V', "x"), &body.replace('V', "y")), "{body}");
        }
        assert!(!are_alike("int a = 1, b = 2; g(a);", "int a = 1, b = 2; g(b);"));
        assert!(!are_alike("int a = 1; g(x);", "int x = 1; g(x);"));
    }

    #[test]
    fn redundant_brackets_do_not_count() {
        for (a, b) in [
            ("if (((x > 0) && (y < 1))) g((x + 1));", "if (x > 0 && y < 1) { g(x + 1); }"),
            ("x = (x * y) + (o.f());", "x = x * y + o.f();"),
            ("x = ((x + y)) * 2;", "x = (x + y) * 2;"),
            ("x = (x - y) - 1;", "x = x - y - 1;"),
            ("x = (x > 0) ? (-x) : ((int) d);", "x = x > 0 ? -x : (int) d;"),
            ("if (a) g(); else { if (b) h(); }", "if (a) g(); else if (b) h();"),
        ] {
            assert!(are_alike(a, b), "{a}");
        }
    }

    #[test]
    fn brackets_that_bear_meaning_count() {
        for (a, b) in [
            ("x = ((x + y)) * 2;", "x = x + y * 2;"),
            ("x = x - (y - 1);", "x = x - y - 1;"),
            ("s = s + (x + y);", "s = s + x + y;"),
            ("b = !(a && b);", "b = !a && b;"),
            ("x = (int) (d * 2);", "x = (int) d * 2;"),
            ("((T) o).g();", "x = (T) o.g();"),
            ("x = ((T) o).g();", "x = (T) o.g();"),
            ("x = 2 * ((x) - y);", "x = 2 * (x) - y;"),
            ("x = ((x) - y * 3) * 2;", "x = (x) - y * 3 * 2;"),
            ("x = (p + 1) * (x) - y;", "x = p + 1 * (x) - y;"),
            ("x = (a ? b : c) ? 1 : 2;", "x = a ? b : c ? 1 : 2;"),
            ("g(() -> (h()));", "g(() -> h());"),
            ("if (a) { g(); h(); }", "if (a) g(); h();"),
            ("if (a) { if (b) g(); } else h();", "if (a) if (b) g(); else h();"),
            ("if (a) while (c) { if (b) g(); } else h();", "if (a) while (c) if (b) g(); else h();"),
        ] {
            assert!(!are_alike(a, b), "{a}");
        }
    }

    #[test]
    fn a_file_that_may_be_misread_keeps_its_names() {
        for source in ["class A { void f() { int V = ; } }", "class A { void f() { int V; // \\u000a g(x);\n } }"] {
            assert_ne!(normal_form(&source.replace('V', "x")), normal_form(&source.replace('V', "y")));
        }
    }
}
