//! Drives rows through the layout, the body and the columns.

mod added;
mod assemble;
pub mod date_time;
mod feed;
mod labels;

use std::collections::BTreeMap;

use asktab_protocol::{HeaderChoice, ReadOptions, TypeChoice};

pub use self::assemble::{NamedColumn, batches};
use crate::body::{Body, Report};
use crate::column::{Choice, Columns, Format, Source};
use crate::layout::{Layout, MAX_TITLE_ROWS};
use crate::limits::{MIB, MOST_LABELLED_ROWS, MOST_REVIEWED_BYTES};
use crate::review::Findings;
use crate::row::{Row, Rows};
use crate::survey::Trail;
use crate::{ReadError, ReadTable};

const SAMPLE_ROWS: usize = 2_000;
const SAMPLE_CELLS: usize = 200_000;
const REVIEWED_CELLS: usize = 400_000;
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
    file_bytes: u64,
    options: &ReadOptions,
    kept: Option<&mut Vec<Row>>,
    trail: Option<&mut Trail>,
    is_too_large: &dyn Fn(u64) -> bool,
) -> Result<(ReadTable, Option<u64>), ReadError> {
    let mut held = Held::default();
    held.extend(rows, SAMPLE_ROWS, SAMPLE_CELLS)?;
    let layout = match (rows.names(), options.header) {
        (Some(names), _) => Layout::named(names, &held.rows),
        (None, Some(header)) if !held.rows.is_empty() => Layout::chosen(&held.rows, header)
            .ok_or_else(|| {
                ReadError::BadChoice("A header line that is empty or far down".into())
            })?,
        (None, _) => Layout::find(&held.rows).ok_or(ReadError::Empty)?,
    };
    let sampled = held.rows.len();
    if file_bytes <= MOST_REVIEWED_BYTES {
        held.extend(rows, MOST_LABELLED_ROWS, REVIEWED_CELLS)?;
    }
    let Held { rows: sample, is_whole, .. } = held;

    let is_survey = trail.is_some();
    let above = &sample[..layout.rows_above - layout.header_rows.len()];
    let source = Source {
        suggests_decimal_comma: rows.reading().separator == Some(';'),
        is_json: rows.reading().format == "JSON",
        may_add_columns: !is_survey,
        titles: above
            .iter()
            .map(|row| Vec::from_iter(row.filled().map(|it| it.1)).join(" "))
            .collect(),
    };
    let start_reading = |plan: &Plan, findings: &Findings, count: usize, copies_rows: bool| {
        let mut columns = Columns::new(layout.width, &plan.formats);
        columns.copies = copies_rows.then(Vec::new);
        columns.trail = is_survey.then(Trail::default);
        let mut body = Body::new(&layout, columns, plan.keeps_leading_total);
        let rows = sample[layout.rows_above..count].iter().filter_map(|row| findings.apply(row));
        rows.for_each(|row| body.push(row));
        body
    };
    let finish_reading = |body: Body, types: &BTreeMap<usize, TypeChoice>| {
        let (mut columns, report) = body.finish();
        columns.close_batch();
        Reading { choices: columns.choose(&layout, &source, types), columns, report }
    };

    let (mut plan, mut findings) = (Plan::default(), Findings::default());
    let mut types = options.types.clone();
    let count = if is_whole { sample.len() } else { sampled };
    let mut first = finish_reading(start_reading(&plan, &findings, count, is_whole), &types);
    if let Some(copies) = &first.columns.copies {
        // A survey's pieces and reordered rows are read from the file's own cells.
        let may_join = !is_survey && first.report.orders.is_empty();
        findings =
            Findings::of(copies, &first.report.total_rows, &layout, &first.formats(), may_join);
    }
    if let Some(codes) = findings.hierarchy.as_ref().and_then(|it| it.codes) {
        types.entry(codes).or_insert(TypeChoice::Text);
    }
    if !findings.is_empty() {
        first = finish_reading(start_reading(&plan, &findings, count, false), &types);
    }
    plan.formats = first.formats();
    drop(first);
    let copies_rows = kept.is_some() || findings.hierarchy.is_some();
    let mut row = Row::default();
    for _ in 0..MAX_READINGS {
        let mut body = start_reading(&plan, &findings, sample.len(), copies_rows);
        feed::feed(rows, &mut body, file_bytes, is_too_large)?;
        let mut reading = finish_reading(body, &types);
        let keeps_leading_total = plan.keeps_leading_total || reading.report.lost_first_row;
        let confirmed = Plan { formats: reading.formats(), keeps_leading_total };
        if confirmed == plan {
            let first = layout.header_rows.first();
            let header = first.map_or(HeaderChoice::None, |row| HeaderChoice::Line(row.line));
            let mut found = rows.reading();
            found.header = rows.names().is_none().then_some(header);
            let mut own_copies = Vec::new();
            let copies = kept.unwrap_or(&mut own_copies);
            *copies = reading.columns.copies.take().unwrap_or_default();
            let notes = [rows.notes(), findings.notes].concat();
            found.stated = findings.stated;
            found.titles = source.titles.iter().rev().cloned().collect();
            if let Some((wanted, left)) = trail.zip(reading.columns.trail.take()) {
                *wanted =
                    Trail { formats: plan.formats, orders: reading.report.orders.clone(), ..left };
                return Ok((assemble::table(&layout, options, reading, found, notes)?, None));
            }
            let currencies =
                reading.columns.builders.iter_mut().map(|it| std::mem::take(&mut it.currencies));
            let currencies = Vec::from_iter(currencies.filter(|it| !it.is_empty()));
            let (below, has_subtotals, is_paged) = (
                reading.report.next_table,
                reading.report.has_subtotals(),
                reading.report.repeats_header(),
            );
            let sections = &std::mem::take(&mut reading.report.sections);
            let mut table = assemble::table(&layout, options, reading, found, notes)?;
            date_time::join(&mut table);
            currencies.iter().for_each(|cells| added::currencies(&mut table, cells));
            if let Some(hierarchy) = &findings.hierarchy {
                added::groups(&mut table, hierarchy, copies);
            }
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
#[derive(Default)]
struct Held {
    rows: Vec<Row>,
    cells: usize,
    bytes: usize,
    /// Whether there are no others.
    is_whole: bool,
}

impl Held {
    fn extend(
        &mut self,
        source: &mut dyn Rows,
        rows: usize,
        cells: usize,
    ) -> Result<(), ReadError> {
        let mut row = Row::default();
        while !self.is_whole
            && self.rows.len() < rows
            && (self.cells < cells || self.rows.len() < MAX_TITLE_ROWS)
            && self.bytes < SAMPLE_BYTES
        {
            self.is_whole = !source.next_filled_into(&mut row)?;
            if !self.is_whole {
                self.cells += row.len();
                self.bytes += row.bytes();
                self.rows.push(row.clone());
            }
        }
        Ok(())
    }
}
