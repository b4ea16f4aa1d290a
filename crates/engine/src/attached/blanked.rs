//! Says which of a server's values are read as blanks, as a file's notes do.

use asktab_protocol::{Failure, Table};
use asktab_sql::CheckedQuery;

use super::Attachment;
use super::profiling::MOST_ROWS;
use crate::Engine;

fn note(column: &str) -> String {
    format!(
        "“{column}” has values that are no number or no date, such as NaN or infinity. They are read as blanks."
    )
}

impl Engine {
    /// For a table whose blanks have been counted.
    pub(super) fn count_blanked(
        &self,
        attached: &Attachment,
        table: &mut Table,
    ) -> Result<(), Failure> {
        let mut places = Vec::from_iter(0..table.columns.len());
        places.retain(|at| table.columns[*at].stats.blanks > 0);
        for (at, count) in attached.store.count_blanked(&table.name, &places, None, &self.stop)? {
            table.columns[at].stats.unreadable = count;
            table.notes.extend((count > 0).then(|| note(&table.columns[at].name)));
        }
        Ok(())
    }

    /// A person's own SQL has no table profiled, and a query that an index answers must stay quick.
    /// So only the first rows of its columns are looked through, and each column once.
    pub(crate) fn note_blanked(&mut self, query: &CheckedQuery) {
        for need in query.needs() {
            let is_unknown = |it: &Table| !it.profiled.is_known();
            let Some(attached) = self.attached.tables.get(&need.table).cloned() else { continue };
            if !self.catalog().table(&need.table).is_some_and(is_unknown) {
                continue;
            }
            let columns = &attached.table.columns;
            let mut places = Vec::from_iter(0..columns.len());
            places.retain(|at| {
                need.columns.iter().any(|it| it.name == columns[*at].name)
                    && self.attached.looked_through.insert((need.table.clone(), *at))
            });
            // The answer is right without its note, so a fault here does not take it away.
            let counts =
                attached.store.count_blanked(&need.table, &places, Some(MOST_ROWS), &self.stop);
            for (at, _) in counts.into_iter().flatten().filter(|it| it.1 > 0) {
                self.tables.amend(&need.table, |it| it.notes.push(note(&columns[at].name)));
            }
        }
    }
}
