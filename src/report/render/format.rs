//! The formats, and which tables each of them shows.

use anyhow::{Result, bail};

use super::{data, html, latex, markdown};
use crate::config::UsageError;
use crate::record::words;
use crate::report::build::Report;
use crate::report::tables::Table;

words! {
    Format { Markdown = "md", Csv = "csv", Latex = "latex", Json = "json", Html = "html" }
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Markdown, Self::Csv, Self::Latex, Self::Json, Self::Html];

    /// The whole report, or with `only` just the table of that name.
    pub fn render(self, report: &Report, only: Option<&str>) -> Result<String> {
        match only {
            Some(name) => self.one_table(report, find(report, name)?),
            None => self.whole(report),
        }
    }

    fn one_table(self, report: &Report, table: &Table) -> Result<String> {
        match self {
            Self::Markdown => Ok(markdown::table(report, table)),
            Self::Csv => data::csv(report, &[table]),
            Self::Json => data::json(report, &[table]),
            Self::Latex => Ok(latex::table(report, table)),
            Self::Html => html::table(report, table),
        }
    }

    /// Programs get every table. People are spared the empty ones, and on paper the long ones.
    fn whole(self, report: &Report) -> Result<String> {
        let all: Vec<&Table> = report.tables.iter().collect();
        let filled: Vec<&Table> = all.iter().copied().filter(|table| !table.is_empty()).collect();
        let short: Vec<&Table> = filled.iter().copied().filter(|table| !table.is_per_bug).collect();
        match self {
            Self::Markdown => Ok(markdown::document(report, &short)),
            Self::Csv => data::csv(report, &all),
            Self::Json => data::json(report, &all),
            Self::Latex => Ok(latex::document(report, &short)),
            Self::Html => html::document(report, &filled),
        }
    }
}

fn find<'a>(report: &'a Report, name: &str) -> Result<&'a Table> {
    let Some(table) = report.tables.iter().find(|table| table.name == name) else {
        let mut names: Vec<&str> = report.tables.iter().map(|table| table.name).collect();
        names.sort_by_key(|name| data::is_added_table(name));
        bail!(UsageError(format!("there is no table `{name}`; choose one of {}", names.join(", "))));
    };
    Ok(table)
}
