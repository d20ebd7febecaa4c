//! The bottom line: the keys that hold now, a notice, or a dialog. A long one covers the lines above it.

use ratatui::layout::Rect;
use ratatui::style::Modifier;
use tui_input::Input;

use super::hints;
use super::painter::Painter;
use super::parts::{fitting, hint, lines_of, part};
use crate::review::REASONS;
use crate::tui::doc::Row;
use crate::tui::keys::{Action, LookAction, Scope};
use crate::tui::state::{Dialog, PendingVerdict, Purpose, Question, State};
use crate::tui::style::Ink;

const MOST_LINES: usize = 4;

pub fn draw(painter: &mut Painter, state: &State) {
    let width = state.size.width;
    let lines = match (&state.dialog, &state.notice) {
        (Some(Dialog::Input(purpose, input)), _) => return draw_input(painter, state, &input_label(purpose), input),
        (Some(Dialog::Actions { query, .. }), _) => return draw_input(painter, state, " action: ", query),
        (Some(Dialog::Question(question)), _) => question_lines(state, question),
        (Some(Dialog::Verdict(pending)), _) => verdict_lines(state, pending),
        (Some(Dialog::Mark(candidate)), _) => {
            let question = Row::strong(format!("Mark {} as {}:", candidate.bug_id, state.triage.reviewer), Ink::Warn);
            let parts = [part(2, question)].into_iter().chain(hints::verdicts(state)).chain([part(3, way_out(state))]);
            vec![fitting(parts.collect(), width)]
        }
        (None, Some(notice)) => lines_of(&Row::of(&notice.text, notice.ink), width, MOST_LINES),
        (None, None) => vec![fitting(hints::hints(state), width)],
    };

    let top = state.size.height - lines.len() as u16;
    for (row, y) in lines.iter().zip(top..) {
        let area = Rect::new(0, y, width, 1);
        painter.clear(area);
        if state.dialog.is_some() {
            painter.shade(area, Ink::Selection, Modifier::empty());
        }
        painter.line(area, row);
    }
}

fn way_out(state: &State) -> Row {
    hint(&state.key(Action::Look(LookAction::Back)), "back")
}

/// The rows on as few lines as they fit, none of them broken in two.
fn packed(rows: impl IntoIterator<Item = Row>, width: u16) -> Vec<Row> {
    let mut lines: Vec<Row> = Vec::new();
    for row in rows {
        match lines.pop_if(|line| line.width() + 2 + row.width() <= width.into()) {
            Some(line) => lines.push(line.with("  ", Ink::Text).join(&row)),
            None => lines.extend(lines_of(&row, width, 2)),
        }
    }
    lines
}

fn question_lines(state: &State, question: &Question) -> Vec<Row> {
    let answers = question.answers.iter().enumerate().map(|(at, answer)| {
        let is_yes = at == 0 && question.scope == Scope::Question;
        hint(&state.key(if is_yes { Action::Accept } else { Action::Look(LookAction::Pick(at)) }), &answer.label)
    });
    let answers: Vec<Row> = answers.chain([way_out(state)]).collect();
    let text = Row::strong(&question.text, Ink::Warn);

    let width = state.size.width;
    let on_one_line = packed([text.clone()].into_iter().chain(answers.clone()), width);
    if on_one_line.len() == 1 { on_one_line } else { [packed([text], width), packed(answers, width)].concat() }
}

fn verdict_lines(state: &State, pending: &PendingVerdict) -> Vec<Row> {
    let reasons = REASONS.iter().enumerate().map(|(at, (code, _))| match pending.draft.has_reason(code) {
        true => Row::strong(format!("✔ {code}"), Ink::Pass),
        false => hint(&state.key(Action::Look(LookAction::Pick(at))), code),
    });
    let question = Row::strong(format!("{}: {}?", pending.candidate.bug_id, pending.verdict), Ink::Warn);
    let mut answers = vec![question, hint(&state.key(Action::Accept), "record"), way_out(state)];
    answers.push(match pending.draft.note.as_str() {
        "" => Row::of("a number adds a reason", Ink::Dim),
        note => Row::of(format!("note: {note}"), Ink::Text),
    });
    [packed(reasons, state.size.width), packed(answers, state.size.width)].concat()
}

fn input_label(purpose: &Purpose) -> String {
    match purpose {
        Purpose::Filter => " filter /".to_owned(),
        Purpose::Search => " search /".to_owned(),
        Purpose::AddBug => " add a bug, and run its controls: ".to_owned(),
        Purpose::Note => " note: ".to_owned(),
        Purpose::VerdictNote(pending) => format!(" {}; a note, then enter: ", pending.verdict),
    }
}

fn draw_input(painter: &mut Painter, state: &State, label: &str, input: &Input) {
    let area = Rect::new(0, state.size.height - 1, state.size.width, 1);
    let label = Row::strong(label, Ink::Warn);
    let room = usize::from(area.width).saturating_sub(label.width() + 2);
    let scroll = input.visual_scroll(room);
    let caret = Rect::new((label.width() + input.visual_cursor().saturating_sub(scroll)) as u16, area.y, 1, 1);

    let typed = Row::of(input.value(), Ink::Text);
    painter.line(area, &label.join_part(&typed, typed.within(scroll..usize::MAX)));
    painter.buffer.set_style(caret, Modifier::REVERSED);
}
