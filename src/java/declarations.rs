//! The declarations of one source file. Lines count from 1.

use std::ops::Range;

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
    pub(super) owner: String,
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
