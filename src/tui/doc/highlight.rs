//! Java syntax colours. A file is always parsed from its first line, so that a hunk inside a comment
//! looks like one; a patched file resumes from where it parts from one parsed before.

use std::sync::{Arc, LazyLock};

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::tui::style::Ink;

/// Each piece of a line: where it ends, and its ink.
pub type Inks = Arc<[(usize, Ink)]>;

const CHECKPOINT_LINES: usize = 32;
const REMEMBERED_TEXTS: usize = 24;
/// The grammar's regular expressions take too long on longer lines.
const LONGEST_LINE: usize = 1000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_nonewlines);

static SCOPES: LazyLock<Vec<(Scope, Ink)>> = LazyLock::new(|| {
    let inks = [
        ("comment", Ink::Comment),
        ("string", Ink::String),
        ("constant.numeric", Ink::Number),
        ("constant.language", Ink::Number),
        ("keyword.operator", Ink::Text),
        ("keyword", Ink::Keyword),
        ("storage", Ink::Keyword),
        ("variable.language", Ink::Keyword),
        ("variable.annotation", Ink::Number),
        ("entity.name.function", Ink::Function),
        ("variable.function", Ink::Function),
        ("entity", Ink::Type),
        ("support.class", Ink::Type),
    ];
    inks.into_iter().filter_map(|(scope, ink)| Some((Scope::new(scope).ok()?, ink))).collect()
});

#[derive(Clone, Default)]
struct Parsed {
    lines: Vec<(Arc<str>, Inks)>,
    /// The parser before every `CHECKPOINT_LINES`th line.
    checkpoints: Vec<(ParseState, ScopeStack)>,
}

pub struct Highlighter {
    /// The most recently used last.
    parsed: Vec<Parsed>,
    /// Asked before each line is parsed.
    give_up: Box<dyn Fn() -> bool>,
    gave_up: bool,
}

impl Highlighter {
    pub fn new() -> Self {
        Self { parsed: Vec::new(), give_up: Box::new(|| false), gave_up: false }
    }

    /// From now on, parsing stops when `condition` holds.
    pub fn give_up_when(&mut self, condition: impl Fn() -> bool + 'static) {
        self.give_up = Box::new(condition);
        self.gave_up = false;
    }

    /// Whether any colours were left out since `give_up_when`.
    pub fn gave_up(&self) -> bool {
        self.gave_up
    }

    /// Whether the grammar is compiled, which takes a while and cannot be given up.
    pub fn is_warm(&self) -> bool {
        !self.parsed.is_empty()
    }

    /// The inks of the first lines of a file. There are fewer where it gave up.
    pub fn java(&mut self, lines: &[&str]) -> Vec<Inks> {
        let shared = |parsed: &Parsed| parsed.lines.iter().zip(lines).take_while(|((a, _), b)| **a == ***b).count();
        let best = self.parsed.iter().map(shared).enumerate().max_by_key(|(_, shared)| *shared);
        let inks = |parsed: &Parsed| parsed.lines.iter().take(lines.len()).map(|(_, inks)| inks.clone()).collect();
        let mut parsed = match best {
            Some((at, shared)) if shared == lines.len() => {
                self.parsed[at..].rotate_left(1);
                return self.parsed.last().map(inks).unwrap_or_default();
            }
            Some((at, shared)) if shared == self.parsed[at].lines.len() => self.parsed.remove(at),
            Some((at, shared)) if shared >= CHECKPOINT_LINES => {
                let mut parsed = self.parsed[at].clone();
                parsed.checkpoints.truncate(shared / CHECKPOINT_LINES + 1);
                parsed
            }
            _ => Parsed::default(),
        };
        self.parse(&mut parsed, lines);
        let result = inks(&parsed);
        if !parsed.lines.is_empty() {
            self.parsed.push(parsed);
            self.parsed.drain(..self.parsed.len().saturating_sub(REMEMBERED_TEXTS));
        }
        result
    }

    fn parse(&mut self, parsed: &mut Parsed, lines: &[&str]) {
        let mut parser = parsed.checkpoints.pop();
        parsed.lines.truncate(parsed.checkpoints.len() * CHECKPOINT_LINES);
        for (at, line) in lines.iter().enumerate().skip(parsed.lines.len()) {
            if (self.give_up)() {
                self.gave_up = true;
                return;
            }
            if parser.is_none() {
                parser =
                    SYNTAXES.find_syntax_by_extension("java").map(|java| (ParseState::new(java), ScopeStack::new()));
            }
            let Some((state, stack)) = &mut parser else { return };
            if at % CHECKPOINT_LINES == 0 {
                parsed.checkpoints.push((state.clone(), stack.clone()));
            }
            parsed.lines.push((Arc::from(*line), parse_line(line, state, stack)));
        }
    }
}

fn parse_line(line: &str, state: &mut ParseState, stack: &mut ScopeStack) -> Inks {
    let steps = if line.len() <= LONGEST_LINE { state.parse_line(line, &SYNTAXES).ok() } else { None };
    let mut inks = Vec::new();
    for (offset, step) in steps.unwrap_or_default() {
        if offset > inks.last().map_or(0, |(end, _)| *end) {
            inks.push((offset, ink_of(stack)));
        }
        let _ = stack.apply(&step);
    }
    inks.push((line.len(), ink_of(stack)));
    inks.into()
}

fn ink_of(stack: &ScopeStack) -> Ink {
    let ink = |scope: &Scope| SCOPES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope)).map(|(_, ink)| *ink);
    let mut inks = stack.as_slice().iter().filter_map(ink);
    inks.clone().find(|ink| *ink == Ink::Comment).or(inks.next_back()).unwrap_or(Ink::Text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resuming_gives_the_inks_of_a_fresh_parse() {
        let mut before = vec!["class A {", "/*"];
        before.extend(["int x = 1;"; 70]);
        before.extend(["*/", "int y = 2;", "}"]);
        let mut after = before.clone();
        after[66] = "*/";
        let mut highlighter = Highlighter::new();
        highlighter.java(&before[..40]);
        assert!(highlighter.java(&before)[69].iter().all(|(_, ink)| *ink == Ink::Comment));
        let resumed = highlighter.java(&after);
        assert!(resumed[69].iter().any(|(_, ink)| *ink == Ink::Number));
        assert_eq!(resumed, Highlighter::new().java(&after));
    }

    #[test]
    fn giving_up_is_told_and_leaves_no_trace() {
        let mut highlighter = Highlighter::new();
        highlighter.give_up_when(|| true);
        assert!(highlighter.java(&["int x;"]).is_empty() && highlighter.gave_up());
        highlighter.give_up_when(|| false);
        assert!(highlighter.java(&["int x;"]).len() == 1 && !highlighter.gave_up());
    }
}
