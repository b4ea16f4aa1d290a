//! Drives rows through the layout, the body and the columns.

mod assemble;
pub mod date_time;
mod labels;

use asktab_protocol::{HeaderChoice, ReadOptions};

pub use self::assemble::{NamedColumn, batches};
use crate::body::{Body, Report};
use crate::column::{Choice, Columns, Format};
use crate::layout::{Layout, MAX_TITLE_ROWS};
use crate::limits::MIB;
use crate::row::{Row, Rows};
use crate::survey::Trail;
use crate::{ReadError, ReadTable};

const SAMPLE_ROWS: usize = 2_000;
const SAMPLE_CELLS: usize = 200_000;
const SAMPLE_BYTES: usize = 32 * MIB;
/// The first, one for a first row wrongly taken as a total, and one in the right formats.
const MAX_READINGS: usize = 3;

/// What a reading assumes.
#[derive(Default, PartialEq)]
struct Plan {
    formats: Vec<Format>,
    keeps_leading_total: bool,
}

struct Reading {
    columns: Columns,
    report: Report,
    choices: Vec<Choice>,
}

/// `is_too_large` is asked of the bytes stored so far, after each batch. `kept` gets the table's rows.
/// With a `trail`, the table keeps only its last batch, and gains no column and no label.
/// Also gives the line where another table starts under it.
pub fn read(
    rows: &mut dyn Rows,
    options: &ReadOptions,
    kept: Option<&mut Vec<Row>>,
    trail: Option<&mut Trail>,
    is_too_large: &dyn Fn(u64) -> bool,
) -> Result<(ReadTable, Option<u64>), ReadError> {
    let sample = take_sample(rows)?;
    let layout = match (rows.names(), options.header) {
        (Some(names), _) => Layout::named(names, &sample),
        (None, Some(header)) if !sample.is_empty() => {
            Layout::chosen(&sample, header).ok_or_else(|| {
                ReadError::BadChoice("A header line that is empty or far down".into())
            })?
        }
        (None, _) => Layout::find(&sample).ok_or(ReadError::Empty)?,
    };
    let decimal_comma = rows.reading().separator == Some(';');
    let (copies_rows, is_survey) = (kept.is_some(), trail.is_some());
    let start_reading = |plan: &Plan| {
        let mut columns = Columns::new(layout.width, &plan.formats);
        columns.copies = copies_rows.then(Vec::new);
        columns.trail = is_survey.then(Trail::default);
        let mut body = Body::new(&layout, columns, plan.keeps_leading_total);
        sample[layout.rows_above..].iter().for_each(|row| body.push(row));
        body
    };
    let finish_reading = |body: Body| {
        let (mut columns, report) = body.finish();
        columns.close_batch();
        Reading { choices: columns.choose(&layout, decimal_comma, &options.types), columns, report }
    };

    let mut plan = Plan::default();
    plan.formats = finish_reading(start_reading(&plan)).formats();
    let mut row = Row::default();
    for _ in 0..MAX_READINGS {
        let mut body = start_reading(&plan);
        let mut checked = 0;
        while rows.next_filled_into(&mut row)? {
            body.push(&row);
            let stored = body.columns().stored_bytes();
            if std::mem::replace(&mut checked, stored) != stored && is_too_large(stored) {
                return Err(ReadError::TableTooLarge);
            }
        }
        let mut reading = finish_reading(body);
        let keeps_leading_total = plan.keeps_leading_total || reading.report.lost_first_row;
        let confirmed = Plan { formats: reading.formats(), keeps_leading_total };
        if confirmed == plan {
            let first = layout.header_rows.first();
            let header = first.map_or(HeaderChoice::None, |row| HeaderChoice::Line(row.line));
            let mut found = rows.reading();
            found.header = rows.names().is_none().then_some(header);
            if let Some(kept) = kept {
                *kept = reading.columns.copies.take().unwrap_or_default();
            }
            let above = &sample[..layout.rows_above - layout.header_rows.len()];
            found.titles = above
                .iter()
                .rev()
                .map(|row| Vec::from_iter(row.filled().map(|it| it.1)).join(" "))
                .collect();
            if let Some((wanted, left)) = trail.zip(reading.columns.trail.take()) {
                *wanted = Trail { formats: plan.formats, ..left };
                return Ok((
                    assemble::table(&layout, options, reading, found, rows.notes())?,
                    None,
                ));
            }
            let (below, has_subtotals, is_paged) = (
                reading.report.next_table,
                reading.report.has_subtotals(),
                reading.report.repeats_header(),
            );
            let sections = &std::mem::take(&mut reading.report.sections);
            let mut table = assemble::table(&layout, options, reading, found, rows.notes())?;
            date_time::join(&mut table);
            if !options.keeps_blanks {
                let first_title =
                    above.last().filter(|it| is_paged && it.extent() == 1).map(|it| it.cell(0));
                labels::fill(&mut table, &labels::Signs { has_subtotals, first_title, sections });
            }
            return Ok((table, below));
        }
        plan = confirmed;
        rows.rewind()?;
        for _ in &sample {
            rows.next_filled_into(&mut row)?;
        }
    }
    Err(ReadError::Changed)
}

impl Reading {
    fn formats(&self) -> Vec<Format> {
        self.choices.iter().map(|choice| choice.format).collect()
    }
}

/// The first filled rows.
fn take_sample(rows: &mut dyn Rows) -> Result<Vec<Row>, ReadError> {
    let (mut sample, mut row) = (Vec::new(), Row::default());
    let (mut cells, mut bytes) = (0, 0);
    while sample.len() < SAMPLE_ROWS
        && (cells < SAMPLE_CELLS || sample.len() < MAX_TITLE_ROWS)
        && bytes < SAMPLE_BYTES
        && rows.next_filled_into(&mut row)?
    {
        cells += row.len();
        bytes += row.bytes();
        sample.push(row.clone());
    }
    Ok(sample)
}
