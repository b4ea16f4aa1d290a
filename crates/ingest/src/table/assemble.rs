//! Names the columns of a confirmed reading, and gathers its notes.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use asktab_protocol::{CellText, ColumnOrigin, ReadOptions};

use super::Reading;
use crate::cell::Cell;
use crate::column::Format;
use crate::layout::{Layout, names};
use crate::notes::{Examples, counted, quote};
use crate::{ColumnReading, ReadError, ReadTable};

const MAX_COLUMN_NOTES: usize = 100;

pub fn table(
    layout: &Layout,
    options: &ReadOptions,
    mut reading: Reading,
    mut found: asktab_protocol::Reading,
    mut notes: Vec<String>,
) -> Result<ReadTable, ReadError> {
    notes.extend_from_slice(&layout.notes);
    notes.extend(reading.report.notes());
    let orders = std::mem::take(&mut reading.report.orders);
    let name = |at| Some(layout.name(at)).filter(|it| !it.is_empty()).or(orders.name(at));
    let headers = (0..reading.choices.len()).map(|at| (at, name(at).unwrap_or_default()));
    let is_used =
        |&(at, name): &(usize, &str)| !name.is_empty() || reading.columns.evidence[at].filled > 0;
    let headers: Vec<_> = headers.filter(is_used).collect();
    if headers.is_empty() {
        return Err(ReadError::Empty);
    }
    let names = names::make_unique(&headers, &mut notes);
    let kept: Vec<_> = headers.iter().map(|&(at, _)| at).zip(names).collect();
    notes.extend(column_notes(&reading, &kept));

    let mut arrays = Vec::new();
    let mut columns = Vec::new();
    for (at, name) in &kept {
        let builder = &mut reading.columns.builders[*at];
        arrays.push((name.clone(), builder.kind(), builder.take_chunks()));
        let in_cells = reading.columns.evidence[*at].numbers.units.first().copied();
        let unit = match reading.choices[*at].format {
            Format::Number { has_currencies: false, .. } => in_cells.or_else(|| layout.unit(*at)),
            Format::Duration => Some("h"),
            _ => None,
        };
        columns
            .push(ColumnReading { unit: unit.map(Into::into), unreadable: builder.strays.count });
        let stray = |(line, text)| CellText { line, place: orders.place(line, *at), text };
        found.columns.push(ColumnOrigin {
            place: Some(*at),
            chosen: options.types.get(at).copied(),
            proven: reading.choices[*at].format.proven_by(&reading.columns.evidence[*at]),
            alternative: reading.choices[*at].alternative,
            strays: builder.first_strays.drain(..).map(stray).collect(),
        });
    }
    let (schema, batches) = batches(&arrays);
    let mut table = ReadTable { batches, schema, columns, notes, reading: found };
    if table.batches.is_empty() {
        table.notes.push("The file has a header and no rows.".into());
    }
    Ok(table)
}

/// A name, the type of the values, and an array for each batch.
pub type NamedColumn = (String, DataType, Vec<ArrayRef>);

pub fn batches(columns: &[NamedColumn]) -> (SchemaRef, Vec<RecordBatch>) {
    let fields = columns.iter().map(|(name, kind, chunks)| {
        Field::new(name, chunks.first().map_or(kind, |chunk| chunk.data_type()).clone(), true)
    });
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
    let batch = |at: usize| {
        let arrays = columns.iter().map(|(.., chunks)| chunks[at].clone()).collect();
        RecordBatch::try_new(schema.clone(), arrays).expect("each column has a cell for each row")
    };
    let batches = (0..columns.first().map_or(0, |(.., chunks)| chunks.len())).map(batch).collect();
    (schema, batches)
}

fn column_notes(reading: &Reading, kept: &[(usize, String)]) -> Vec<String> {
    let mut notes = Vec::new();
    for (at, name) in kept {
        let name = quote(name);
        notes.extend(reading.choices[*at].remarks.iter().map(|remark| format!("{name} {remark}")));
        let strays = &reading.columns.builders[*at].strays;
        let cells = counted(strays.count, "unreadable cell");
        notes.extend(strays.note(&format!("{name} has {cells}, left blank")));
        notes.extend(total_difference(reading, *at, &name));
    }
    if notes.len() > MAX_COLUMN_NOTES {
        let more = notes.drain(MAX_COLUMN_NOTES..).count() as u64;
        notes.push(format!("Not shown: {} on later columns.", counted(more, "note")));
    }
    notes.extend(markers_note(reading, kept));
    notes
}

fn markers_note(reading: &Reading, kept: &[(usize, String)]) -> Option<String> {
    let mut marked = Examples::default();
    for (at, name) in kept {
        let builder = &reading.columns.builders[*at];
        if builder.marked > 0 {
            let markers: Vec<_> = builder.markers.iter().map(|marker| quote(marker)).collect();
            let cells = counted(builder.marked, "cell");
            marked.add(|| format!("{} in {} ({cells})", markers.join(" or "), quote(name)));
        }
    }
    marked.note("Read as blanks")
}

fn total_difference(reading: &Reading, at: usize, name: &str) -> Option<String> {
    let row = reading.report.grand_total.as_ref()?;
    let (
        Format::Number { decimal_comma, negative_side: None, has_currencies: false, .. },
        Cell::Number(number),
    ) = (reading.choices[at].format, Cell::of(row.cell(at)))
    else {
        return None;
    };
    let stated = number.reading(decimal_comma && !row.is_number(at))?.value;
    let sum = reading.columns.evidence[at].numbers.sums[usize::from(decimal_comma)];
    // Rounding hides the dust of adding floats.
    let rounded = |value: f64| (value * 1e4).round() / 1e4;
    let difference = rounded(stated - sum);
    (difference.abs() > sum.abs() * 1e-11).then(|| {
        format!(
            "The total of {name} on line {} is {stated}, but the rows add up to {}: \
             a difference of {difference}.",
            row.line,
            rounded(sum)
        )
    })
}
