//! What in the data could distort the figures.

use asktab_query::{Expr, GroupFunction, Select};
use asktab_report::{Section, SectionKind};

use super::study::{Study, Written, grid};
use crate::Database;
use crate::deep::number;

const MOST_COLUMNS: usize = 15;
const MOST_REMARKS: usize = 12;

impl<D: Database> Study<'_, D> {
    pub async fn quality(&self) -> Written {
        let (voice, table) = (self.voice, &self.table);
        let mut lacking: Vec<_> = table.columns.iter().filter(|it| it.stats.blanks > 0).collect();
        lacking.sort_by_key(|it| std::cmp::Reverse(it.stats.blanks));
        let opening = match lacking.len() {
            0 => voice.tell("No cell is blank.", &[]),
            count => voice.tell(
                "Columns with blanks: {0} of {1}. Blanks are left out of every figure.",
                &[&count.to_string(), &table.columns.len().to_string()],
            ),
        };
        lacking.truncate(MOST_COLUMNS);
        let blanks = lacking
            .iter()
            .map(|it| (Expr::count_rows().among(Expr::column(&it.name).blank()), &*it.name));
        let counts = [(Expr::count_rows(), "rows")].into_iter().chain(blanks);
        let counts = counts.map(|(count, name)| count.apply(GroupFunction::AllRows).named(name));
        let row = self.row(Select::of(counts).on_table(&table.name)).await?;
        let mut problems = self.context.database.problems(&table.name).await?;
        problems.retain(|it| !it.contains("” is blank in "));
        if !problems.is_empty() {
            self.leading(voice.tells(
                "The data has flaws that may distort these figures: see “{0}”.",
                &[&voice.tell("Data quality", &[])],
            ));
        }
        let remarks = problems
            .iter()
            .chain(&table.notes)
            .take(MOST_REMARKS)
            .map(|it| asktab_phrases::message(voice.0, it));
        let text = [opening]
            .into_iter()
            .chain(remarks)
            .chain(self.warnings.borrow().clone())
            .collect::<Vec<_>>()
            .join("\n");
        let line = |(column, cell): (&&asktab_protocol::Column, _)| {
            vec![
                column.name.clone(),
                self.shown(cell, None),
                voice.figure(100.0 * number(cell) / number(&row[0]), Some("%")),
            ]
        };
        let header = [String::new(), voice.tell("Blanks", &[]), voice.tell("Share of rows", &[])];
        let listed =
            (!lacking.is_empty()).then(|| grid(header, 1, lacking.iter().zip(&row[1..]).map(line)));
        Ok(self
            .section(SectionKind::Quality, voice.tell("Data quality", &[]), [], listed)?
            .map(|it| Section { text, ..it }))
    }
}
