//! Columns of text that the reader adds to a table.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, Schema};
use asktab_protocol::table_name;

use crate::cell::unit;
use crate::notes::quote;
use crate::review::{Hierarchy, Parent};
use crate::row::Row;
use crate::{ReadTable, value_type};

/// `chunks` has an array for each batch.
pub fn append(table: &mut ReadTable, field: Field, chunks: Vec<ArrayRef>) {
    let end = table.columns.len();
    splice(table, end..end, field, chunks);
    table.columns.push(Default::default());
    table.reading.columns.push(Default::default());
}

fn splice(table: &mut ReadTable, columns: Range<usize>, field: Field, chunks: Vec<ArrayRef>) {
    let mut fields = table.schema.fields().to_vec();
    fields.splice(columns.clone(), [Arc::new(field)]);
    table.schema = Arc::new(Schema::new(fields));
    for (batch, array) in table.batches.iter_mut().zip(chunks) {
        let mut arrays = batch.columns().to_vec();
        arrays.splice(columns.clone(), [array]);
        *batch = RecordBatch::try_new(table.schema.clone(), arrays).expect("the lengths agree");
    }
}

fn chunks<'a>(
    table: &ReadTable,
    mut cells: impl Iterator<Item = Option<&'a str>>,
) -> Vec<ArrayRef> {
    let chunk = |batch: &RecordBatch| -> ArrayRef {
        Arc::new(StringArray::from_iter(cells.by_ref().take(batch.num_rows())))
    };
    table.batches.iter().map(chunk).collect()
}

/// Gives the column's name, quoted.
fn append_texts<'a>(
    table: &mut ReadTable,
    wanted: &str,
    cells: impl Iterator<Item = Option<&'a str>>,
) -> String {
    let name = table_name(wanted, table.schema.fields().iter().map(|it| it.name().as_str()));
    append(table, Field::new(&name, DataType::Utf8, true), chunks(table, cells));
    quote(&name)
}

/// A column for each level of parents, and one for their codes. `rows` are the table's.
pub fn groups(table: &mut ReadTable, hierarchy: &Hierarchy, rows: &[Row]) {
    let paths = Vec::from_iter(rows.iter().map(|row| hierarchy.paths.get(&row.line)));
    for level in 0..paths.iter().flatten().map(|path| path.len()).max().unwrap_or(0) {
        let parents = || paths.iter().map(|path| (*path)?.get(level));
        // The parents may have a column to themselves, as in a pivot table.
        let is_theirs = |place: usize| {
            let fits = |(parent, row): (Option<&Parent>, &Row)| {
                row.cell(place).is_empty() || parent.is_some_and(|it| it.name == row.cell(place))
            };
            parents().zip(rows).all(fits)
        };
        let place = parents().flatten().next().map(|it| it.place).filter(|it| is_theirs(*it));
        if let Some(at) =
            table.reading.columns.iter().position(|it| place.is_some() && it.place == place)
        {
            let field = Field::new(table.schema.field(at).name(), DataType::Utf8, true);
            let names = chunks(table, parents().map(|it| Some(it?.name.as_str())));
            splice(table, at..at + 1, field, names);
            continue;
        }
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

/// A column for the currencies that stood beside a column's amounts, unless the table has one.
pub fn currencies(table: &mut ReadTable, cells: &[Option<&str>]) {
    let tells_them = |at: usize| {
        let chunks = table.batches.iter().map(|it| cast(it.column(at), &DataType::Utf8));
        let chunks = Vec::from_iter(chunks.flatten());
        let labels = chunks.iter().flat_map(|it| it.as_string::<i32>());
        let mut known = HashMap::new();
        let mut pairs = labels.zip(cells).filter(|(_, currency)| currency.is_some());
        pairs.all(|(label, currency)| {
            label.and_then(unit::currency).is_some()
                && *known.entry(label).or_insert(currency) == currency
        })
    };
    let is_text = |at: &usize| *value_type(table.schema.field(*at).data_type()) == DataType::Utf8;
    if !(0..table.columns.len()).filter(is_text).any(tells_them) {
        let name = append_texts(table, "Currency", cells.iter().copied());
        table
            .notes
            .push(format!("{name} was added, with the currency that stood beside each amount."));
    }
}
