//! Columns of text that the reader adds to a table.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema};
use asktab_protocol::table_name;

use crate::ReadTable;
use crate::notes::quote;
use crate::review::Hierarchy;
use crate::row::Row;

/// `chunks` has an array for each batch.
pub fn append(table: &mut ReadTable, field: Field, chunks: Vec<ArrayRef>) {
    let fields = Vec::from_iter(table.schema.fields().iter().cloned().chain([Arc::new(field)]));
    table.schema = Arc::new(Schema::new(fields));
    for (batch, array) in table.batches.iter_mut().zip(chunks) {
        let arrays = batch.columns().iter().cloned().chain([array]).collect();
        *batch = RecordBatch::try_new(table.schema.clone(), arrays).expect("the lengths agree");
    }
    table.columns.push(Default::default());
    table.reading.columns.push(Default::default());
}

/// Gives the column's name, quoted.
pub fn append_texts<'a>(
    table: &mut ReadTable,
    wanted: &str,
    mut cells: impl Iterator<Item = Option<&'a str>>,
) -> String {
    let name = table_name(wanted, table.schema.fields().iter().map(|it| it.name().as_str()));
    let chunk = |batch: &RecordBatch| -> ArrayRef {
        Arc::new(StringArray::from_iter(cells.by_ref().take(batch.num_rows())))
    };
    let chunks = table.batches.iter().map(chunk).collect();
    append(table, Field::new(&name, DataType::Utf8, true), chunks);
    quote(&name)
}

/// A column for each level of parents, and one for their codes. `rows` are the table's.
pub fn groups(table: &mut ReadTable, hierarchy: &Hierarchy, rows: &[Row]) {
    let paths = Vec::from_iter(rows.iter().map(|row| hierarchy.paths.get(&row.line)));
    for level in 0..paths.iter().flatten().map(|path| path.len()).max().unwrap_or(0) {
        let parents = || paths.iter().map(|path| (*path)?.get(level));
        let wanted = match level {
            0 => "Group".to_owned(),
            1 => "Subgroup".to_owned(),
            _ => format!("Subgroup {level}"),
        };
        let name = append_texts(table, &wanted, parents().map(|it| Some(it?.name.as_str())));
        table.notes.push(format!("{name} was added, with the group that each row is in."));
        if parents().flatten().any(|it| !it.code.is_empty() && it.code != it.name) {
            append_texts(
                table,
                &format!("{wanted} code"),
                parents().map(|it| Some(it?.code.as_str())),
            );
        }
    }
}
