//! The page's plots: where each mark goes.

use super::figure::{Anchor, Area, Figure, Key};
use crate::report::study::Comparison;
use crate::report::tables::budget::{Curves, Unit, round_step};
use crate::report::tables::losses::Losses;
use crate::report::tables::overlap::Overlap;
use crate::stats;

/// The edges of the area for data: beside the arms' names, beside a scale, and on the right.
const NAMES_END: f64 = 200.0;
const SCALE_END: f64 = 56.0;
const RIGHT: f64 = 730.0;
const BAR_PITCH: f64 = 34.0;
const BAR_HEIGHT: f64 = 22.0;
/// How many styles of line `page.css` has.
const LINE_STYLES: usize = 8;
/// The plot of overlap has room for so many combinations.
const MAX_COMBINATIONS: usize = 24;

pub fn shares(comparison: &Comparison) -> Option<Figure> {
    if comparison.bugs == 0 {
        return None;
    }
    let legend = [
        Key::new("correct", "correct"),
        Key::new("open", "not yet reviewed"),
        Key::new("unsure", "unsure"),
        Key::new("incorrect", "incorrect"),
        Key::new("line interval", "95% interval of plausible"),
    ];
    let bottom = bar_top(comparison.arms.len());
    let mut figure = Figure::new("Share of bugs with a plausible patch, by arm and verdict", bottom + 24.0, &legend);
    upright_grid(&mut figure, NAMES_END, bottom, (0..=5).map(|n| (f64::from(n) / 5.0, format!("{}%", 20 * n))));

    for (row, (arm, tally)) in comparison.arms.iter().enumerate() {
        let parts = [tally.correct, tally.open, tally.unsure, tally.incorrect];
        stacked_bar(&mut figure, row, &comparison.label(arm), legend.iter().zip(parts), tally.tried);
        let (low, high) = stats::wilson(tally.plausible, tally.tried)?;
        let left = across(NAMES_END, low);
        let right = across(NAMES_END, high);
        let y = bar_top(row) + BAR_HEIGHT / 2.0 - 5.0;
        figure.path("line interval", format!("M{left:.1} {y}v10m0 -5H{right:.1}m0 -5v10"));
    }
    Some(figure)
}

pub fn losses(losses: &Losses, comparison: &Comparison) -> Option<Figure> {
    let most = losses.arms.iter().map(|arm| arm.rounds.iter().sum()).max().filter(|most| *most > 0)?;
    let legend: Vec<Key> = losses.fates.iter().map(|fate| Key::new(format!("fate-{fate}"), fate.heading())).collect();
    let bottom = bar_top(losses.arms.len());
    let mut figure = Figure::new("Rounds by what became of them", bottom + 24.0, &legend);
    let scale = Scale::up_to(most);
    upright_grid(&mut figure, NAMES_END, bottom, scale.ticks().map(|rounds| (scale.share(rounds), rounds.to_string())));

    for (row, (own, (arm, _))) in losses.arms.iter().zip(&comparison.arms).enumerate() {
        stacked_bar(&mut figure, row, &comparison.label(arm), legend.iter().zip(own.rounds.iter().copied()), scale.top);
    }
    Some(figure)
}

/// An UpSet plot: a bar for each combination of arms, over dots that say which arms are in it.
pub fn overlap(overlap: &Overlap, comparison: &Comparison) -> Option<Figure> {
    const BARS_TOP: f64 = 22.0;
    const BARS_BOTTOM: f64 = 150.0;
    const ROW_PITCH: f64 = 22.0;
    let all = overlap.combinations();
    let shown = &all[..all.len().min(MAX_COMBINATIONS)];
    let most = shown.iter().map(|combination| combination.bugs).max()?;

    let legend = [Key::new("alone", "fixed by only this one"), Key::new("together", "fixed by exactly these")];
    let row_y = |arm: usize| BARS_BOTTOM + 18.0 + arm as f64 * ROW_PITCH;
    let bottom = row_y(comparison.arms.len());
    let mut figure = Figure::new("Bugs by the arms that have a plausible patch for them", bottom + 8.0, &legend);
    figure.text(NAMES_END - 10.0, BARS_BOTTOM - 6.0, Anchor::End, "bugs with a plausible patch");
    for (at, (arm, _)) in comparison.arms.iter().enumerate() {
        figure.text(NAMES_END - 10.0, row_y(at) + 4.0, Anchor::End, &comparison.label(arm));
    }
    if all.len() > shown.len() {
        figure.text(RIGHT, bottom + 2.0, Anchor::End, &format!("{} smaller ones not shown", all.len() - shown.len()));
    }

    let pitch = ((RIGHT - NAMES_END) / shown.len() as f64).min(48.0);
    for (column, combination) in shown.iter().enumerate() {
        let x = NAMES_END + (column as f64 + 0.5) * pitch;
        let height = (BARS_BOTTOM - BARS_TOP) * combination.bugs as f64 / most as f64;
        let key = &legend[usize::from(combination.arms.len() > 1)];
        figure.bar(
            key,
            combination.bugs,
            Area { x: x - 0.35 * pitch, y: BARS_BOTTOM - height, width: 0.7 * pitch, height },
        );
        figure.text(x, BARS_BOTTOM - height - 5.0, Anchor::Middle, &combination.bugs.to_string());

        for arm in 0..comparison.arms.len() {
            figure.dot(if combination.arms.contains(&arm) { "member" } else { "absent" }, x, row_y(arm));
        }
        if let [first, .., last] = combination.arms[..] {
            figure.path("line interval", format!("M{x:.1} {}V{}", row_y(first), row_y(last)));
        }
    }
    Some(figure)
}

pub fn budget(curves: &Curves) -> Option<Figure> {
    const TOP: f64 = 14.0;
    const BOTTOM: f64 = 220.0;
    let budgets = curves.budgets();
    // A step on the very edge would not be seen.
    let span = budgets.last()? * 1.04;
    let mut costs: Vec<Vec<f64>> =
        curves.arms.iter().map(|(_, bugs)| bugs.iter().filter_map(|spent| spent.plausible).collect()).collect();
    costs.iter_mut().for_each(|costs| costs.sort_by(f64::total_cmp));
    let scale = Scale::up_to(costs.iter().map(Vec::len).max()?);
    let y = |bugs: usize| BOTTOM - (BOTTOM - TOP) * scale.share(bugs);

    let names = curves.arms.iter().map(|(arm, _)| arm).enumerate();
    let legend: Vec<Key> = names.map(|(at, arm)| Key::new(format!("line arm-{}", at % LINE_STYLES), arm)).collect();
    let mut figure = Figure::new("Bugs with a plausible patch against the budget per bug", BOTTOM + 44.0, &legend);
    let ticks = [0.0].iter().chain(&budgets).map(|&budget| (budget / span, short_amount(curves.unit, budget)));
    upright_grid(&mut figure, SCALE_END, BOTTOM, ticks);
    for bugs in scale.ticks() {
        figure.path("grid", format!("M{SCALE_END} {:.1}H{RIGHT}", y(bugs)));
        figure.text(SCALE_END - 8.0, y(bugs) + 4.0, Anchor::End, &bugs.to_string());
    }
    figure.text(across(SCALE_END, 0.5), BOTTOM + 36.0, Anchor::Middle, &format!("{} per bug", curves.unit.name()));
    figure.upright_text(14.0, BOTTOM / 2.0, "bugs with a plausible patch");

    for (costs, key) in costs.iter().zip(&legend) {
        let step = |(cost, bugs): (&f64, usize)| format!("H{:.1}V{:.1}", across(SCALE_END, cost / span), y(bugs));
        let steps: String = costs.iter().zip(1..).map(step).collect();
        figure.path(&key.class, format!("M{SCALE_END} {BOTTOM}{steps}H{RIGHT}"));
    }
    Some(figure)
}

fn short_amount(unit: Unit, amount: f64) -> String {
    match unit {
        Unit::Tokens if amount >= 1000.0 => format!("{}k", amount / 1000.0),
        unit => unit.cell(amount).to_string(),
    }
}

/// An axis of counts, from 0 in round steps.
struct Scale {
    step: usize,
    top: usize,
}

impl Scale {
    fn up_to(most: usize) -> Self {
        let step = round_step((most as f64 / 6.0).max(1.0)) as usize;
        Self { step, top: most.max(1).next_multiple_of(step) }
    }

    fn ticks(&self) -> impl Iterator<Item = usize> {
        (0..=self.top).step_by(self.step)
    }

    fn share(&self, count: usize) -> f64 {
        count as f64 / self.top as f64
    }
}

/// The x at this share of the way from `left` to the right edge.
fn across(left: f64, share: f64) -> f64 {
    left + share * (RIGHT - left)
}

fn bar_top(row: usize) -> f64 {
    8.0 + row as f64 * BAR_PITCH
}

/// Each tick is a share of the width, and its label.
fn upright_grid(figure: &mut Figure, left: f64, bottom: f64, ticks: impl Iterator<Item = (f64, String)>) {
    for (share, label) in ticks {
        let x = across(left, share);
        figure.path("grid", format!("M{x:.1} 4V{bottom}"));
        figure.text(x, bottom + 16.0, Anchor::Middle, &label);
    }
}

/// One arm's counts, end to end. `whole` would fill the width.
fn stacked_bar<'a>(
    figure: &mut Figure,
    row: usize,
    arm: &str,
    parts: impl Iterator<Item = (&'a Key, usize)>,
    whole: usize,
) {
    let y = bar_top(row);
    figure.text(NAMES_END - 10.0, y + 15.0, Anchor::End, arm);
    let mut x = NAMES_END;
    for (key, count) in parts.filter(|(_, count)| *count > 0) {
        let width = (RIGHT - NAMES_END) * count as f64 / whole as f64;
        figure.bar(key, count, Area { x, y, width, height: BAR_HEIGHT });
        x += width;
    }
}
