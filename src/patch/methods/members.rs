//! The methods, fields, classes and imports that a listing declares.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::java::{self, Method};
use crate::patch::limits::MAX_BLOCKS;
use crate::patch::refusal::Refusal;
use crate::patch::source::Source;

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
    /// Every token that it has.
    words: BTreeSet<String>,
    /// The names that it uses without declaring them, and not as members of another object.
    pub free_names: BTreeSet<String>,
}

impl Identity {
    pub fn name(&self) -> &str {
        self.names().next().unwrap_or_default()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let names = match self {
            Self::Method(name, _) | Self::Class(name) => std::slice::from_ref(name),
            Self::Field(names) => names,
        };
        names.iter().map(String::as_str)
    }
}

impl Member {
    pub fn is_field(&self) -> bool {
        matches!(self.identity, Identity::Field(_))
    }
}

impl Members {
    pub fn of_file(bytes: &[u8]) -> Self {
        let lines: Vec<String> = Source::new(bytes).lines.into_iter().map(String::from).collect();
        let members = members(&lines.join("\n"));
        Self::new(lines, members)
    }

    /// A snippet that merely illustrates the rationale has no members.
    pub fn of_listing(code: &str) -> Result<Self, Refusal> {
        let lines: Vec<String> = code.lines().map(str::to_owned).collect();
        let is_in_class =
            |line: &str| !is_import(line) && !line.starts_with("package ") && !line.trim().ends_with(".java");
        let body = lines.iter().map(|line| if is_in_class(line) { line } else { "" }).collect::<Vec<_>>().join("\n");
        let tokens = java::tokens(&body);
        let count = |brace: &str| tokens.iter().filter(|token| **token == brace).count();
        if count("{") > MAX_BLOCKS {
            return Err(Refusal::over_limit(MAX_BLOCKS, "blocks in a listing"));
        }

        let declared = members(&format!("class {WRAPPER} {{ {body}\n}}"));
        let mut members: Vec<Member> = declared.into_iter().filter_map(unwrapped).collect();

        // Local variables look like fields, but for their modifiers.
        let starts_with_modifier = tokens.first().is_some_and(|first| MODIFIERS.contains(first));
        if !starts_with_modifier && members.iter().all(Member::is_field) {
            return Ok(Self::new(lines, Vec::new()));
        }

        if count("{") != count("}") {
            return Err(Refusal::rejected("The braces of a method do not balance. Send each method whole."));
        }
        members.retain(|member| *member.lines.end() < lines.len());
        Ok(Self::new(lines, members))
    }

    fn new(lines: Vec<String>, members: Vec<Member>) -> Self {
        let imports = (0..lines.len()).filter(|&at| is_import(&lines[at])).collect();
        let text = lines.join("\n");
        let tokens = java::tokens(&text);
        let free_names = free_names(&tokens);
        let words = BTreeSet::from_iter(tokens).into_iter().map(str::to_owned).collect();
        Self { lines, members, imports, words, free_names }
    }

    pub fn text(&self, member: &Member) -> &[String] {
        &self.lines[member.lines.clone()]
    }

    pub fn code(&self, member: &Member) -> String {
        self.text(member).join("\n")
    }

    pub fn methods(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| matches!(member.identity, Identity::Method(..)))
    }

    /// The members here that `member`, of a listing, may replace.
    pub fn twins<'a>(&'a self, member: &Member) -> impl Iterator<Item = &'a Member> {
        let is_in_class = |twin: &Member| member.class.is_none() || twin.class == member.class;
        self.members.iter().filter(move |twin| twin.identity == member.identity && is_in_class(twin))
    }

    /// How many lines with a statement on them `member` has in common with `twin`, a member of `file`.
    pub fn shared_statements(&self, member: &Member, file: &Self, twin: &Member) -> usize {
        let is_shared = |line: &&String| file.text(twin).iter().any(|old| java::tokens(old) == java::tokens(line));
        self.text(member).iter().skip(1).filter(|line| java::tokens(line).contains(&";")).filter(is_shared).count()
    }

    /// The lines of a member that stand for code left out, such as `// ...`.
    pub fn gaps(&self, member: &Member) -> impl Iterator<Item = &String> {
        self.text(member).iter().filter(|line| line.trim().trim_start_matches(['/', '*', ' ']).starts_with("..."))
    }

    pub fn shares_a_line(&self, member: &Member) -> bool {
        let mut others = self.members.iter().filter(|other| !std::ptr::eq(*other, member));
        others.any(|other| member.lines.contains(other.lines.start()) || member.lines.contains(other.lines.end()))
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.words.contains(name)
    }

    /// Whether the code calls a method by that name on itself, and declares none.
    pub fn calls_undeclared(&self, name: &str) -> bool {
        self.free_names.contains(name) && !self.declares(name)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.members.iter().any(|member| member.identity.names().any(|own| own == name))
    }
}

fn free_names(tokens: &[&str]) -> BTreeSet<String> {
    const BEFORE_USE: [&str; 8] = ["return", "throw", "new", "else", "case", "assert", "do", "instanceof"];

    let mut declared = BTreeSet::new();
    let mut used = BTreeSet::new();
    for window in tokens.windows(3).filter(|window| java::is_word(window[2])) {
        let &[owner, before, name] = window else { continue };
        if before == "]" || (java::is_word(before) && !BEFORE_USE.contains(&before)) {
            declared.insert(name);
        } else if before != "." || owner == "this" {
            used.insert(name);
        }
    }
    used.difference(&declared).map(|name| (*name).to_owned()).collect()
}

fn is_import(line: &str) -> bool {
    line.trim_start().starts_with("import ") && line.contains(';')
}

/// A member of a listing as it is without the wrapper. `None` for the wrapper, and for a statement misread as a method.
fn unwrapped(member: Member) -> Option<Member> {
    let name = member.identity.name();
    let is_real = name != WRAPPER && !STATEMENTS.contains(&name);
    is_real.then(|| Member { class: member.class.filter(|class| class != WRAPPER), ..member })
}

fn members(text: &str) -> Vec<Member> {
    let outline = java::outline(text);
    let lines: Vec<&str> = text.lines().collect();
    let index = |line: u32| (line as usize).saturating_sub(1);
    let member = |identity, class: &str, first, last| Member {
        identity,
        class: (!class.is_empty()).then(|| java::simple_name(class).to_owned()),
        lines: index(first)..=index(last),
        doc_line: index(first),
    };

    let methods = outline.methods.iter().filter(|method| method.name != "<block>").map(|method| {
        let parameters = method.parameters.iter().map(|written| erased(written)).collect();
        let identity = Identity::Method(written_name(text, method), parameters);
        let has_javadoc = lines.get(index(method.doc_line)).is_some_and(|line| line.contains("/**"));
        let doc_line = index(if has_javadoc { method.doc_line } else { method.first_line });
        Member { doc_line, ..member(identity, &method.class, method.first_line, method.last_line) }
    });
    let fields = outline
        .fields
        .iter()
        .map(|field| member(Identity::Field(field.names.clone()), &field.class, field.first_line, field.last_line));
    let classes = outline.types.iter().map(|class| {
        let identity = Identity::Class(java::simple_name(&class.class).to_owned());
        let outer = class.class.rsplit_once('$').map_or("", |(outer, _)| outer);
        member(identity, outer, class.first_line, class.last_line)
    });

    let mut members: Vec<Member> = classes.chain(fields).chain(methods).collect();
    members.sort_by_key(|member| *member.lines.start());
    members
}

/// A constructor's name is read from its head, since the class around it may be the wrapper.
fn written_name(text: &str, method: &Method) -> String {
    if method.name != "<init>" {
        return method.name.clone();
    }
    let tokens = java::tokens(&text[method.bytes.clone()]);
    let is_name = |&at: &usize| tokens.get(at + 1) == Some(&"(") && (at == 0 || tokens[at - 1] != "@");
    (0..tokens.len()).find(is_name).map(|at| tokens[at].to_owned()).unwrap_or_default()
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
