//! Whether an edit stays inside the bodies of methods, where no other file's compilation can see it.

use super::syntax;
use super::tokens::tokens;

const WITH_BODY: [&str; 3] = ["method_declaration", "constructor_declaration", "static_initializer"];

pub fn differ_only_in_bodies(before: &str, after: &str) -> bool {
    outside_bodies(before).is_some_and(|before| outside_bodies(after) == Some(before))
}

/// The tokens of the rest, if the source can be parsed.
fn outside_bodies(source: &str) -> Option<Vec<&str>> {
    let tree = syntax::parse_exactly(source)?;
    let mut kept = Vec::new();
    let mut from = 0;
    syntax::walk(&tree, |node, ancestors| {
        let is_block = matches!(node.kind(), "block" | "constructor_body");
        let is_body = is_block && ancestors.last().is_some_and(|parent| WITH_BODY.contains(&parent.kind()));
        if is_body && node.start_byte() >= from {
            kept.extend(tokens(&source[from..node.start_byte()]));
            from = node.end_byte();
        }
    });
    kept.extend(tokens(&source[from..]));
    Some(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_a_signature_or_an_import_is_outside() {
        let source = "import a.B; class A { static final int N = 1; A() { go(); } B go() { return null; } }";
        let is_inside = |old: &str, new: &str| differ_only_in_bodies(source, &source.replace(old, new));
        assert!(is_inside("return null;", "return new B() { int f() { return N; } };"));
        assert!(is_inside("A() { go(); }", "/** Goes. */ A() { }"));
        assert!(!is_inside("N = 1", "N = 2"));
        assert!(!is_inside("B go()", "Object go()"));
        assert!(!is_inside("import a.B", "import c.B"));
        assert!(!is_inside("return null;", "return null; } void more() {"));
        assert!(!is_inside("return null;", "return null"));
    }
}
