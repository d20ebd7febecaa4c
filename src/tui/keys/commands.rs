//! The name, the default keys and the help of every action but those that open a page.

use super::action::Action::{Accept, Copy, Judge, Look, Mark, Refute, Review, Run, Sort, Step};
use super::action::{Action, Command, LookAction, Place, ReviewAction, RunAction};
use crate::record::Verdict;
use crate::tui::doc::Direction::{Back, Forward};

/// Name, keys, action, help.
type Entry = (&'static str, &'static str, Action, &'static str);

#[rustfmt::skip]
const RUN: &[Entry] = &[
    ("pause", "p", Run(RunAction::Pause), "pause or resume the run; start it if it has stopped"),
    ("retry", "r", Run(RunAction::Retry), "retry this trial"),
    ("retry_errors", "R", Run(RunAction::RetryErrors), "retry every error"),
    ("cancel", "X", Run(RunAction::Cancel), "cancel a stuck call or rung, and retry it"),
    ("review", "v", Run(RunAction::Review), "open the review queue"),
    ("follow", "f", Run(RunAction::Follow), "follow the live round"),
    ("needs_you", "space", Run(RunAction::NextForPerson), "go to the next held round, error or patch to judge"),
    ("add_bug", "+", Run(RunAction::AddBug), "add a bug to the manifest, and run its controls"),
    ("controls", "C", Run(RunAction::Controls), "run this bug's controls"),
    ("edit_java", "E", Run(RunAction::EditJava), "edit the patched Java file, and test the result"),
    ("edit_diff", "D", Run(RunAction::EditDiff), "edit the raw diff, and test it"),
    ("step_mode", "S", Run(RunAction::StepMode), "step mode: hold each round before its call, and each step"),
    ("edit_prompt", "e", Run(RunAction::EditPrompt), "edit a held prompt, and send it"),
    ("pin", "P", Run(RunAction::Pin), "pin this round; on another, compare the two"),
    ("only_one_arm", "O", Run(RunAction::OnlyOneArm), "list the bugs that only one arm fixed"),
    ("previous_arm", "<", Run(RunAction::Arm(Back)), "the arm before"),
    ("next_arm", ">", Run(RunAction::Arm(Forward)), "the arm after"),
    ("previous_step", "(", Run(RunAction::OpenStep(Back)), "open the agent's step before"),
    ("next_step", ")", Run(RunAction::OpenStep(Forward)), "open the agent's next step"),
    ("previous_sample", "{", Run(RunAction::Sample(Back)), "the sample or attempt before"),
    ("next_sample", "}", Run(RunAction::Sample(Forward)), "the sample or attempt after"),
];

#[rustfmt::skip]
const REVIEW: &[Entry] = &[
    ("reject", "I", Review(ReviewAction::Reject), "judge it incorrect at once, citing its counterexample"),
    ("undo", "u", Review(ReviewAction::Undo), "undo your last verdict, and go back to its patch"),
    ("queue", "d", Review(ReviewAction::NextQueue), "another queue: yours, the disputed, all"),
    ("unblind", "b", Review(ReviewAction::Unblind), "show arm and model; the verdict is then not blind"),
    ("note", "#", Review(ReviewAction::Note), "write a note for the next verdict"),
    ("reason_1", "", Review(ReviewAction::Reason(0)), "give the next verdict the reason equivalent"),
    ("reason_2", "", Review(ReviewAction::Reason(1)), "give the next verdict the reason alternative"),
    ("reason_3", "", Review(ReviewAction::Reason(2)), "give the next verdict the reason overfitting"),
    ("reason_4", "", Review(ReviewAction::Reason(3)), "give the next verdict the reason incomplete"),
    ("reason_5", "", Review(ReviewAction::Reason(4)), "give the next verdict the reason new_fault"),
    ("reason_6", "", Review(ReviewAction::Reason(5)), "give the next verdict the reason unrelated"),
];

#[rustfmt::skip]
const ANYWHERE: &[Entry] = &[
    ("correct", "c", Judge(Verdict::Correct), "judge the patch correct; asks first"),
    ("incorrect", "i", Judge(Verdict::Incorrect), "judge the patch incorrect; asks first"),
    ("unsure", "s", Judge(Verdict::Unsure), "judge the patch unsure; asks first"),
    ("mark", "m", Mark, "give a verdict with a note"),
    ("refute", "K", Refute, "look for a counterexample to the patch"),
    ("sort", "o", Sort, "reorder the manifest; in review, put refuted patches first"),
    ("accept", "enter", Accept, "go ahead: answer yes, or send a held prompt"),
    ("previous", "[", Step(Back), "the round or patch before"),
    ("next", "]", Step(Forward), "the round or patch after"),
    ("previous_change", ",", Look(LookAction::Change(Back)), "the previous change in the diff"),
    ("next_change", ".", Look(LookAction::Change(Forward)), "the next change in the diff"),
    ("layout", "=", Look(LookAction::Layout), "show or hide changes of layout and comments"),
    ("expand", "x", Look(LookAction::Expand), "expand diffs to whole methods, then to whole files"),
    ("copy", "y", Copy, "copy the prompt, patch or commands; in review, the bug's link"),
    ("find", "/", Look(LookAction::Find), "filter the manifest, queue or events; search other text"),
    ("search", "ctrl-f", Look(LookAction::Search), "search the text of the pane"),
    ("next_match", "n", Look(LookAction::Match(Forward)), "the next match"),
    ("previous_match", "N", Look(LookAction::Match(Back)), "the previous match"),
    ("up", "up k", Look(LookAction::Line(Back)), "move or scroll up"),
    ("down", "down j", Look(LookAction::Line(Forward)), "move or scroll down"),
    ("left", "left", Look(LookAction::Sideways(Back)), "move or scroll left"),
    ("right", "right", Look(LookAction::Sideways(Forward)), "move or scroll right"),
    ("page_up", "pgup ctrl-u", Look(LookAction::HalfPage(Back)), "half a page up"),
    ("page_down", "pgdn ctrl-d", Look(LookAction::HalfPage(Forward)), "half a page down"),
    ("top", "g home", Look(LookAction::End(Back)), "go to the top"),
    ("bottom", "G end", Look(LookAction::End(Forward)), "go to the bottom"),
    ("next_pane", "tab", Look(LookAction::Pane(Forward)), "the next pane or tab"),
    ("previous_pane", "backtab", Look(LookAction::Pane(Back)), "the previous pane or tab"),
    ("pick_1", "1", Look(LookAction::Pick(0)), "pick the pane, tab or answer numbered 1"),
    ("pick_2", "2", Look(LookAction::Pick(1)), "pick number 2"),
    ("pick_3", "3", Look(LookAction::Pick(2)), "pick number 3"),
    ("pick_4", "4", Look(LookAction::Pick(3)), "pick number 4"),
    ("pick_5", "5", Look(LookAction::Pick(4)), "pick number 5"),
    ("pick_6", "6", Look(LookAction::Pick(5)), "pick number 6"),
    ("zoom", "z", Look(LookAction::Zoom), "give the pane the whole screen"),
    ("back", "esc", Look(LookAction::Back), "leave the search, page, zoom, filter or queue"),
    ("actions", ":", Look(LookAction::Actions), "search all actions, and run one"),
    ("theme", "T", Look(LookAction::Theme), "the next theme"),
    ("redraw", "ctrl-l", Look(LookAction::Redraw), "draw the screen again"),
    ("detach", "q ctrl-c", Look(LookAction::Detach), "leave the cockpit; the run goes on"),
];

pub fn built_in() -> impl Iterator<Item = Command> {
    let tables = [(Place::RUN, RUN), (Place::REVIEW, REVIEW), (Place::Anywhere, ANYWHERE)];
    tables.into_iter().flat_map(|(place, entries)| {
        entries.iter().map(move |&(name, keys, action, help)| Command { name, keys, action, place, help })
    })
}
