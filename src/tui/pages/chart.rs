//! A small chart of throughput and spending, for the activity page.

use jiff::Timestamp;

use crate::board::{Board, Round};
use crate::tui::doc::{Row, fit, short_count};
use crate::tui::style::Ink;
use crate::tui::work::clock;

/// How long a bar may stand for, in seconds. The shortest that fits the whole run is taken.
const BAR_SECONDS: [i64; 10] = [1, 2, 5, 10, 30, 60, 120, 300, 900, 3600];
const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const LABEL_WIDTH: usize = 9;
const TOTAL_WIDTH: usize = 28;

#[derive(Clone, Copy, Default)]
struct Bar {
    rounds: f64,
    tokens: f64,
    dollars: f64,
}

/// Empty before the first receipt. It ends now, or at the last receipt if no engine is alive.
pub fn chart(board: &Board, now: Timestamp, width: usize) -> Vec<Row> {
    let rounds = || board.bugs.iter().flat_map(|bug| bug.rounds());
    let times = || rounds().map(|round| round.finished_at);
    let Some((first, last)) = times().min().zip(times().max()) else { return Vec::new() };
    let running_since = board.live.engines.iter().map(|engine| engine.started_at).min();
    let start = running_since.unwrap_or(first).as_second();
    let end = running_since.map_or(last, |_| now.max(last)).as_second();

    let count = width.saturating_sub(LABEL_WIDTH + TOTAL_WIDTH).clamp(10, 100) as i64;
    let seconds = BAR_SECONDS.into_iter().find(|seconds| seconds * count > end - start).unwrap_or(3600);
    let bars = sum_into_bars(rounds(), end, seconds, count);

    let spending = match board.totals.dollars {
        Some(_) => series("dollars", bars.iter().map(|bar| bar.dollars), |value| format!("${value:.2}")),
        None => series("tokens", bars.iter().map(|bar| bar.tokens), |value| short_count(value as u64)),
    };
    let until = if running_since.is_some() { "now" } else { "the last receipt" };
    let axis = format!("a bar for each {}, up to {until}", clock(seconds as u64).replace(" 00 s", ""));
    vec![
        series("rounds", bars.iter().map(|bar| bar.rounds), |value| short_count(value as u64)),
        spending,
        Row::of(axis, Ink::Dim).gutter(fit("", LABEL_WIDTH), Ink::Dim),
    ]
}

fn sum_into_bars<'a>(rounds: impl Iterator<Item = &'a Round>, end: i64, seconds: i64, count: i64) -> Vec<Bar> {
    let mut bars = vec![Bar::default(); count as usize];
    for round in rounds {
        let age = end.div_euclid(seconds) - round.finished_at.as_second().div_euclid(seconds);
        if let Some(bar) = usize::try_from(count - 1 - age).ok().and_then(|at| bars.get_mut(at)) {
            bar.rounds += 1.0;
            bar.tokens += round.tokens.unwrap_or(0) as f64;
            bar.dollars += round.dollars.unwrap_or(0.0);
        }
    }
    bars
}

fn series(label: &str, values: impl Iterator<Item = f64> + Clone, spell: impl Fn(f64) -> String) -> Row {
    let peak = values.clone().fold(0.0, f64::max);
    let total = values.clone().sum();
    let bars = values.fold(Row::default(), |row, value| match (value / peak * LEVELS.len() as f64).ceil() as usize {
        0 => row.with("·", Ink::Border),
        level => row.with(LEVELS[level.min(LEVELS.len()) - 1].to_string(), Ink::Accent),
    });
    let figures = format!(" {} in all, peak {}", spell(total), spell(peak));
    bars.with(figures, Ink::Dim).gutter(fit(label, LABEL_WIDTH), Ink::Dim).unwrapped()
}
