//! The plots of the HTML page, as inline SVG. `page.css` gives them their colours.

use super::Comparison;
use super::budget::{Curves, Unit, round_step};
use super::html::escape;
use super::losses::{FATES, Losses};
use crate::stats;
use crate::text::clip;

const WIDTH: f64 = 760.0;
/// The edges of the area for data, in plots of bars and in plots of curves.
const BARS_LEFT: f64 = 160.0;
const CURVES_LEFT: f64 = 56.0;
const RIGHT: f64 = 730.0;
const BAR_PITCH: f64 = 40.0;
/// How many styles of line `page.css` has.
const LINE_STYLES: usize = 6;

/// `legend` pairs a CSS class with its meaning.
fn figure(label: &str, height: f64, marks: &str, legend: &[(String, &str)]) -> String {
    let key = |(class, meaning): &(String, &str)| {
        let mark =
            if class.starts_with("line") { r#"path d="M0 6H26""# } else { r#"rect x="12" width="14" height="12""# };
        format!(r#"<span><svg width="26" height="12"><{mark} class="{class}"/></svg>{}</span>"#, escape(meaning))
    };
    let legend: String = legend.iter().map(key).collect();
    format!(
        "<figure><svg viewBox=\"0 0 {WIDTH} {height}\" role=\"img\" aria-label=\"{label}\">{marks}</svg>\
         <figcaption>{legend}</figcaption></figure>\n"
    )
}

fn label(x: f64, y: f64, anchor: &str, text: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#, escape(&clip(text, 40)))
}

fn path(class: &str, steps: &str) -> String {
    format!(r#"<path class="{class}" d="{steps}"/>"#)
}

/// One row's bars: `parts` are counts with their entries in the legend.
fn stack(row: usize, arm: &str, parts: &[usize], legend: &[(String, &str)], whole: usize) -> String {
    let (mut x, y) = (BARS_LEFT, 8.0 + row as f64 * BAR_PITCH);
    let mut marks = label(BARS_LEFT - 10.0, y + 15.0, "end", &clip(arm, 20));
    for (n, (class, meaning)) in parts.iter().zip(legend).filter(|(n, _)| **n > 0) {
        let width = (RIGHT - BARS_LEFT) * *n as f64 / whole as f64;
        marks += &format!(
            r#"<rect class="{class}" x="{x:.1}" y="{y}" width="{width:.1}" height="22"><title>{meaning}: {n}</title></rect>"#
        );
        x += width;
    }
    marks
}

/// Upright grid lines with their labels, each at a share of the width.
fn grid(left: f64, bottom: f64, ticks: impl Iterator<Item = (f64, String)>) -> String {
    let tick = |(share, text): (f64, String)| {
        let x = left + share * (RIGHT - left);
        path("grid", &format!("M{x:.1} 4V{bottom}")) + &label(x, bottom + 16.0, "middle", &text)
    };
    ticks.map(tick).collect()
}

/// From 0 to at least `most`, in round steps.
fn counts_up_to(most: usize) -> (impl Iterator<Item = usize>, usize) {
    let step = round_step((most as f64 / 6.0).max(1.0)) as usize;
    let top = most.max(1).next_multiple_of(step);
    ((0..=top).step_by(step), top)
}

pub(super) fn shares(comparison: &Comparison) -> String {
    if comparison.bugs == 0 {
        return String::new();
    }
    let legend = [
        ("correct", "correct"),
        ("open", "not yet reviewed"),
        ("unsure", "unsure"),
        ("incorrect", "incorrect"),
        ("line interval", "95% interval of plausible"),
    ];
    let legend = legend.map(|(class, meaning)| (class.to_owned(), meaning));
    let bottom = 6.0 + comparison.arms.len() as f64 * BAR_PITCH;
    let mut marks = grid(BARS_LEFT, bottom, (0..=5).map(|n| (f64::from(n) / 5.0, format!("{}%", 20 * n))));
    for (row, (arm, tally)) in comparison.arms.iter().enumerate() {
        marks += &stack(row, arm, &[tally.correct, tally.open, tally.unsure, tally.incorrect], &legend, tally.tried);
        if let Some((low, high)) = stats::wilson(tally.plausible, tally.tried) {
            let [low, high] = [low, high].map(|share| BARS_LEFT + share * (RIGHT - BARS_LEFT));
            let y = 14.0 + row as f64 * BAR_PITCH;
            marks += &path("line interval", &format!("M{low:.1} {y}v10m0 -5H{high:.1}m0 -5v10"));
        }
    }
    figure("Share of bugs with a plausible patch, by arm and verdict", bottom + 24.0, &marks, &legend)
}

pub(super) fn losses(Losses(arms): &Losses) -> String {
    let Some(most) = arms.iter().map(|arm| arm.rounds.iter().sum()).max().filter(|most| *most > 0) else {
        return String::new();
    };
    let legend = FATES.map(|(key, meaning)| (format!("fate-{key}"), meaning));
    let bottom = 6.0 + arms.len() as f64 * BAR_PITCH;
    let (ticks, top) = counts_up_to(most);
    let mut marks = grid(BARS_LEFT, bottom, ticks.map(|n| (n as f64 / top as f64, n.to_string())));
    marks.extend(arms.iter().enumerate().map(|(row, arm)| stack(row, &arm.arm, &arm.rounds, &legend, top)));
    figure("Rounds by what became of them", bottom + 24.0, &marks, &legend)
}

pub(super) fn budget(curves: &Curves) -> String {
    const BOTTOM: f64 = 220.0;
    let budgets = curves.budgets();
    let Some(&last) = budgets.last() else { return String::new() };
    // A step on the very edge would not be seen.
    let span = last * 1.04;
    let costs = curves.arms.iter().map(|(_, bugs)| {
        let mut costs: Vec<f64> = bugs.iter().filter_map(|spent| spent.plausible).collect();
        costs.sort_by(f64::total_cmp);
        costs
    });
    let costs: Vec<Vec<f64>> = costs.collect();
    let (ticks, top) = counts_up_to(costs.iter().map(Vec::len).max().unwrap_or(0));
    let y = |bugs: usize| BOTTOM - (BOTTOM - 14.0) * bugs as f64 / top as f64;
    let amount = |budget: f64| match curves.unit {
        Unit::Tokens if budget >= 1000.0 => format!("{}k", budget / 1000.0),
        unit => unit.cell(budget).to_string(),
    };
    let mut marks = grid(CURVES_LEFT, BOTTOM, [0.0].iter().chain(&budgets).map(|&at| (at / span, amount(at))));
    for bugs in ticks {
        marks += &path("grid", &format!("M{CURVES_LEFT} {:.1}H{RIGHT}", y(bugs)));
        marks += &label(CURVES_LEFT - 8.0, y(bugs) + 4.0, "end", &bugs.to_string());
    }
    marks += &label((CURVES_LEFT + RIGHT) / 2.0, BOTTOM + 36.0, "middle", &format!("{} per bug", curves.unit.name()));
    marks += &format!(
        "<g transform=\"rotate(-90)\">{}</g>",
        label(-BOTTOM / 2.0, 14.0, "middle", "bugs with a plausible patch")
    );
    let style = |(at, (arm, _)): (usize, &'_ (String, _))| (format!("line arm-{}", at % LINE_STYLES), arm.clone());
    let styles: Vec<(String, String)> = curves.arms.iter().enumerate().map(style).collect();
    for (costs, (class, _)) in costs.iter().zip(&styles) {
        let step = |(n, cost): (usize, &f64)| {
            format!("H{:.1}V{:.1}", CURVES_LEFT + cost / span * (RIGHT - CURVES_LEFT), y(n + 1))
        };
        let steps: String = costs.iter().enumerate().map(step).collect();
        marks += &path(class, &format!("M{CURVES_LEFT} {BOTTOM}{steps}H{RIGHT}"));
    }
    let legend: Vec<_> = styles.iter().map(|(class, arm)| (class.clone(), arm.as_str())).collect();
    figure("Bugs with a plausible patch against the budget per bug", BOTTOM + 44.0, &marks, &legend)
}
