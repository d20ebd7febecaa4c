//! The methods, fields, classes and imports that a listing declares.

use std::ops::RangeInclusive;

use crate::java::{self, Outline};
use crate::patch::Refusal;

/// The class put around a listing, so that members without one can be parsed.
const WRAPPER: &str = "PatchdeckListing";
const MODIFIERS: [&str; 7] = ["public", "protected", "private", "static", "final", "abstract", "void"];
const STATEMENTS: [&str; 7] = ["if", "for", "while", "switch", "catch", "synchronized", "return"];

#[derive(Clone, Debug, PartialEq)]
pub enum Identity {
    /// A constructor goes by its class's name. Parameter types are without packages and type arguments.
    Method(String, Vec<String>),
    Field(Vec<String>),
    Class(String),
}

#[derive(Debug)]
pub struct Member {
    pub identity: Identity,
    /// The simple name of the class that declares it, where that is known.
    pub class: Option<String>,
    /// From 0. Without the Javadoc, which starts at `doc_line`.
    pub lines: RangeInclusive<usize>,
    pub doc_line: usize,
}

/// Java source, outlined.
pub struct Members {
    pub lines: Vec<String>,
    pub members: Vec<Member>,
    /// The lines that are imports, from 0.
    pub imports: Vec<usize>,
}

impl Identity {
    pub fn name(&self) -> &str {
        match self {
            Self::Method(name, _) | Self::Class(name) => name,
            Self::Field(names) => names.first().map_or("", String::as_str),
        }
    }
}

impl Members {
    pub fn of_file(lines: Vec<String>) -> Self {
        let text = lines.join("\n");
        let members = members(&text, &java::outline(&text));
        let imports = (0..lines.len()).filter(|&at| is_import(&lines[at])).collect();
        Self { lines, members, imports }
    }

    /// A snippet that merely illustrates the rationale has no members.
    pub fn of_listing(code: &str) -> Result<Self, Refusal> {
        let lines: Vec<String> = code.lines().map(str::to_owned).collect();
        let imports = (0..lines.len()).filter(|&at| is_import(&lines[at])).collect();
        let is_member =
            |line: &str| !is_import(line) && !line.starts_with("package ") && !line.trim().ends_with(".java");
        let body: Vec<&str> = lines.iter().map(|line| if is_member(line) { line } else { "" }).collect();
        let body = body.join("\n");
        let text = format!("class {WRAPPER} {{ {body}\n}}");
        let mut members = members(&text, &java::outline(&text));
        let tokens = java::tokens(&body);
        let declares = tokens.first().is_some_and(|first| MODIFIERS.contains(first));
        members.retain(|member| match &member.identity {
            Identity::Method(name, _) => !STATEMENTS.contains(&name.as_str()),
            Identity::Class(name) => name != WRAPPER,
            Identity::Field(_) => true,
        });
        if !declares && members.iter().all(|member| matches!(member.identity, Identity::Field(_))) {
            members.clear();
        }
        let count = |brace: &str| tokens.iter().filter(|token| **token == brace).count();
        if (declares || !members.is_empty()) && count("{") != count("}") {
            return Err(Refusal::rejected("The braces of a method do not balance. Send each method whole."));
        }
        members.retain(|member| *member.lines.end() < lines.len());
        for member in &mut members {
            member.class.take_if(|class| class == WRAPPER);
        }
        Ok(Self { lines, members, imports })
    }

    pub fn text(&self, member: &Member) -> &[String] {
        &self.lines[member.lines.clone()]
    }
}

fn is_import(line: &str) -> bool {
    line.trim_start().starts_with("import ") && line.contains(';')
}

fn members(text: &str, outline: &Outline) -> Vec<Member> {
    let index = |line: u32| (line as usize).saturating_sub(1);
    let member = |identity, class: &str, doc_line, first, last| Member {
        identity,
        class: (!class.is_empty()).then(|| java::simple_name(class).to_owned()),
        lines: index(first)..=index(last),
        doc_line: index(doc_line),
    };
    let methods = outline.methods.iter().filter(|method| method.name != "<block>").map(|method| {
        let head = || java::tokens(&text[method.bytes.clone()]);
        let written =
            || head().windows(3).find(|three| three[2] == "(" && three[0] != "@").map(|three| three[1].to_owned());
        let name = match method.name.as_str() {
            "<init>" if head().get(1) == Some(&"(") => head()[0].to_owned(),
            "<init>" => written().unwrap_or_default(),
            name => name.to_owned(),
        };
        let identity = Identity::Method(name, method.parameters.iter().map(|written| erased(written)).collect());
        member(identity, &method.class, method.doc_line, method.first_line, method.last_line)
    });
    let fields = outline.fields.iter().map(|field| {
        member(Identity::Field(field.names.clone()), &field.class, field.first_line, field.first_line, field.last_line)
    });
    let classes = outline.types.iter().map(|class| {
        let identity = Identity::Class(java::simple_name(&class.class).to_owned());
        let outer = class.class.rsplit_once('$').map_or("", |(outer, _)| outer);
        member(identity, outer, class.first_line, class.first_line, class.last_line)
    });
    let mut members: Vec<Member> = classes.chain(fields).chain(methods).collect();
    members.sort_by_key(|member| *member.lines.start());
    members
}

/// `List[]`, for `java.util.List<T>...`.
fn erased(written: &str) -> String {
    let written = written.replace("...", "[]");
    let (raw, after) = match written.split_once('<').zip(written.rsplit_once('>')) {
        Some(((raw, _), (_, after))) => (raw, after),
        None => (written.as_str(), ""),
    };
    format!("{}{after}", raw.rsplit('.').next().unwrap_or(raw))
}
