//! Finds which names are local variables and parameters, by Java's rules of scope.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use tree_sitter::{Node, Tree};

use super::syntax::{self, is_field};

struct Local {
    scope: Range<usize>,
    /// The byte offsets of its name, from the declaration on.
    occurrences: Vec<usize>,
    /// Its name occurs where it may mean something else, so another name could change the meaning.
    is_pinned: bool,
}

/// The locals that could have any other name, each as the byte offsets at which its name stands.
pub fn renamable(tree: &Tree, source: &str) -> Vec<Vec<usize>> {
    let mut locals: Vec<Local> = Vec::new();
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    syntax::walk(tree, |node, ancestors| {
        if !matches!(node.kind(), "identifier" | "type_identifier") {
            return;
        }
        let at = node.start_byte();
        let namesakes = by_name.entry(&source[node.byte_range()]).or_default();
        if let Some(scope) = declared_scope(node, ancestors) {
            namesakes.push(locals.len());
            locals.push(Local { scope, occurrences: vec![at], is_pinned: false });
        } else if let Some(&index) = namesakes.iter().rfind(|&&index| locals[index].scope.contains(&at))
            && may_be_variable(node, ancestors)
        {
            let local = &mut locals[index];
            local.is_pinned |= may_mean_another(node, ancestors, local.occurrences[0]);
            local.occurrences.push(at);
        }
    });
    locals.into_iter().filter(|local| !local.is_pinned).map(|local| local.occurrences).collect()
}

/// The lines in which each local of a file is known, by its name.
#[derive(Default)]
pub struct Scopes(HashMap<String, Vec<RangeInclusive<u32>>>);

impl Scopes {
    pub fn of(source: &str) -> Self {
        let mut scopes = Self::default();
        let Some(tree) = syntax::parse(source) else { return scopes };
        let line_ends: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
        let line_of = |byte: usize| line_ends.partition_point(|end| *end < byte) as u32 + 1;
        syntax::walk(&tree, |node, ancestors| {
            if let Some(scope) = (node.kind() == "identifier").then(|| declared_scope(node, ancestors)).flatten() {
                let lines = line_of(node.start_byte())..=line_of(scope.end);
                scopes.0.entry(source[node.byte_range()].to_owned()).or_default().push(lines);
            }
        });
        scopes
    }

    /// False for a name that is no local's.
    pub fn is_out_of_scope(&self, name: &str, line: u32) -> bool {
        self.0.get(name).is_some_and(|scopes| !scopes.iter().any(|lines| lines.contains(&line)))
    }
}

/// Where the local that `name` declares is known; `None` if it declares none.
fn declared_scope(name: Node, ancestors: &[Node]) -> Option<Range<usize>> {
    let mut upward = ancestors.iter().rev().copied();
    let parent = upward.next()?;
    let body = |owner: Node| owner.child_by_field_name("body").map(|body| body.byte_range());
    match parent.kind() {
        "lambda_expression" if is_field(parent, "parameters", name) => body(parent),
        "inferred_parameters" => body(upward.next()?),
        _ if !is_field(parent, "name", name) => None,
        "enhanced_for_statement" => body(parent),
        "catch_formal_parameter" => body(upward.next()?),
        "resource" => Some(name.start_byte()..body(upward.nth(1)?)?.end),
        // The components of a record are its fields.
        "formal_parameter" => body(upward.nth(1).filter(|owner| owner.kind() != "record_declaration")?),
        "variable_declarator" => match upward.next()?.kind() {
            "spread_parameter" => body(upward.nth(1).filter(|owner| owner.kind() != "record_declaration")?),
            "local_variable_declaration" => {
                let block = upward.find(|outer| outer.kind() != "switch_block_statement_group")?;
                Some(name.start_byte()..block.end_byte())
            }
            _ => None,
        },
        _ => None,
    }
}

/// False for the name of a member or a label, which no local hides.
fn may_be_variable(name: Node, ancestors: &[Node]) -> bool {
    let Some(&parent) = ancestors.last() else { return false };
    match parent.kind() {
        "method_invocation" | "method_declaration" => !is_field(parent, "name", name),
        "field_access" => !is_field(parent, "field", name),
        "method_reference" => name.start_byte() == parent.start_byte(),
        "labeled_statement" | "break_statement" | "continue_statement" => false,
        _ => true,
    }
}

/// Whether the name could be a type, an enum constant, or a field that an inner class inherits.
fn may_mean_another(name: Node, ancestors: &[Node], declared_at: usize) -> bool {
    let is_opaque = |outer: &Node| {
        let kind = outer.kind();
        let is_class = kind.ends_with("_body") || matches!(kind, "class_declaration" | "record_declaration");
        (is_class || kind == "switch_label" || kind.ends_with("annotation")) && outer.start_byte() > declared_at
    };
    name.kind() == "type_identifier" || ancestors.iter().any(is_opaque) || qualifies_this(name, ancestors)
}

/// As in `Outer.this`, `Outer.super.run()` and `Outer::new`.
fn qualifies_this(name: Node, ancestors: &[Node]) -> bool {
    ancestors.last().is_some_and(|parent| {
        matches!(parent.kind(), "field_access" | "method_invocation" | "method_reference")
            && parent.start_byte() == name.start_byte()
            && parent.child(2).is_some_and(|member| matches!(member.kind(), "this" | "super" | "new"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_is_out_of_scope_after_its_block() {
        let scopes = Scopes::of("class A {\nint f(int n) {\nfor (int i = 0; i < n; i++) {\nn--;\n}\nreturn n;\n}\n}");
        assert_eq!(
            [("i", 4), ("i", 6), ("n", 6), ("this.i", 6)].map(|(name, line)| scopes.is_out_of_scope(name, line)),
            [false, true, false, false]
        );
    }
}
