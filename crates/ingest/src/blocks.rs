//! Several tables on one sheet, one under another or side by side.

use std::ops::Range;

use arrow_array::Array;
use asktab_protocol::{ReadOptions, Reading};

use crate::row::{Row, Rows};
use crate::{ReadError, ReadTable, table, value_type};

/// Each is found by reading all those before it.
const MOST_BLOCKS: usize = 12;

#[derive(Debug, Clone, PartialEq)]
struct Area {
    first_line: u64,
    columns: Range<usize>,
}

const WHOLE: Area = Area { first_line: 0, columns: 0..usize::MAX };

struct Within<'a> {
    rows: &'a mut dyn Rows,
    area: &'a Area,
}

impl Rows for Within<'_> {
    fn next_into(&mut self, row: &mut Row) -> Result<bool, ReadError> {
        while self.rows.next_into(row)? {
            if row.line >= self.area.first_line {
                row.keep_only(&self.area.columns);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn rewind(&mut self) -> Result<(), ReadError> {
        self.rows.rewind()
    }

    fn names(&self) -> Option<&[String]> {
        self.rows.names()
    }

    fn reading(&self) -> Reading {
        self.rows.reading()
    }

    fn notes(&self) -> Vec<String> {
        self.rows.notes()
    }
}

/// Reads the block that `options` names. The arguments are those of [`table::read`].
pub fn read(
    rows: &mut dyn Rows,
    file_bytes: u64,
    options: &ReadOptions,
    mut kept: Option<&mut Vec<Row>>,
    is_too_large: &dyn Fn(u64) -> bool,
) -> Result<ReadTable, ReadError> {
    let (mut areas, mut nth, unchosen) = (vec![WHOLE], 0, ReadOptions::default());
    while let Some(area) = areas.get(nth).cloned() {
        let own = if nth == options.block { options } else { &unchosen };
        let (mut table, below) = match area == WHOLE {
            true => table::read(rows, file_bytes, own, kept.as_deref_mut(), None, is_too_large)?,
            false => table::read(
                &mut Within { rows, area: &area },
                file_bytes,
                own,
                kept.as_deref_mut(),
                None,
                is_too_large,
            )?,
        };
        match parting(&table).filter(|_| rows.names().is_none() && areas.len() < MOST_BLOCKS) {
            Some(cut) => {
                areas[nth].columns.end = cut;
                areas.insert(nth + 1, Area { columns: cut..area.columns.end, ..area });
            }
            None => {
                areas.extend(
                    below
                        .filter(|_| areas.len() < MOST_BLOCKS)
                        .map(|first_line| Area { first_line, ..area }),
                );
                nth += 1;
                if nth > options.block {
                    table.reading.has_more_blocks = nth < areas.len();
                    return Ok(table);
                }
            }
        }
        rows.rewind()?;
    }
    Err(ReadError::BadChoice("A block that the sheet does not have".into()))
}

/// An empty column with another table after it: one of another length, or whose labels are headed alike.
fn parting(table: &ReadTable) -> Option<usize> {
    let (fields, last) = (table.schema.fields(), table.batches.last()?);
    let places = Vec::from_iter(table.reading.columns.iter().map_while(|it| it.place));
    let has_last_row =
        |columns: Range<usize>| last.columns()[columns].iter().any(|it| it.is_valid(it.len() - 1));
    let starts_table = |at: &usize| {
        let name = fields[*at].name().strip_prefix(fields[0].name().as_str());
        let is_headed_alike = name.is_some_and(|rest| rest.trim().parse::<u32>().is_ok());
        places[*at] > places[at - 1] + 1
            && !value_type(fields[*at].data_type()).is_numeric()
            && [&fields[..*at], &fields[*at..]]
                .iter()
                .all(|side| side.iter().any(|it| it.data_type().is_numeric()))
            && (is_headed_alike || has_last_row(0..*at) != has_last_row(*at..places.len()))
    };
    (2..places.len().saturating_sub(1)).find(starts_table).map(|at| places[at] - 1)
}
