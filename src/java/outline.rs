//! Reads the declarations of a source file from its syntax tree.

use std::rc::Rc;

use tree_sitter::Node;

use super::declarations::{Call, Field, Method, Outline, Type};
use super::syntax::{self, children};
use super::tokens::tokens;

const TYPES: [&str; 5] = [
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
];

const BRANCHES: [&str; 8] = [
    "if_statement",
    "while_statement",
    "do_statement",
    "for_statement",
    "enhanced_for_statement",
    "ternary_expression",
    "switch_label",
    "catch_clause",
];

pub fn methods(source: &str) -> Vec<Method> {
    outline(source).methods
}

/// Outlines as much of `source` as can be parsed.
pub fn outline(source: &str) -> Outline {
    let Some(tree) = syntax::parse(source) else { return Outline::default() };
    let mut reader = Reader { source, outline: Outline::default() };

    // An explicit stack, since a long chain of `+` nests deeper than a thread's stack allows.
    let mut pending = vec![(tree.root_node(), Rc::from(""))];
    while let Some((node, class)) = pending.pop() {
        if let Some(inner_class) = reader.visit(node, class) {
            pending.extend(children(node).into_iter().rev().map(|child| (child, Rc::clone(&inner_class))));
        }
    }
    reader.outline
}

struct Reader<'a> {
    source: &'a str,
    outline: Outline,
}

impl<'a> Reader<'a> {
    /// Notes what `node` declares in `class`. Gives the class of its children, or `None` if they need no visit.
    fn visit(&mut self, node: Node, class: Rc<str>) -> Option<Rc<str>> {
        if let Some(name) = self.method_name(node) {
            let method = self.method(node, &class, name);
            self.outline.methods.push(method);
            return None;
        }
        match node.kind() {
            "package_declaration" => {
                let name = children(node).into_iter().rfind(|child| child.kind().ends_with("identifier"));
                self.outline.package = name.map(|name| self.compact(name)).unwrap_or_default();
            }
            "import_declaration" => self.outline.imports.push(node.byte_range()),
            "field_declaration" | "constant_declaration" | "enum_constant" => {
                let field = self.declared_field(node, &class);
                self.outline.fields.push(field);
            }
            kind if TYPES.contains(&kind) => {
                let declared = self.declared_type(node, &class);
                let inner_class = Rc::from(declared.class.as_str());
                self.outline.types.push(declared);
                return Some(inner_class);
            }
            _ => {}
        }
        Some(class)
    }

    /// `None` for what is no method, constructor or initialiser.
    fn method_name(&self, node: Node) -> Option<&'a str> {
        match node.kind() {
            "method_declaration" => Some(self.field(node, "name").unwrap_or_default()),
            "constructor_declaration" | "compact_constructor_declaration" => Some("<init>"),
            "static_initializer" => Some("<clinit>"),
            "block" if node.parent().is_some_and(|parent| parent.kind() == "class_body") => Some("<block>"),
            _ => None,
        }
    }

    fn declared_field(&self, node: Node, class: &str) -> Field {
        let declarators = children(node).into_iter().filter(|child| child.kind() == "variable_declarator");
        let names = declarators.chain([node]).filter_map(|named| self.field(named, "name"));
        Field {
            class: class.to_owned(),
            names: names.map(String::from).collect(),
            first_line: first_line(node),
            last_line: last_line(node),
        }
    }

    fn declared_type(&self, node: Node, outer: &str) -> Type {
        let name = self.field(node, "name").unwrap_or_default();
        let class = match (outer, self.outline.package.as_str()) {
            ("", "") => name.to_string(),
            ("", package) => format!("{package}.{name}"),
            (outer, _) => format!("{outer}${name}"),
        };
        let supers = children(node)
            .into_iter()
            .filter(|child| matches!(child.kind(), "superclass" | "super_interfaces" | "extends_interfaces"))
            .flat_map(children)
            .flat_map(|child| if child.kind() == "type_list" { children(child) } else { vec![child] })
            .map(|written| self.type_name(written))
            .collect();
        let body_line = first_line(node.child_by_field_name("body").unwrap_or(node));
        Type { class, supers, first_line: first_line(node), body_line, last_line: last_line(node) }
    }

    fn method(&self, node: Node, class: &str, name: &str) -> Method {
        let parameters = node.child_by_field_name("parameters").map(children).unwrap_or_default();
        let doc = node.prev_sibling().filter(|before| before.kind() == "block_comment");
        let body = if name == "<clinit>" || name == "<block>" { Some(node) } else { node.child_by_field_name("body") };
        let inside = body.map(descendants).unwrap_or_default();
        let is_call = |node: &&Node| matches!(node.kind(), "method_invocation" | "object_creation_expression");
        Method {
            class: class.to_owned(),
            owner: self.owner(node),
            name: name.to_string(),
            parameters: parameters.into_iter().filter_map(|parameter| self.parameter_type(parameter)).collect(),
            first_line: first_line(node),
            last_line: last_line(node),
            bytes: node.byte_range(),
            doc_line: first_line(doc.unwrap_or(node)),
            body_line: body.map(first_line),
            branches: inside.iter().filter(|node| BRANCHES.contains(&node.kind())).count() as u32,
            calls: inside.iter().filter(is_call).filter_map(|call| self.call(*call)).collect(),
        }
    }

    fn owner(&self, method: Node) -> String {
        let outers = std::iter::successors(method.parent(), Node::parent);
        let declarations = outers.filter(|outer| outer.kind() != "method_invocation");
        let mut names: Vec<&str> = declarations.filter_map(|outer| self.field(outer, "name")).collect();
        names.reverse();
        names.join(".")
    }

    fn call(&self, node: Node) -> Option<Call> {
        let callee = node.child_by_field_name("name").or_else(|| node.child_by_field_name("type"))?;
        let arguments = children(node.child_by_field_name("arguments")?).len();
        Some(Call { name: self.type_name(callee), arguments, line: first_line(callee) })
    }

    fn parameter_type(&self, node: Node) -> Option<String> {
        match node.kind() {
            "formal_parameter" => {
                let dimensions = node.child_by_field_name("dimensions").map(|written| self.compact(written));
                Some(self.compact(node.child_by_field_name("type")?) + &dimensions.unwrap_or_default())
            }
            "spread_parameter" => {
                Some(self.compact(children(node).into_iter().find(|child| child.kind() != "modifiers")?) + "...")
            }
            _ => None,
        }
    }

    /// `Entry`, for `Map.Entry<K, V>`.
    fn type_name(&self, node: Node) -> String {
        let written = self.compact(node);
        written.split('<').next().and_then(|raw| raw.rsplit('.').next()).unwrap_or_default().to_string()
    }

    fn field(&self, node: Node, name: &str) -> Option<&'a str> {
        self.source.get(node.child_by_field_name(name)?.byte_range())
    }

    /// With spaces only around a wildcard's bound, as in `List<? super T>`.
    fn compact(&self, node: Node) -> String {
        let tokens = tokens(self.source.get(node.byte_range()).unwrap_or_default());
        let spaced = |token: &str| match token {
            "super" | "extends" => format!(" {token} "),
            _ => token.to_owned(),
        };
        tokens.iter().map(|token| spaced(token)).collect()
    }
}

/// The node and all inside it, in source order.
fn descendants(node: Node) -> Vec<Node> {
    let mut found = Vec::new();
    let mut pending = vec![node];
    while let Some(inner) = pending.pop() {
        found.push(inner);
        pending.extend(children(inner).into_iter().rev());
    }
    found
}

fn first_line(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

fn last_line(node: Node) -> u32 {
    node.end_position().row as u32 + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "package a.b;
import java.util.*;
class Outer extends Base<T> implements x.Y, Z {
    int left, right[];
    static { left = 1; }
    /** Doc. */
    @Override
    void run(final Map<K, ? super  V> map, int flags[], String... rest) {
        if (left > 0) new Thread(new Runnable() { public void run() { go(1, 2); } });
    }
    enum Inner { ONE { int size() { return 1; } }; Inner() {} abstract int size(); }
}";

    #[test]
    fn methods_are_found_with_their_classes_and_parameters() {
        let labels: Vec<String> = methods(SOURCE).iter().map(Method::label).collect();
        let run = "Outer.run(Map<K,? super V>, int[], String...)";
        assert_eq!(
            labels,
            ["Outer.<clinit>()", run, "Outer.Inner.ONE.size()", "Outer.Inner.<init>()", "Outer.Inner.size()"]
        );
    }

    #[test]
    fn a_label_spells_names_as_the_source_does() {
        let source = "class $A$B { static Runnable TASK = new Runnable() { public void run() {} }; }";
        assert_eq!(methods(source)[0].label(), "$A$B.TASK.run()");
    }

    #[test]
    fn a_method_knows_its_extent_and_its_calls() {
        let run = &methods(SOURCE)[1];
        assert_eq!((run.doc_line, run.first_line, run.body_line, run.last_line, run.branches), (6, 7, Some(8), 10, 1));
        assert!(SOURCE[run.bytes.clone()].starts_with("@Override"));
        let calls: Vec<_> = run.calls.iter().map(|call| (call.name.as_str(), call.arguments)).collect();
        assert_eq!(calls, [("Thread", 1), ("Runnable", 0), ("go", 2)]);
    }

    #[test]
    fn types_and_fields_are_outlined() {
        let outline = outline(SOURCE);
        assert_eq!(outline.types[0].supers, ["Base", "Y", "Z"]);
        assert_eq!(outline.types[1].class, "a.b.Outer$Inner");
        assert_eq!(outline.fields[0].names, ["left", "right"]);
        assert_eq!(outline.fields[1].names, ["ONE"]);
    }

    #[test]
    fn a_method_with_no_class_around_it_is_found() {
        assert_eq!(methods("int twice(int n) { return 2 * n; }")[0].name, "twice");
    }
}
