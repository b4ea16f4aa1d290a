//! A table's file with new columns added, and its own cells as they were written.

use std::io::{Read, Seek};

use asktab_export::Sheet;
use asktab_protocol::{Extension, Failure, FailureKind, Field, Query, ReadOptions};

use crate::{Engine, cells, results, unreadable};

pub(crate) trait Source: Read + Seek {}

impl<F: Read + Seek> Source for F {}

impl Engine {
    /// With no file, as for a table that a query made, the cells are written as they are held.
    pub(crate) fn write_extended(
        &mut self,
        extension: &Extension,
        file: Option<(&ReadOptions, &mut dyn Source)>,
    ) -> Result<Vec<u8>, Failure> {
        let (checked, rows) = self.compute(&Query::new(&extension.sql))?;
        let named = checked.columns().iter().zip(rows.schema.fields());
        let columns = Vec::from_iter(named.map(|(name, it)| Field {
            name: name.clone(),
            kind: cells::column_type(it.data_type()),
        }));
        let written = match file {
            Some((options, file)) => Some(
                asktab_ingest::written(file, options, self.extras()?.readers)
                    .map_err(unreadable)?,
            ),
            None => None,
        };
        let own = self.catalog().table(&extension.table).map(|it| (it.row_count, it.columns.len()));
        let is_whole = |(count, width): &(u64, usize)| {
            *count == rows.row_count()
                && *width <= columns.len()
                && written.as_ref().is_none_or(|it| it.rows.len() as u64 == *count)
        };
        let Some((row_count, width)) = own.filter(is_whole) else {
            return Err(Failure::new(
                FailureKind::Expired,
                "The tables changed during the search. Start it again.",
            ));
        };
        let windows =
            (0..row_count).step_by(1_024).map(|offset| results::slice(&rows, offset, 1_024));
        let sheet = Sheet {
            units: &[],
            chart: None,
            name: &extension.table,
            columns: &columns,
            row_count,
            windows: Box::new(windows),
        };
        let start = written.as_ref().map(|it| asktab_export::Start {
            lines: Box::new(it.lines()),
            replaces: width,
            is_from_text: it.is_from_text,
        });
        asktab_export::extended(sheet, start)
    }
}
