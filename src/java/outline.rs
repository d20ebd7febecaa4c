//! The declarations of one source file. Lines count from 1.

use std::ops::Range;

use tree_sitter::{Node, Parser};

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub package: String,
    pub imports: Vec<Range<usize>>,
    pub types: Vec<Type>,
    pub fields: Vec<Field>,
    /// In source order. A class declared inside a method is part of that method.
    pub methods: Vec<Method>,
}

#[derive(Clone, Debug)]
pub struct Type {
    /// The binary name, such as `pkg.Outer$Inner`.
    pub class: String,
    /// The simple names of what it extends and implements.
    pub supers: Vec<String>,
    pub first_line: u32,
    /// The line of the opening brace.
    pub body_line: u32,
    pub last_line: u32,
}

/// A field declaration or an enum constant.
#[derive(Clone, Debug)]
pub struct Field {
    pub class: String,
    pub names: Vec<String>,
    pub first_line: u32,
    pub last_line: u32,
}

#[derive(Clone, Debug)]
pub struct Method {
    /// The binary name of the nearest named class.
    pub class: String,
    /// The classes around it as the source spells them, and any enum constant or field whose body holds it.
    owner: String,
    /// `<init>` for a constructor, `<clinit>` for a static initialiser and `<block>` for an instance initialiser.
    pub name: String,
    /// The types as written, without white space.
    pub parameters: Vec<String>,
    /// With annotations, without the Javadoc.
    pub first_line: u32,
    pub last_line: u32,
    pub bytes: Range<usize>,
    /// Where its Javadoc starts, or `first_line` if it has none.
    pub doc_line: u32,
    /// The line of the opening brace; `None` for an abstract or native method.
    pub body_line: Option<u32>,
    /// How many conditions, loops, cases and catch clauses it has.
    pub branches: u32,
    pub calls: Vec<Call>,
}

/// A call of a method, or of a constructor, which goes by its class's simple name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub name: String,
    pub arguments: usize,
    pub line: u32,
}

impl Method {
    /// The name that callers write: for a constructor, its class's.
    pub fn called_as(&self) -> &str {
        if self.name == "<init>" { simple_name(&self.class) } else { &self.name }
    }

    /// Such as `Outer.Inner.parse(String, int)`, or `Sign.MINUS.apply(int)` in an enum constant's body.
    pub fn label(&self) -> String {
        format!("{}.{}({})", self.owner, self.name, self.parameters.join(", "))
    }

    pub fn holds(&self, line: u32) -> bool {
        (self.first_line..=self.last_line).contains(&line)
    }
}

/// `Inner`, for `pkg.Outer$Inner`.
pub fn simple_name(class: &str) -> &str {
    class.rsplit(['.', '$']).next().unwrap_or(class)
}

pub fn methods(source: &str) -> Vec<Method> {
    outline(source).methods
}

/// Outlines as much of `source` as can be parsed.
pub fn outline(source: &str) -> Outline {
    let mut parser = Parser::new();
    let tree = parser.set_language(&tree_sitter_java::LANGUAGE.into()).ok().and_then(|()| parser.parse(source, None));
    let mut reader = Reader { source, outline: Outline::default() };
    if let Some(tree) = tree {
        // An explicit stack, since a long chain of `+` nests deeper than a thread's stack allows.
        let mut pending = vec![(tree.root_node(), None)];
        while let Some((node, mut owner)) = pending.pop() {
            if reader.visit(node, &mut owner) {
                pending.extend(children(node).into_iter().rev().map(|child| (child, owner)));
            }
        }
    }
    reader.outline
}

struct Reader<'a> {
    source: &'a str,
    outline: Outline,
}

impl<'a> Reader<'a> {
    /// Notes what `node` declares, and says whether to look inside it. `owner` indexes the enclosing type.
    fn visit(&mut self, node: Node, owner: &mut Option<usize>) -> bool {
        let class = |outline: &Outline| owner.map(|index| outline.types[index].class.clone()).unwrap_or_default();
        match node.kind() {
            "package_declaration" => {
                let name = children(node).into_iter().rfind(|child| child.kind().ends_with("identifier"));
                self.outline.package = name.map(|name| self.compact(name)).unwrap_or_default();
            }
            "import_declaration" => self.outline.imports.push(node.byte_range()),
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration" => {
                let declared = self.declared_type(node, &class(&self.outline));
                *owner = Some(self.outline.types.len());
                self.outline.types.push(declared);
            }
            "field_declaration" | "constant_declaration" | "enum_constant" => {
                let declarators = children(node).into_iter().filter(|child| child.kind() == "variable_declarator");
                let names = declarators.chain([node]).filter_map(|named| self.field(named, "name"));
                self.outline.fields.push(Field {
                    class: class(&self.outline),
                    names: names.map(String::from).collect(),
                    first_line: first_line(node),
                    last_line: last_line(node),
                });
            }
            kind => {
                let name = match kind {
                    "method_declaration" => self.field(node, "name").unwrap_or_default(),
                    "constructor_declaration" | "compact_constructor_declaration" => "<init>",
                    "static_initializer" => "<clinit>",
                    "block" if node.parent().is_some_and(|parent| parent.kind() == "class_body") => "<block>",
                    _ => return true,
                };
                let method = self.method(node, class(&self.outline), name);
                self.outline.methods.push(method);
                return false;
            }
        }
        true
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

    fn method(&self, node: Node, class: String, name: &str) -> Method {
        let parameters = node.child_by_field_name("parameters").map(children).unwrap_or_default();
        let doc = node.prev_sibling().filter(|before| before.kind() == "block_comment");
        let body = if name == "<clinit>" || name == "<block>" { Some(node) } else { node.child_by_field_name("body") };
        let outers = std::iter::successors(node.parent(), Node::parent);
        let mut owners: Vec<&str> = outers
            .filter(|outer| outer.kind() != "method_invocation")
            .filter_map(|outer| self.field(outer, "name"))
            .collect();
        owners.reverse();
        let mut method = Method {
            class,
            owner: owners.join("."),
            name: name.to_string(),
            parameters: parameters.into_iter().filter_map(|parameter| self.parameter_type(parameter)).collect(),
            first_line: first_line(node),
            last_line: last_line(node),
            bytes: node.byte_range(),
            doc_line: first_line(doc.unwrap_or(node)),
            body_line: body.map(first_line),
            branches: 0,
            calls: Vec::new(),
        };
        let mut pending: Vec<Node> = body.into_iter().collect();
        while let Some(inner) = pending.pop() {
            match inner.kind() {
                "if_statement"
                | "while_statement"
                | "do_statement"
                | "for_statement"
                | "enhanced_for_statement"
                | "ternary_expression"
                | "switch_label"
                | "catch_clause" => method.branches += 1,
                "method_invocation" | "object_creation_expression" => method.calls.extend(self.call(inner)),
                _ => {}
            }
            pending.extend(children(inner).into_iter().rev());
        }
        method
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
        let tokens = super::tokens(self.source.get(node.byte_range()).unwrap_or_default());
        let spaced = |token: &str| match token {
            "super" | "extends" => format!(" {token} "),
            _ => token.to_owned(),
        };
        tokens.iter().map(|token| spaced(token)).collect()
    }
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.kind().ends_with("comment")).collect()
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
