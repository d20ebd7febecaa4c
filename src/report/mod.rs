//! From receipts and reviews to the tables of a paper, their audit, and a package for others.

mod apart;
mod audit;
mod budget;
mod comparison;
mod counting;
mod export;
mod html;
mod latex;
mod losses;
mod plot;
mod redact;
#[cfg(test)]
mod schemas;
mod scores;
mod setting;
mod table;
#[cfg(test)]
mod tests;
mod text_formats;

pub use audit::Audit;
pub use comparison::Comparison;
pub use export::export;
pub use redact::Private;

use anyhow::{Result, bail};

use crate::board::Board;
use crate::config::UsageError;
use crate::record::words;
use crate::store::Folder;
use budget::Curves;
use losses::Losses;
use setting::Setting;
use table::Table;

words! {
    Format { Markdown = "md", Csv = "csv", Latex = "latex", Json = "json", Html = "html" }
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Markdown, Self::Csv, Self::Latex, Self::Json, Self::Html];
}

/// The same folder always gives the same report: it holds no date and no path.
pub struct Report {
    folder: Folder,
    board: Board,
    setting: Setting,
    comparison: Comparison,
    curves: Vec<Curves>,
    losses: Losses,
    tables: Vec<Table>,
}

impl Report {
    /// A file that cannot be read is an error, since leaving it out would change the figures.
    pub fn build(folder: &Folder) -> Result<Self> {
        let board = Board::load(folder)?;
        if let Some(problem) = board.problems.values().next() {
            bail!("{problem}\n`patchdeck verify` lists all that is damaged");
        }
        if board.settings.is_none() {
            bail!("{} has nothing to report yet; start it with `patchdeck run`", folder.name());
        }
        let (mut setting, mut losses) = (Setting::new(&board), Losses::new(&board));
        for bug in board.bugs.iter() {
            let receipts = folder.receipts(&bug.id)?;
            setting.add(bug, &receipts);
            losses.add(&board, bug, &receipts);
        }
        let (comparison, curves) = (Comparison::of(&board), Curves::all(&board));
        let mut tables = vec![scores::by_arm(&board), scores::by_project(&board)];
        tables.extend([scores::shared(&comparison), scores::pairs(&comparison), scores::only_one(&comparison)]);
        tables.extend(curves.iter().map(Curves::table));
        tables.extend([scores::pass_at_k(&board), losses.table(), losses.fault_table(), apart::agreement(&board)]);
        tables.extend([apart::other_rounds(&board), apart::halts(&board), scores::by_bug(&board)]);
        Ok(Self { folder: folder.clone(), board, setting, comparison, curves, losses, tables })
    }

    /// With `only`, just the table of that name.
    pub fn render(&self, format: Format, only: Option<&str>) -> Result<String> {
        let for_reading = matches!(format, Format::Markdown | Format::Latex);
        let wanted = |table: &&Table| only.map_or(!(for_reading && table.is_per_bug), |name| table.name == name);
        let tables: Vec<&Table> = self.tables.iter().filter(wanted).collect();
        if let Some(name) = only.filter(|_| tables.is_empty()) {
            let names: Vec<&str> = self.tables.iter().map(|table| table.name).collect();
            bail!(UsageError(format!("there is no table `{name}`; choose one of {}", names.join(", "))));
        }
        match format {
            Format::Markdown => Ok(text_formats::markdown(self, &tables)),
            Format::Csv => text_formats::csv(self, &tables),
            Format::Json => text_formats::json(self, &tables),
            Format::Latex => Ok(latex::render(self, &tables, only.is_none())),
            Format::Html => html::render(self, &tables, only.is_none()),
        }
    }

    /// The line that stands with every table.
    fn caption(&self) -> String {
        let provisional =
            if self.comparison.provisional { " Provisional: trials or reviews are still open." } else { "" };
        format!("{}{provisional}", self.setting.sentence())
    }
}
