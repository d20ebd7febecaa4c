//! The one table of keys, from which dispatch, the hint bar and the help are all made.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::doc::{Doc, Row, fit};
use super::glyphs;
use super::layout::Pane;
use super::theme::Ink;
use crate::record::{Rung, Verdict};
use crate::review::REASONS;

/// Where a key holds. Several hold at once, and the first that binds a key has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Run,
    Held,
    Review,
    Page,
    Log,
    Compare,
    Table,
    Errors,
    Found,
    Mark,
    Copy,
    Confirm,
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    View(ViewAction),
    Run(RunAction),
    Review(ReviewAction),
}

/// Looking around, on any screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewAction {
    Line(isize),
    HalfPage(isize),
    End(isize),
    NextPane(isize),
    Focus(Pane),
    Zoom,
    Search,
    Find(isize),
    Back,
    Help,
    Theme,
    Redraw,
    Detach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunAction {
    Arm(isize),
    Round(isize),
    Attempt(isize),
    Follow,
    NextForPerson,
    Sort,
    Expand,
    Pause,
    Step,
    Send,
    EditPrompt,
    EditPatch,
    Retry,
    RetryErrors,
    Confirm,
    AskMark,
    Mark(Verdict),
    AskCopy,
    Copy(Copied),
    Compare,
    CompareOther,
    Log(Option<Rung>),
    Choices,
    Heat,
    Errors,
    Table,
    OnlyOneArm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copied {
    Prompt,
    Patch,
    Commands,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReviewAction {
    Open,
    Judge(Verdict),
    Undo,
    Skip(isize),
    Reason(usize),
    Note,
    Expand,
    Test,
    Rationale,
    CopyLink,
    Reveal,
    NextQueue,
}

pub struct Binding {
    pub scope: Scope,
    /// Separated by spaces, one for each action; after ` | `, other keys for the same.
    pub keys: &'static str,
    actions: &'static [Action],
    /// For the hint bar; empty keeps it out.
    pub hint: &'static str,
    help: &'static str,
}

macro_rules! table {
    ($($scope:ident $keys:literal [$($action:expr),+] $hint:literal $help:literal;)+) => {
        &[$(Binding { scope: Scope::$scope, keys: $keys, actions: &[$($action),+], hint: $hint, help: $help }),+]
    };
}

pub const BINDINGS: &[Binding] = {
    use Action::{Review as J, Run as R, View as V};
    use ReviewAction::{CopyLink, Judge, NextQueue, Note, Open, Rationale, Reason, Reveal, Skip, Test, Undo};
    use RunAction::*;
    use ViewAction::*;
    table! {
        Run "p" [R(Pause)] "pause" "pause or resume the run; start it if it has stopped";
        Run "r" [R(Retry)] "retry" "retry this trial";
        Run "m" [R(AskMark)] "mark" "give a verdict on this plausible patch";
        Run "[ ]" [R(Round(-1)), R(Round(1))] "round" "the round before or after; the controls come first";
        Run "l" [R(Log(None))] "log" "the log of the rung that stopped the patch, at its first error";
        Run "v" [J(Open)] "review" "the review queue";
        Run "f" [R(Follow)] "follow" "follow the live round";
        Run "n" [R(NextForPerson)] "next" "the next thing that needs a person";
        Run "t" [R(Table)] "table" "the arms compared, so far";
        Run "s" [R(Step)] "step" "step mode: hold each round before its call";
        Run "y" [R(AskCopy)] "copy" "copy the prompt, the patch, or the commands that reproduce the round";
        Run "c" [R(Compare)] "compare" "pin this round; on another, compare the two";
        Run "E" [R(EditPatch)] "edit patch" "write or mend a patch in $EDITOR, and send it up the ladder";
        Run "w" [R(Choices)] "why" "why each method was taken into the prompt, or left";
        Run "h" [R(Heat)] "heat" "the spectrum as heat over the source";
        Run "!" [R(Errors)] "" "the errors, and the bugs and trials that were left out";
        Run "R" [R(RetryErrors)] "" "retry every error";
        Run "← →" [R(Arm(-1)), R(Arm(1))] "" "the arm before or after";
        Run "{ }" [R(Attempt(-1)), R(Attempt(1))] "" "the sample or attempt before or after";
        Run "o" [R(Sort)] "" "order the manifest: as listed, by name, latest, plausible, tokens";
        Run "x" [R(Expand)] "" "expand the diff to whole methods, then to whole files";
        Run "1 2 3 4 5" [V(Focus(Pane::Manifest)), V(Focus(Pane::Prompt)), V(Focus(Pane::Diff)),
            V(Focus(Pane::Ladder)), V(Focus(Pane::Receipt))] "" "go to that pane";
        Held "enter" [R(Send)] "send" "send the prompt as it is";
        Held "e" [R(EditPrompt)] "edit prompt" "edit the prompt in $EDITOR, and send it";
        Held "E" [R(EditPatch)] "write patch" "answer in the model's place, from $EDITOR";
        Review "c" [J(Judge(Verdict::Correct))] "correct" "judge it correct, and move on";
        Review "i" [J(Judge(Verdict::Incorrect))] "incorrect" "judge it incorrect, and move on";
        Review "s" [J(Judge(Verdict::Unsure))] "unsure" "judge it unsure, and move on";
        Review "u" [J(Undo)] "undo" "undo your last verdict, and go back to it";
        Review "x" [J(ReviewAction::Expand)] "expand" "expand to whole methods, then to whole files";
        Review "t" [J(Test)] "test" "the failing test";
        Review "w" [J(Rationale)] "rationale" "the model's rationale";
        Review "n" [J(Note)] "note" "write a note for the next verdict";
        Review "[ ] | ← →" [J(Skip(-1)), J(Skip(1))] "skip" "the patch before or after, with no verdict";
        Review "d" [J(NextQueue)] "queue" "another queue: yours, the disputed, all";
        Review "b" [J(Reveal)] "unblind" "show arm and model; the verdict then says that it was not blind";
        Review "y" [J(CopyLink)] "" "copy the link to the bug report";
        Review "1 2 3 4 5 6" [J(Reason(0)), J(Reason(1)), J(Reason(2)), J(Reason(3)), J(Reason(4)), J(Reason(5))]
            "" "turn a reason code on or off";
        Log "1 2 3 4" [R(Log(Some(Rung::Compile))), R(Log(Some(Rung::Trigger))), R(Log(Some(Rung::Relevant))),
            R(Log(Some(Rung::Full)))] "rung" "the log of compile, trigger, relevant or full";
        Compare "tab" [R(CompareOther)] "prompts/patches" "compare the prompts, or the patches";
        Table "o" [R(OnlyOneArm)] "bugs that only one arm fixed" "go to the bugs that only one arm fixed";
        Errors "R" [R(RetryErrors)] "retry every error" "retry every error";
        Page "esc | q" [V(Back)] "back" "close the page";
        Found "n N" [V(Find(1)), V(Find(-1))] "match" "the next or the previous match";
        Mark "c" [R(Mark(Verdict::Correct))] "correct" "";
        Mark "i" [R(Mark(Verdict::Incorrect))] "incorrect" "";
        Mark "s" [R(Mark(Verdict::Unsure))] "unsure" "";
        Copy "p" [R(Copy(Copied::Prompt))] "prompt" "";
        Copy "d" [R(Copy(Copied::Patch))] "patch" "";
        Copy "c" [R(Copy(Copied::Commands))] "commands" "";
        Confirm "y" [R(Confirm)] "yes" "";
        Anywhere "/" [V(Search)] "find" "filter the manifest, or search the pane";
        Anywhere "z" [V(Zoom)] "zoom" "zoom the pane";
        Anywhere "↑ ↓ | k j" [V(Line(-1)), V(Line(1))] "" "move or scroll; so does the mouse wheel";
        Anywhere "pgup pgdn | ^u ^d" [V(HalfPage(-1)), V(HalfPage(1))] "" "half a page";
        Anywhere "g G | home end" [V(End(-1)), V(End(1))] "" "the start or the end";
        Anywhere "tab backtab" [V(NextPane(1)), V(NextPane(-1))] "" "the next or the previous pane";
        Anywhere "esc" [V(Back)] "" "leave the search, the zoom, the filter or the review queue";
        Anywhere "T" [V(Theme)] "" "the next theme";
        Anywhere "^l" [V(Redraw)] "" "draw the screen again";
        Anywhere "?" [V(Help)] "" "this help";
        Anywhere "q | ^c" [V(Detach)] "" "detach; the run goes on";
    }
};

/// The key as the table spells it.
pub fn name(key: KeyEvent) -> Option<String> {
    let name = match key.code {
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => return Some(format!("^{c}")),
        KeyCode::Char(c) if !key.modifiers.contains(KeyModifiers::ALT) => return Some(c.to_string()),
        KeyCode::Up => "↑",
        KeyCode::Down => "↓",
        KeyCode::Left => "←",
        KeyCode::Right => "→",
        KeyCode::PageUp => "pgup",
        KeyCode::PageDown => "pgdn",
        KeyCode::Home => "home",
        KeyCode::End => "end",
        KeyCode::Tab => "tab",
        KeyCode::BackTab => "backtab",
        KeyCode::Enter => "enter",
        KeyCode::Esc => "esc",
        _ => return None,
    };
    Some(name.to_owned())
}

impl Binding {
    fn pairs(&self) -> impl Iterator<Item = (&'static str, Action)> {
        self.keys.split(" | ").flat_map(|keys| keys.split(' ').zip(self.actions.iter().copied()))
    }

    pub fn main_keys(&self) -> &'static str {
        self.keys.split(" | ").next().unwrap_or_default()
    }
}

pub fn within(scopes: &[Scope]) -> impl Iterator<Item = &'static Binding> {
    scopes.iter().flat_map(|scope| BINDINGS.iter().filter(move |binding| binding.scope == *scope))
}

pub fn action(scopes: &[Scope], key: &str) -> Option<Action> {
    within(scopes).flat_map(Binding::pairs).find(|(name, _)| *name == key).map(|(_, action)| action)
}

/// The keys of the screen in use come first.
pub fn help(reviewing: bool) -> Doc {
    let mut sections = [
        ("Watching a run", &[Scope::Run][..]),
        ("When step mode holds the round", &[Scope::Held]),
        ("Anywhere", &[Scope::Anywhere, Scope::Found]),
        ("On a log, a comparison or the table", &[Scope::Log, Scope::Compare, Scope::Table]),
        ("Reviewing", &[Scope::Review]),
    ];
    sections.rotate_right(usize::from(reviewing));
    let mut doc = Doc::titled("Help");
    let entry = |term: &str, ink, meaning| Row::of(meaning, Ink::Text).gutter(fit(term, 18), ink);
    for (heading, scopes) in sections {
        doc.heading(heading);
        doc.rows
            .extend(within(scopes).map(|binding| entry(&binding.keys.replace(" | ", ", "), Ink::Accent, binding.help)));
    }
    doc.heading("Signs");
    doc.rows.extend(glyphs::legend().into_iter().map(|((sign, ink), meaning)| entry(sign, ink, meaning)));
    doc.heading("Filters, such as /lang plausible");
    doc.rows.extend(super::filter::HELP.map(|(word, meaning)| entry(word, Ink::Accent, meaning)));
    doc.heading("Reason codes");
    doc.rows.extend(REASONS.map(|(code, meaning)| entry(code, Ink::Accent, meaning)));
    doc
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_key_has_one_action_in_its_scope() {
        let mut seen = HashSet::new();
        for binding in BINDINGS {
            assert!(binding.keys.split(" | ").all(|keys| keys.split(' ').count() == binding.actions.len()));
            for (key, _) in binding.pairs() {
                assert!(seen.insert((binding.scope as u8, key)), "{key} is bound twice");
            }
        }
    }

    #[test]
    fn the_manual_names_every_key() {
        let manual = [include_str!("../../docs/cockpit.md"), include_str!("../../docs/reviewing.md")].concat();
        for key in BINDINGS.iter().flat_map(|binding| binding.main_keys().split(' ')) {
            assert!(manual.contains(&format!("`{key}`")), "{key}");
        }
    }
}
