//! What happens between reading a table and holding it: its steps, a look for overlapping files, and
//! the table of its months.

use asktab_ingest::ReadTable;
use asktab_protocol::{
    Applied, Branch, Failure, FailureKind, Query, Step, Table, months_name, table_name,
};

use crate::repeats::{Overlap, overlap};
use crate::tables::Tables;
use crate::{Engine, derived, failure, steps, unpivot, unreadable};

impl Engine {
    /// Holds a table, in place of any of that name. A failure changes nothing.
    pub(crate) fn hold(
        &mut self,
        name: &str,
        read: ReadTable,
        mut applied: Vec<Applied>,
        steps: &[Step],
    ) -> Result<(), Failure> {
        let read = self.after_all(name, read, steps, &mut applied)?;
        self.forget(name);
        self.tables.insert(name, read);
        self.tables.amend(name, |it| it.steps = applied);
        self.flag_overlap(name);
        self.unpivot(name);
        Ok(())
    }

    /// Makes one table of labelled parts, each branch's after its own steps.
    pub(crate) fn stacked(
        &mut self,
        name: &str,
        parts: Vec<(String, ReadTable)>,
        branches: &[Branch],
    ) -> Result<(ReadTable, Vec<Applied>), Failure> {
        let labels = Vec::from_iter(parts.iter().map(|it| it.0.clone()));
        let mut pieces = Vec::from_iter(parts.into_iter().map(Some));
        let take = |pieces: &mut [Option<(String, ReadTable)>]| {
            let mut taken = Vec::from_iter(pieces.iter_mut().filter_map(Option::take));
            match taken.len() {
                1 => Ok(taken.remove(0).1),
                _ => asktab_ingest::stack(&taken).map_err(unreadable),
            }
        };
        let mut applied = Vec::new();
        for Branch { parts, steps } in branches {
            let (read, before) =
                (take(pieces.get_mut(parts.clone()).unwrap_or_default())?, applied.len());
            let (read, own) =
                (self.after_all(name, read, steps, &mut applied)?, &labels[parts.clone()]);
            applied[before..].iter_mut().for_each(|it| it.only_in = own.to_vec());
            pieces[parts.start] = Some((own.join(", "), read));
        }
        Ok((take(&mut pieces)?, applied))
    }

    fn after_all(
        &mut self,
        name: &str,
        mut read: ReadTable,
        steps: &[Step],
        applied: &mut Vec<Applied>,
    ) -> Result<ReadTable, Failure> {
        for step in steps {
            let unfit = |Failure { kind, message }| {
                let nth = applied.len() + 1;
                Failure::new(
                    kind,
                    format!("Step {nth} does not fit, so the table is as it was. {message}"),
                )
            };
            let (next, done) = self.after(name, read, step).map_err(unfit)?;
            applied.push(done);
            read = next;
        }
        Ok(read)
    }

    /// Drops all that was made from a table.
    pub(crate) fn forget(&mut self, name: &str) {
        self.texts.forget(name);
        self.attached.remove(name);
        let made = self
            .catalog()
            .tables
            .iter()
            .find(|it| it.months_of.as_deref() == Some(name))
            .map(|it| it.name.clone());
        made.inspect(|it| self.tables.remove(it));
    }

    pub(crate) fn prepare(&mut self, name: &str, step: &Step) -> Result<(), Failure> {
        let (table, data) = self.held(name)?;
        if table.place.is_some() {
            let message = format!(
                "“{name}” is only read here, and takes no steps. Keep a result as a table, and add the step there."
            );
            return Err(Failure::new(FailureKind::Refused, message));
        }
        if let Some(sheet) = &table.months_of {
            return Err(Failure::new(
                FailureKind::Refused,
                format!("This table follows “{sheet}”. Add the step there."),
            ));
        }
        self.hold(
            name,
            derived::as_read(table, data),
            table.steps.clone(),
            std::slice::from_ref(step),
        )
    }

    fn after(
        &mut self,
        name: &str,
        read: ReadTable,
        step: &Step,
    ) -> Result<(ReadTable, Applied), Failure> {
        let mut alone = Tables::default();
        alone.insert(name, read);
        let (table, data) =
            (&alone.catalog().tables[0], alone.get(name).expect("it was just put there"));
        let steps::Written { sql, merged } = steps::write(step, table, data)?;
        let checked = asktab_sql::check(&sql, &[], alone.catalog())
            .map_err(|it| Failure::new(FailureKind::Refused, it.to_string()))?;
        let rows = self.session.run(&checked, &alone).map_err(failure::explain)?;
        let applied = Applied {
            step: step.clone(),
            sql: checked.sql(),
            rows_removed: table.row_count - rows.row_count(),
            columns_added: checked.columns()[table.columns.len()..].to_vec(),
            only_in: Vec::new(),
            merged,
        };
        let made = derived::table(checked.columns(), rows, &[])
            .map_err(|it| failure::explain(it.into()))?;
        // A step keeps the columns in their places, and adds any others after them.
        let mut next = ReadTable {
            schema: made.schema,
            batches: made.batches,
            ..derived::as_read(table, data)
        };
        next.columns.resize_with(made.columns.len(), Default::default);
        next.reading.columns.resize_with(made.columns.len(), Default::default);
        Ok((next, applied))
    }

    fn flag_overlap(&mut self, name: &str) -> Option<()> {
        const START: &str =
            "Rows that are also in another of the stacked files, and so count twice";
        let Table { columns, reading, .. } = self.catalog().table(name)?;
        let label = columns.iter().position(|it| Some(&it.name) == reading.file_column.as_ref())?;
        let found = overlap(self.tables.get(name)?, label).ok()?;
        let note = found.map(|Overlap { rows, files: [one, other] }| {
            format!("{START}: {rows}, as between “{one}” and “{other}”. Ask to remove duplicates.")
        });
        self.tables.amend(name, |it| {
            it.notes.retain(|old| !old.starts_with(START));
            it.notes.extend(note);
        });
        Some(())
    }

    fn unpivot(&mut self, sheet: &str) -> Option<()> {
        let wide = self.catalog().table(sheet).filter(|it| it.reading.format != derived::FORMAT)?;
        let (unpivot::Unpivot { sql, units, note }, titles) =
            (unpivot::of(wide)?, wide.reading.titles.clone());
        let (checked, rows) =
            self.compute(&Query::new(sql)).ok().filter(|it| it.1.bytes() as u64 <= self.room())?;
        let mut made = derived::table(checked.columns(), rows, &units).ok()?;
        (made.notes, made.reading.titles) = (vec![note], titles);
        let name = table_name(&months_name(sheet), self.catalog().names());
        self.tables.insert(&name, made);
        self.tables.amend(&name, |it| {
            (it.months_of, it.sql) = (Some(sheet.to_owned()), Some(checked.sql()));
            // The sheet's own rows are the ones to search.
            it.columns.iter_mut().for_each(|column| column.stats.is_prose = false);
        });
        Some(())
    }
}
