//! The syntax tree of a source file, and ways to walk it.

use tree_sitter::{Node, Parser, Tree};

use super::tokens::tokens;

/// As much of `source` as can be parsed.
pub fn parse(source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java::LANGUAGE.into()).ok()?;
    parser.parse(source, None)
}

/// The tree, only if javac would read the same one: it has no error, and no Unicode escape stands for code.
pub fn parse_exactly(source: &str) -> Option<Tree> {
    let is_escape = |token: &&str| *token == "\\" || token.starts_with("//") || token.starts_with("/*");
    if source.contains("\\u") && tokens(source).iter().any(is_escape) {
        return None;
    }
    parse(source).filter(|tree| !tree.root_node().has_error())
}

/// The named children, without comments.
pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.kind().ends_with("comment")).collect()
}

pub fn is_field(parent: Node, field: &str, node: Node) -> bool {
    parent.child_by_field_name(field) == Some(node)
}

/// Visits every named node in source order, with its ancestors from the root down.
pub fn walk<'t>(tree: &'t Tree, mut visit: impl FnMut(Node<'t>, &[Node<'t>])) {
    // No recursion, since a long chain of `+` nests deeper than a thread's stack allows.
    let mut cursor = tree.walk();
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        if node.is_named() {
            visit(node, &ancestors);
        }
        if cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            ancestors.pop();
        }
    }
}
