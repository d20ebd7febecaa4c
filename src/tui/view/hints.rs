//! The keys that are worth offering now, the most useful first.

use super::parts::{Part, hint, part};
use crate::board::{RunState, TrialState};
use crate::record::Verdict;
use crate::tui::doc::Direction::{Back, Forward};
use crate::tui::keys::Action::{Accept, Judge, Look, Page, Review, Run, Step};
use crate::tui::keys::{Action, LookAction, ReviewAction, RunAction};
use crate::tui::pages::Content;
use crate::tui::screen::{Pane, Screen};
use crate::tui::state::{OpenPage, State};

const VERDICTS: [Verdict; 3] = [Verdict::Correct, Verdict::Incorrect, Verdict::Unsure];

struct Hints<'a> {
    state: &'a State,
    parts: Vec<Part>,
}

pub fn hints(state: &State) -> Vec<Part> {
    let mut hints = Hints { state, parts: Vec::new() };
    if state.is_searching() {
        hints.offer(&[Look(LookAction::Match(Forward)), Look(LookAction::Match(Back))], "match");
    }
    match (&state.page, state.screen) {
        (Some(open), _) => hints.of_page(open),
        (None, Screen::Run) => hints.of_run(),
        (None, Screen::Review) => hints.of_review(),
    }

    hints.offer_ranked(4, &[Look(LookAction::Actions)], "actions");
    hints.offer_ranked(0, &[Page("help")], "help");
    hints.offer_ranked(5, &[Look(LookAction::Detach)], "detach");
    hints.parts
}

pub fn verdicts(state: &State) -> impl Iterator<Item = Part> {
    VERDICTS.into_iter().map(|verdict| part(1, hint(&state.key(Judge(verdict)), verdict.as_str())))
}

impl Hints<'_> {
    fn offer(&mut self, actions: &[Action], label: &str) {
        self.offer_ranked(self.parts.len() + 1, actions, label);
    }

    fn offer_ranked(&mut self, rank: usize, actions: &[Action], label: &str) {
        let keys: Vec<String> = actions.iter().map(|action| self.state.key(*action)).collect();
        self.parts.push(part(rank, hint(&keys.join(" "), label)));
    }

    fn of_page(&mut self, open: &OpenPage) {
        self.offer(&[Look(LookAction::Back)], "back");
        let finding = if matches!(open.page.content, Content::List(_)) { "filter" } else { "search" };
        self.offer(&[Look(LookAction::Find)], finding);
        match open.page.name {
            "activity" => self.offer(&[Page("harness_log")], "harness log"),
            "harness_log" => self.offer(&[Page("activity")], "events"),
            "errors" => self.offer(&[Run(RunAction::RetryErrors)], "retry every error"),
            "table" => self.offer(&[Run(RunAction::OnlyOneArm)], "bugs that one arm fixed"),
            _ => {}
        }
    }

    fn of_run(&mut self) {
        let state = self.state;
        if state.focus == Pane::Diff {
            self.of_diff();
        }
        self.of_trial();
        if state.current().is_some_and(|detail| !detail.trajectory.0.is_empty()) {
            self.offer(&[Run(RunAction::OpenStep(Back)), Run(RunAction::OpenStep(Forward))], "step");
        }
        match state.board.run_state() {
            RunState::Running => self.offer(&[Run(RunAction::Pause)], "pause"),
            RunState::Pausing | RunState::Paused => self.offer(&[Run(RunAction::Pause)], "resume"),
            RunState::Stopped | RunState::NotStarted => self.offer(&[Run(RunAction::Pause)], "start"),
            RunState::Finished => {}
        }
        if state.triage.open > 0 {
            self.offer(&[Run(RunAction::Review)], "review");
        }

        self.offer(&[Step(Back), Step(Forward)], "round");
        self.offer(&[Look(LookAction::Pane(Forward))], "pane");
        if state.following.is_none() && !state.board.live.engines.is_empty() {
            self.offer(&[Run(RunAction::Follow)], "follow");
        }
        self.offer(&[Page("activity")], "activity");
        self.offer(&[Page("log")], "log");
        self.offer(&[Run(RunAction::EditJava)], "edit");
        self.offer(&[Run(RunAction::AddBug)], "add bug");
        self.offer(&[Page("table")], "table");
        self.offer(&[Look(LookAction::Find)], if state.focus == Pane::Manifest { "filter" } else { "search" });
    }

    /// What the trial under the cursor calls for.
    fn of_trial(&mut self) {
        let state = self.state;
        let key = state.cursor.as_ref().map(|cursor| cursor.trial(&state.board));
        let trial = key.and_then(|key| state.board.bug(&key.bug_id)?.trial(&key.arm, key.sample));
        if state.held().is_some() {
            self.offer(&[Accept], "send");
            if state.work_in_view().is_none_or(|work| work.saved_steps == 0) {
                self.offer(&[Run(RunAction::EditPrompt)], "edit prompt");
            }
            self.offer(&[Run(RunAction::EditJava)], "write patch");
        } else if state.work_in_view().is_some() {
            self.offer(&[Run(RunAction::Cancel)], "cancel");
        } else if trial.is_some_and(|trial| trial.state == TrialState::Error) {
            self.offer(&[Run(RunAction::Retry)], "retry");
        } else if state.detail.as_ref().and_then(|detail| detail.receipt.as_ref()).is_some_and(|it| it.plausible) {
            self.offer(&[Action::Mark], "mark");
        }
    }

    fn of_diff(&mut self) {
        let state = self.state;
        let doc = state.pagers.get(&state.focus).map(|pager| &pager.doc);
        if doc.is_some_and(|doc| doc.changes.len() > 1) {
            self.offer(&[Look(LookAction::Change(Back)), Look(LookAction::Change(Forward))], "change");
        }
        self.offer(&[Look(LookAction::Layout)], if state.diff_view.shows_layout() { "hide layout" } else { "layout" });
        self.offer(&[Look(LookAction::Expand)], "expand");
    }

    fn of_review(&mut self) {
        if self.state.triage.current.is_none() {
            return self.offer(&[Look(LookAction::Find)], "filter");
        }
        self.parts.extend(verdicts(self.state));
        if self.state.triage.refuted > 0 && !self.state.triage.puts_refuted_first {
            self.offer_ranked(3, &[Action::Sort], "refuted first");
        }
        let from = self.parts.len();
        self.of_diff();
        self.offer(&[Review(ReviewAction::Undo)], "undo");
        self.offer(&[Step(Back), Step(Forward)], "skip");
        self.offer(&[Look(LookAction::Find)], "filter");
        self.offer(&[Page("failing_test")], "test");
        self.offer(&[Page("rationale")], "rationale");
        // Reading the diff comes before the keys that every screen has.
        self.parts.iter_mut().skip(from).take(2).for_each(|part| part.rank = 2);
    }
}
