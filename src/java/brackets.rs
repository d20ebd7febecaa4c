//! Finds the parentheses and braces that can go without changing what the code means. In doubt, they stay.

use tree_sitter::{Node, Tree};

use super::syntax::{self, children, is_field};

/// The byte offsets of an opening bracket and of the one that closes it.
pub struct Pair {
    pub open: usize,
    pub close: usize,
}

/// How tightly an expression binds, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Loosest,
    Conditional,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relational,
    Shift,
    Additive,
    Multiplicative,
    Unary,
    Primary,
}

/// Any of these pairs can be dropped, alone or together.
pub fn redundant(tree: &Tree) -> Vec<Pair> {
    let mut pairs = Vec::new();
    syntax::walk(tree, |node, ancestors| {
        let is_redundant = match node.kind() {
            "parenthesized_expression" => has_redundant_parentheses(node, ancestors),
            "block" => has_redundant_braces(node, ancestors),
            _ => false,
        };
        if is_redundant {
            pairs.push(Pair { open: node.start_byte(), close: node.end_byte() - 1 });
        }
    });
    pairs
}

/// Braces around the one statement of a branch or a loop.
fn has_redundant_braces(block: Node, ancestors: &[Node]) -> bool {
    const LOOPS: [&str; 4] = ["for_statement", "enhanced_for_statement", "while_statement", "do_statement"];
    let is_control = |node: &Node| node.kind() == "if_statement" || LOOPS.contains(&node.kind());
    let [statement] = children(block)[..] else { return false };
    if !ancestors.last().is_some_and(is_control) || statement.kind().ends_with("declaration") {
        return false;
    }

    // Without the braces, an `else` that follows could join an `if` inside them.
    let may_take_else = is_control(&statement) || statement.kind() == "labeled_statement";
    let has_else_ahead = |outer: &Node| {
        outer.kind() == "if_statement"
            && outer.child_by_field_name("alternative").is_some_and(|other| other.start_byte() >= block.end_byte())
    };
    !(may_take_else && ancestors.iter().any(has_else_ahead))
}

fn has_redundant_parentheses(node: Node, ancestors: &[Node]) -> bool {
    const WITH_CONDITION: [&str; 5] =
        ["if_statement", "while_statement", "do_statement", "switch_expression", "synchronized_statement"];
    let has_condition = |node: &Node| WITH_CONDITION.contains(&node.kind());
    let [inner] = children(node)[..] else { return false };
    if ancestors.last().is_some_and(has_condition) {
        return false;
    }

    // Of doubled parentheses the outer ones go, so the innermost are held against what lies around them all.
    let Some(at) = ancestors.iter().rposition(|outer| outer.kind() != node.kind()) else { return false };
    let parent = ancestors[at];
    let outermost = ancestors.get(at + 1).copied().unwrap_or(node);
    inner.kind() == node.kind() || has_condition(&parent) || fits_bare(inner, parent, outermost)
}

/// Whether `inner` could stand in the place of the child `place` of `parent`.
fn fits_bare(inner: Node, parent: Node, place: Node) -> bool {
    let own = precedence(inner);
    match parent.kind() {
        "argument_list"
        | "array_initializer"
        | "dimensions_expr"
        | "variable_declarator"
        | "return_statement"
        | "throw_statement"
        | "assert_statement"
        | "for_statement"
        | "enhanced_for_statement" => true,
        "assignment_expression" if is_field(parent, "right", place) => true,
        "array_access" if is_field(parent, "index", place) => true,
        "ternary_expression" if is_field(parent, "condition", place) => own > Precedence::Conditional,
        "ternary_expression" => own >= Precedence::Conditional,
        "binary_expression" | "instanceof_expression" => {
            let outer = operator_precedence(parent);
            let is_associative = matches!(outer, Precedence::And | Precedence::Or);
            own > outer || (own == outer && (is_associative || is_field(parent, "left", place)))
        }
        "unary_expression" => own >= Precedence::Unary,
        // `() -> (f())` must give a value, while `() -> f()` need not, so they can choose different overloads.
        "lambda_expression" => false,
        _ => own == Precedence::Primary,
    }
}

fn precedence(expression: Node) -> Precedence {
    let casts_lambda = || expression.child_by_field_name("value").is_some_and(|it| it.kind() == "lambda_expression");
    match expression.kind() {
        "identifier"
        | "this"
        | "true"
        | "false"
        | "field_access"
        | "array_access"
        | "method_invocation"
        | "object_creation_expression" => Precedence::Primary,
        kind if kind.ends_with("_literal") => Precedence::Primary,
        _ if hides_subtraction(expression) || casts_lambda() => Precedence::Loosest,
        "unary_expression" | "update_expression" | "cast_expression" => Precedence::Unary,
        "binary_expression" | "instanceof_expression" => operator_precedence(expression),
        "ternary_expression" => Precedence::Conditional,
        _ => Precedence::Loosest,
    }
}

fn operator_precedence(expression: Node) -> Precedence {
    match expression.child_by_field_name("operator").map_or("instanceof", |operator| operator.kind()) {
        "*" | "/" | "%" => Precedence::Multiplicative,
        "+" | "-" => Precedence::Additive,
        "<<" | ">>" | ">>>" => Precedence::Shift,
        "<" | ">" | "<=" | ">=" | "instanceof" => Precedence::Relational,
        "==" | "!=" => Precedence::Equality,
        "&" => Precedence::BitAnd,
        "^" => Precedence::BitXor,
        "|" => Precedence::BitOr,
        "&&" => Precedence::And,
        _ => Precedence::Or,
    }
}

/// The grammar may read `(a) - b` as a cast of `-b`, where javac reads a subtraction.
fn hides_subtraction(expression: Node) -> bool {
    let mut pending = vec![expression];
    while let Some(node) = pending.pop() {
        let operator = node.child_by_field_name("value").and_then(|value| value.child_by_field_name("operator"));
        let is_signed = operator.is_some_and(|sign| matches!(sign.kind(), "+" | "-"));
        let is_number = |to: Node| matches!(to.kind(), "integral_type" | "floating_point_type");
        match node.kind() {
            "cast_expression" if is_signed && !node.child_by_field_name("type").is_some_and(is_number) => return true,
            "cast_expression" | "unary_expression" | "binary_expression" => pending.extend(children(node)),
            _ => {}
        }
    }
    false
}
