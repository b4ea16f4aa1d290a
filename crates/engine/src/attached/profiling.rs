//! Learns what an attached table holds, by a few queries with bounded results.
//!
//! Its first rows are kept as a held table's are, so a small table is known exactly as if it were a file.

use asktab_ingest::ReadTable;
use asktab_protocol::{ColumnRef, Failure, FailureKind, Place, Profiled, Query, Table};
use asktab_sql::quote_name;

use super::Attachment;
use crate::tables::{self, Batches};
use crate::{Engine, derived, failure};

pub(super) const MOST_ROWS: usize = 100_000;
const MOST_CELLS: usize = 1_000_000;

#[derive(Clone)]
pub(super) struct Profile {
    pub table: Table,
    pub first_rows: Batches,
    /// All the values of the text columns that have few, where the first rows are not all.
    pub values: Vec<(String, Vec<String>)>,
}

impl Engine {
    /// A table that cannot be read gets a note, and the others go on.
    pub(crate) fn profile(&mut self, names: &[String]) -> Result<(), Failure> {
        for name in names {
            let is_due = |_: &_| {
                self.catalog().table(name).is_some_and(|it| it.profiled == Profiled::NotYet)
            };
            let Some(attached) = self.attached.tables.get(name).filter(is_due).cloned() else {
                continue;
            };
            match attached.profile.get().cloned().map_or_else(|| self.study(&attached), Ok) {
                Ok(profile) => {
                    if let Place::File(_) = attached.place {
                        attached.profile.get_or_init(|| profile.clone());
                    }
                    self.tables.put(profile.table, profile.first_rows);
                    for (column, values) in &profile.values {
                        self.tables.index_values(ColumnRef::new(name, column), values);
                    }
                    self.settle_links();
                }
                Err(failure) if failure.kind.is_passing() => return Err(failure),
                Err(failure) => self.tables.amend(name, |it| {
                    it.profiled = Profiled::Failed;
                    it.notes.push(format!("Only SQL can ask about this table. {failure}"));
                }),
            }
        }
        Ok(())
    }

    fn study(&mut self, attached: &Attachment) -> Result<Profile, Failure> {
        let listed = &attached.table;
        let mut most = MOST_ROWS.min(MOST_CELLS / listed.columns.len());
        let read = loop {
            match self.first_rows(&listed.name, most + 1) {
                // Its cells are long, or it is slow to give them.
                Err(failure) if failure.kind == FailureKind::TooLarge && most > 2_000 => {
                    most = 2_000;
                }
                read => break read?,
            }
        };
        let (found, first_rows) = tables::described(&listed.name, read);
        let mut table =
            Table { row_count: found.row_count, profiled: Profiled::Whole, ..listed.clone() };
        for (column, found) in table.columns.iter_mut().zip(found.columns) {
            let unreadable = std::mem::replace(&mut column.stats, found.stats).unreadable;
            column.stats.unreadable = unreadable;
        }
        let mut profile = Profile { table, first_rows, values: Vec::new() };
        if found.row_count > most as u64 {
            profile.table.profiled = Profiled::FirstRows(found.row_count);
            self.complete(&mut profile)?;
        }
        self.count_blanked(attached, &mut profile.table)?;
        Ok(profile)
    }

    fn first_rows(&mut self, name: &str, count: usize) -> Result<ReadTable, Failure> {
        let sql = format!("SELECT * FROM {} LIMIT {count}", quote_name(name));
        let (checked, rows) = self.compute(&Query::new(sql))?;
        derived::table(checked.columns(), rows, &[]).map_err(|it| failure::explain(it.into()))
    }
}
