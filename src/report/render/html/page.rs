//! The page as a whole, and its tables.

use anyhow::Result;
use minijinja::{Value, context};

use super::figure::Figure;
use super::templates::Templates;
use super::{patches, plot};
use crate::report::build::Report;
use crate::report::tables::Table;
use crate::store::map_in_parallel;

/// A table with more rows than this starts folded, if it lists bugs or has a plot.
const OPEN_ROWS: usize = 10;

/// The tables, and then every patch.
pub fn document(report: &Report, tables: &[&Table]) -> Result<String> {
    let templates = Templates::load()?;
    let render_bug = |bug: &_| -> Result<Option<Value>> {
        let Some(values) = patches::of_bug(report.experiments.all(), bug)? else { return Ok(None) };
        Ok(Some(Value::from_safe_string(templates.render("bug.html", values)?)))
    };
    let bugs = map_in_parallel(&report.bugs, render_bug).into_iter().filter_map(Result::transpose);
    page(&templates, report, tables, bugs.collect::<Result<_>>()?)
}

pub fn table(report: &Report, table: &Table) -> Result<String> {
    page(&Templates::load()?, report, &[table], Vec::new())
}

fn page(templates: &Templates, report: &Report, tables: &[&Table], bugs: Vec<Value>) -> Result<String> {
    let names: Vec<&str> = report.experiments.all().iter().map(|experiment| experiment.name.as_str()).collect();
    let mut warnings: Vec<String> = report.provisional_note().map(String::from).into_iter().collect();
    warnings.extend(report.comparison.warning());
    warnings.extend(report.warnings.iter().cloned());

    let values = context! {
        name => names.join(", "),
        answer => report.answer.as_str(),
        conditions => report.conditions(),
        warnings,
        sections => tables.iter().map(|table| section(report, table)).collect::<Value>(),
        bugs,
    };
    templates.render("page.html", values)
}

fn section(report: &Report, table: &Table) -> Value {
    let figure = figure(report, table.name);
    let columns = table.columns.iter().enumerate().map(|(at, column)| {
        context! { heading => column.heading.as_str(), is_text => table.is_text(at), is_bug => column.key == "bug_id" }
    });
    let rows =
        (0..table.rows.len()).map(|at| context! { cells => table.texts(at), starts_group => table.starts_group(at) });
    context! {
        name => table.name,
        title => table.title.as_str(),
        is_folded => table.rows.len() > OPEN_ROWS && (table.is_per_bug || figure.is_some()),
        figure => figure.map(Figure::into_value),
        columns => columns.collect::<Value>(),
        rows => rows.collect::<Value>(),
        notes => table.notes.clone(),
    }
}

/// The plot that goes with the table of this name, if there is anything to plot.
fn figure(report: &Report, table: &str) -> Option<Figure> {
    match table {
        "shares" => plot::shares(&report.comparison),
        "overlap" => plot::overlap(&report.overlap, &report.comparison),
        "losses" => plot::losses(&report.losses, &report.comparison),
        unit => report.curves.iter().find(|curves| curves.unit.key() == unit).and_then(plot::budget),
    }
}
