//! What a model must know besides the suspect methods in order to change them: the constants that the triggers name,
//! the imports, how a sibling class does the same job, and which other members there are.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::excerpt::{Excerpts, Javadoc};
use super::sources::{Located, SourceFile, Sources};
use super::triggers::Trigger;
use crate::java::{self, simple_name};

/// A longer one teaches too little for its room.
const SIBLING_BYTES: usize = 1200;

/// The declarations of the fields that a trigger writes as `Class.NAME`, and of its own class's fields that it uses.
pub fn add_named_fields(triggers: &[Trigger], sources: &Sources, excerpts: &mut Excerpts) {
    for test in triggers.iter().filter_map(|trigger| trigger.test.as_ref()) {
        let tokens = java::tokens(test.source());
        let qualified =
            tokens.windows(3).filter(|three| three[1] == ".").map(|three| (sources.named(three[0]), three[2]));
        let lineage = sources.lineage(&test.file);
        let inherited = test.tokens().into_iter().map(|name| (lineage.clone(), name));
        for (files, name) in qualified.chain(inherited) {
            for file in &files {
                for field in file.outline.fields.iter().filter(|field| field.names.iter().any(|own| own == name)) {
                    excerpts.add_field(file, field);
                }
            }
        }
    }
}

pub fn add_imports(file: &Rc<SourceFile>, excerpts: &mut Excerpts) {
    let line_of = |byte: usize| file.text()[..byte].matches('\n').count() as u32 + 1;
    let lines: BTreeSet<u32> =
        file.outline.imports.iter().flat_map(|bytes| line_of(bytes.start)..=line_of(bytes.end)).collect();
    if !lines.is_empty() {
        excerpts.add_lines(file, lines);
    }
}

/// Where the method overrides one, adds the likest other implementation of that.
pub fn add_sibling(method: &Located, sources: &Sources, excerpts: &mut Excerpts) {
    let own = method.method();
    let is_same = |other: &Located| {
        other.method().name == own.name && other.method().parameters == own.parameters && other.key() != method.key()
    };
    let supers = method.file.outline.types.iter().filter(|it| it.class == own.class).flat_map(|it| &it.supers);
    let ancestors = supers.flat_map(|name| sources.named(name)).flat_map(|file| sources.lineage(&file));
    let declaring: BTreeSet<String> =
        ancestors.filter(|file| file.methods().any(|it| is_same(&it))).map(|file| file.name().to_owned()).collect();
    if declaring.is_empty() || own.name.starts_with('<') {
        return;
    }

    let is_related = |file: &Rc<SourceFile>| sources.lineage(file).iter().any(|it| declaring.contains(it.name()));
    let files = sources.holding(&format!(" {}(", own.name)).into_iter().filter(is_related);
    let is_shown = |other: &Located| excerpts.whole.contains(&other.key());
    let siblings = files.flat_map(|file| file.methods()).filter(is_same);
    let siblings =
        siblings.filter(|it| it.method().body_line.is_some() && it.source().len() <= SIBLING_BYTES && !is_shown(it));
    let tokens = method.tokens();
    if let Some(likest) = siblings.max_by_key(|other| other.tokens().intersection(&tokens).count()) {
        excerpts.add_method(&likest, Javadoc::None);
    }
}

/// A paragraph for each file on the members that are not shown, as far as `room` bytes go.
pub fn members_left_out(files: &[Rc<SourceFile>], excerpts: &Excerpts, room: usize) -> String {
    let mut text = String::new();
    for (at, file) in files.iter().enumerate() {
        // The first file gets the larger share.
        let thirds = if at + 1 < files.len() { 2 } else { 3 };
        text += &members_of(file, excerpts, (room - text.len()) * thirds / 3);
    }
    text
}

fn members_of(file: &Rc<SourceFile>, excerpts: &Excerpts, room: usize) -> String {
    const MORE: &str = "\n...";
    let (shown, mut others): (Vec<Located>, Vec<Located>) =
        file.methods().partition(|it| excerpts.shows(file, it.method().first_line));
    // Those that the shown code calls come first, and then those that lie nearest to it.
    let called: BTreeSet<&str> =
        shown.iter().flat_map(|it| &it.method().calls).map(|call| call.name.as_str()).collect();
    let distance = |line: u32| shown.iter().map(|it| it.method().first_line.abs_diff(line)).min();
    others.retain(|it| !matches!(it.method().name.as_str(), "<clinit>" | "<block>"));
    others.sort_by_key(|it| (!called.contains(it.method().called_as()), distance(it.method().first_line)));

    let mut text = format!("\n\nNot shown of {}.java:", file.name());
    let heading = text.len();
    for signature in others.iter().map(signature) {
        if text.len() + 1 + signature.len() + MORE.len() > room {
            return if text.len() > heading { text + MORE } else { String::new() };
        }
        text.extend(["\n", &signature]);
    }
    if text.len() > heading { text } else { String::new() }
}

/// On one line, from its modifiers to its parameters. That of an inner class's member starts with the class.
fn signature(located: &Located) -> String {
    let method = located.method();
    let code = java::without_comments(located.source());
    let declaration: Vec<&str> =
        code.lines().map(str::trim).skip_while(|line| line.starts_with('@') && !line.contains('{')).collect();
    let declaration = declaration.join(" ");
    let head = declaration.split(['{', ';']).next().unwrap_or_default();
    let words: Vec<&str> =
        head.split_whitespace().filter(|word| !["public", "final", "synchronized"].contains(word)).collect();

    let class = simple_name(&method.class);
    let owner = if class == located.file.name() { String::new() } else { format!("{class}: ") };
    owner + &words.join(" ").replace("(final ", "(")
}
