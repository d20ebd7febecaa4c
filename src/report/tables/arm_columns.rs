//! How a table names its arms: under their models where there are several, and tools as imported.

use super::table::{Cell, Table};
use crate::report::study::{Arm, ArmKind, Study};

/// What stands for the model of an imported tool.
const NO_MODEL: &str = "n/a";

impl Study<'_> {
    /// A table with one or more rows for each arm. `columns` and `rows` hold what comes after the arm's name.
    pub(super) fn arm_table<'a>(
        &self,
        name: &'static str,
        title: impl Into<String>,
        columns: &[(&str, &str)],
        rows: impl IntoIterator<Item = (&'a Arm, Vec<Cell>)>,
    ) -> Table {
        let by_model = self.has_several_models();
        let first: &[_] = if by_model { &[("arm_model", "model"), ("arm", "arm")] } else { &[("arm", "arm")] };
        let row = |(arm, cells): (&Arm, Vec<Cell>)| {
            let mut row = if by_model {
                vec![Cell::Group(model_name(arm).to_owned()), self.labelled_cell(arm, &arm.short_name)]
            } else {
                vec![self.arm_cell(arm)]
            };
            row.extend(cells);
            row
        };
        Table::new(name, title, &[first, columns].concat(), rows.into_iter().map(row).collect())
    }

    /// With the arm's whole name.
    pub(super) fn arm_cell(&self, arm: &Arm) -> Cell {
        self.labelled_cell(arm, &arm.name)
    }

    pub(super) fn arm_cell_named(&self, name: &str) -> Cell {
        self.arms.iter().find(|arm| arm.name == name).map_or_else(|| Cell::text(name), |arm| self.arm_cell(arm))
    }

    /// What a table must say if tools stand in it.
    pub(super) fn tools_note(&self) -> Option<&'static str> {
        self.has_tools().then_some(
            "An imported tool ran elsewhere, with its own budget and fault location. A bug for which it gave no patch \
             counts as a miss.",
        )
    }

    fn labelled_cell(&self, arm: &Arm, label: &str) -> Cell {
        let is_imported = self.has_tools().then_some(arm.is_imported());
        Cell::Arm { name: arm.name.clone(), label: arm.marked(label), is_imported }
    }

    fn has_several_models(&self) -> bool {
        let mut kinds = self.model_arms().map(|(_, arm)| &arm.kind);
        kinds.next().is_some_and(|first| kinds.any(|kind| kind != first))
    }
}

fn model_name(arm: &Arm) -> &str {
    match &arm.kind {
        ArmKind::Model(model) => model,
        ArmKind::Imported => NO_MODEL,
    }
}
