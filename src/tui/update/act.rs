//! From an action to the code that does it.

use super::{copy, edit, look, navigate, page, review, steer, verdict};
use crate::tui::doc::Direction;
use crate::tui::keys::{Action, LookAction, Place, RunAction};
use crate::tui::screen::{Pane, Screen};
use crate::tui::state::{Effect, State};

pub fn act(state: &mut State, action: Action) -> Option<Effect> {
    let place = state.keymap.command(action)?.place;
    if !place.includes(state.screen) {
        refuse_elsewhere(state, place);
        return None;
    }
    if !works_on_a_page(action) {
        state.page = None;
    }

    match action {
        Action::Look(action) => return look::act(state, action),
        Action::Run(action) => return run(state, action),
        Action::Review(action) => return review::act(state, action),
        Action::Accept => return steer::send_held(state),
        Action::Copy => return copy::copy(state),
        Action::Refute => return steer::refute(state),
        Action::Sort if state.screen == Screen::Review => review::toggle_order(state),
        Action::Sort => navigate::next_order(state),
        Action::Page(name) => page::toggle(state, name),
        Action::Step(direction) => step(state, direction),
        Action::Judge(given) => verdict::propose(state, given),
        Action::Mark => verdict::ask_which(state),
    }
    None
}

/// Any other action is about what the page covers, and closes it.
fn works_on_a_page(action: Action) -> bool {
    use RunAction::{Cancel, Pause, RetryErrors, StepMode};
    matches!(action, Action::Look(_) | Action::Page(_) | Action::Run(Pause | StepMode | RetryErrors | Cancel))
}

fn refuse_elsewhere(state: &mut State, place: Place) {
    let (screen, way_there) = match place {
        Place::Only(Screen::Review) => ("the review queue", Action::Run(RunAction::Review)),
        _ => ("the run screen", Action::Look(LookAction::Back)),
    };
    state.refuse(format!("That belongs to {screen}; {} goes there.", state.key(way_there)));
}

fn step(state: &mut State, direction: Direction) {
    match state.screen {
        Screen::Run => navigate::move_round(state, direction),
        Screen::Review => state.triage.step(&state.board, direction),
    }
}

fn run(state: &mut State, action: RunAction) -> Option<Effect> {
    match action {
        RunAction::Pause => return steer::pause(state),
        RunAction::StepMode => return steer::toggle_step_mode(state),
        RunAction::Retry => return steer::retry(state),
        RunAction::RetryErrors => return steer::retry_errors(state),
        RunAction::Controls => return steer::run_controls(state),
        RunAction::EditPrompt => return edit::prompt(state),
        RunAction::EditJava => return edit::java(state),
        RunAction::EditDiff => return edit::diff(state),
        RunAction::Cancel => steer::cancel(state),
        RunAction::AddBug => steer::ask_for_bug(state),
        RunAction::Review => review::open(state),
        RunAction::Pin => page::pin_or_compare(state),
        RunAction::Arm(direction) => navigate::move_arm(state, direction),
        RunAction::Sample(direction) => navigate::move_sample(state, direction),
        RunAction::OpenStep(direction) => look::open_step(state, direction),
        RunAction::NextForPerson => navigate::next_for_person(state),
        RunAction::Follow => navigate::start_following(state),
        RunAction::OnlyOneArm => {
            state.focus = Pane::Manifest;
            navigate::filter(state, "only");
            navigate::go_to(state, 0, None);
        }
    }
    None
}
