//! The manifest's columns: one for each arm, named in full, and grouped by model where there are several.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::tui::state::State;

/// Heads the row that counts each arm's plausible trials.
pub const TOTALS_LABEL: &str = "plausible";
const WIDEST_NAME: usize = 28;

pub struct Column<'a> {
    pub arm: &'a str,
    /// The arm's name, less that of its model.
    pub label: &'a str,
    pub group: &'a str,
    pub area: Rect,
}

fn is_grouped(state: &State) -> bool {
    state.board.settings.as_ref().is_some_and(|settings| !settings.models.is_empty())
}

/// The rows above the bugs.
pub fn head_rows(state: &State) -> u16 {
    1 + u16::from(is_grouped(state))
}

/// The rows that all bugs would take, with the head and the totals.
pub fn height(state: &State) -> usize {
    // The filter does not count, so that the panes keep still while it is typed.
    usize::from(head_rows(state)) + state.board.bugs.len().max(1) + 1
}

/// The columns that all arms would take.
pub fn width(state: &State) -> u16 {
    let arms: usize = state.board.arms.iter().map(|arm| 1 + arm_width(state, arm)).sum();
    u16::try_from(name_width(state) + arms).unwrap_or(u16::MAX)
}

/// Of the bugs' names, with the cursor's mark.
pub fn name_width(state: &State) -> usize {
    (state.manifest.name_width.min(WIDEST_NAME) + 1).max(TOTALS_LABEL.len())
}

fn label<'a>(state: &State, arm: &'a str) -> &'a str {
    state.board.settings.as_ref().map_or(arm, |settings| settings.base_arm(arm))
}

fn group<'a>(state: &'a State, arm: &'a str) -> &'a str {
    let Some(settings) = state.board.settings.as_deref().filter(|_| is_grouped(state)) else { return "" };
    let model = settings.model_of(arm).filter(|_| settings.arms.iter().any(|planned| planned == arm));
    match model {
        Some(model) => settings.model_name(arm).or(model.name.as_deref()).unwrap_or("model"),
        None if settings.has_trials(arm) && settings.arms.iter().any(|planned| planned == arm) => "agents",
        None => "other patches",
    }
}

/// Wide enough for its name, and for the signs of a whole trial with its verdict.
fn arm_width(state: &State, arm: &str) -> usize {
    let settings = state.board.settings.as_ref();
    let signs = settings.map_or(0, |it| if it.samples > 1 { it.samples } else { it.max_rounds + 1 });
    label(state, arm).width().min(WIDEST_NAME).max((signs as usize).clamp(6, 12))
}

/// The arms that fit `inner`, which include the cursor's.
pub fn in_sight(state: &State, inner: Rect) -> Vec<Column<'_>> {
    let arms = &state.board.arms;
    let spare = usize::from(inner.width.saturating_sub(width(state)));
    let gap = 1 + (spare / arms.len().max(1)).min(2);
    let start = usize::from(inner.x) + name_width(state);

    let mut columns: Vec<Column> = Vec::new();
    let mut x = start;
    for arm in arms {
        let width = arm_width(state, arm);
        if x + gap + width > inner.right().into() && !columns.is_empty() {
            if columns.iter().any(|column| state.cursor.as_ref().is_none_or(|cursor| cursor.arm == column.arm)) {
                break;
            }
            columns.clear();
            x = start;
        }
        let area = Rect { x: (x + gap) as u16, width: width as u16, ..inner }.intersection(inner);
        columns.push(Column { arm, label: label(state, arm), group: group(state, arm), area });
        x += gap + width;
    }
    columns
}
