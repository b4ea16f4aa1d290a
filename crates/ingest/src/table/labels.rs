//! Gives each row the label of its group, where a sheet writes that only once.

use std::collections::HashSet;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, StringArray, make_array};
use arrow_cast::cast;
use arrow_schema::DataType;
use asktab_protocol::table_name;

use super::{NamedColumn, batches};
use crate::limits::MOST_LABELLED_ROWS;
use crate::notes::{counted, quote};
use crate::{ReadTable, value_type};

/// An order's number is among the first columns.
const KEY_COLUMNS: usize = 2;
/// Fewer columns might be blank on the later lines by chance.
const FEWEST_OF_AN_ORDER: usize = 3;

/// What else shows that a sheet was laid out for reading.
pub struct Signs<'a> {
    pub has_subtotals: bool,
    /// The title above the header, where the header comes again under other titles.
    pub first_title: Option<&'a str>,
    /// The headings that were taken out of the rows, each with the number of rows above it.
    pub sections: &'a [(u64, String)],
}

struct Sheet {
    columns: Vec<NamedColumn>,
    rows: usize,
}

impl Sheet {
    fn texts(&self, at: usize) -> Option<Vec<Option<String>>> {
        let (_, kind, chunks) = self.columns.get(at)?;
        let chunks = chunks
            .iter()
            .map(|it| cast(it, &DataType::Utf8).ok())
            .collect::<Option<Vec<_>>>()
            .filter(|_| *kind == DataType::Utf8)?;
        Some(
            chunks
                .iter()
                .flat_map(|it| it.as_string::<i32>())
                .map(|it| it.map(str::to_owned))
                .collect(),
        )
    }

    fn filled(&self, at: usize) -> Vec<bool> {
        self.columns[at].2.iter().flat_map(|it| (0..it.len()).map(|row| it.is_valid(row))).collect()
    }

    fn chunked(&self, cells: &[Option<String>]) -> Vec<ArrayRef> {
        let (all, mut start) = (StringArray::from_iter(cells), 0);
        let chunk = |like: &ArrayRef| {
            start += like.len();
            make_array(all.slice(start - like.len(), like.len()).into_data())
        };
        self.columns[0].2.iter().map(chunk).collect()
    }

    fn add_groups(&mut self) -> usize {
        let name = table_name("Group", self.columns.iter().map(|it| it.0.as_str()));
        self.columns.push((name, DataType::Utf8, Vec::new()));
        self.columns.len() - 1
    }

    fn keep(&mut self, is_kept: &[bool]) {
        let mask = BooleanArray::from(is_kept.to_vec());
        for (_, _, chunks) in &mut self.columns {
            let mut start = 0;
            for chunk in chunks {
                start += chunk.len();
                *chunk = arrow_select::filter::filter(
                    chunk,
                    &mask.slice(start - chunk.len(), chunk.len()),
                )
                .expect("the lengths agree");
            }
        }
        self.rows = is_kept.iter().filter(|it| **it).count();
    }
}

fn filled_down(
    cells: impl Iterator<Item = Option<String>>,
    mut last: Option<String>,
) -> Vec<Option<String>> {
    let fill = |cell: Option<String>| {
        last = cell.or(last.take());
        last.clone()
    };
    cells.map(fill).collect()
}

fn are_different<'a>(mut labels: impl Iterator<Item = &'a String>) -> bool {
    let mut seen = HashSet::new();
    labels.all(|it| seen.insert(it)) && seen.len() > 1
}

pub fn fill(table: &mut ReadTable, signs: &Signs) {
    let rows = table.batches.iter().map(|it| it.num_rows()).sum();
    let figures = table.schema.fields().iter().filter(|it| it.data_type().is_numeric()).count();
    if !(3..=MOST_LABELLED_ROWS).contains(&rows) || figures == 0 {
        return;
    }
    let column = |(at, field): (usize, &arrow_schema::FieldRef)| {
        (
            field.name().clone(),
            value_type(field.data_type()).clone(),
            table.batches.iter().map(|it| it.column(at).clone()).collect(),
        )
    };
    let mut sheet =
        Sheet { columns: table.schema.fields().iter().enumerate().map(column).collect(), rows };
    let has_months = sheet.columns.iter().filter(|it| crate::month_in(&it.0).is_some()).count() > 1;
    let is_laid_out = has_months || signs.has_subtotals || signs.first_title.is_some();
    let grouped = from_sections(&mut sheet, signs)
        .or_else(|| is_laid_out.then(|| from_headings(&mut sheet, signs.first_title))?);
    let mut notes = Vec::from_iter(grouped.map(|at| {
        format!(
            "Rows that hold only a heading became the labels in {}.",
            quote(&sheet.columns[at].0)
        )
    }));
    notes.extend((0..sheet.columns.len()).map_while(|at| from_above(&mut sheet, at, is_laid_out)));
    notes.extend(from_first_lines(&mut sheet));
    if !notes.is_empty() {
        (table.schema, table.batches) = batches(&sheet.columns);
        table.columns.resize_with(sheet.columns.len(), Default::default);
        table.reading.columns.resize_with(sheet.columns.len(), Default::default);
        table.notes.extend(notes);
    }
}

/// Gives the place of the column of groups.
fn from_sections(sheet: &mut Sheet, signs: &Signs) -> Option<usize> {
    let mut starts = vec![None; sheet.rows];
    starts[0] = signs.first_title.map(str::to_owned);
    for (rows_above, heading) in signs.sections {
        *starts.get_mut(*rows_above as usize)? = Some(heading.clone());
    }
    starts[0].as_ref().filter(|_| are_different(starts.iter().flatten()))?;
    let (groups, at) = (sheet.chunked(&filled_down(starts.into_iter(), None)), sheet.add_groups());
    sheet.columns[at].2 = groups;
    Some(at)
}

/// Rows that hold nothing but a label head the rows under them. Gives the place of the column of groups.
fn from_headings(sheet: &mut Sheet, first_title: Option<&str>) -> Option<usize> {
    let (labels, others) =
        (sheet.texts(0)?, Vec::from_iter((1..sheet.columns.len()).map(|at| sheet.filled(at))));
    let is_data = Vec::from_iter((0..sheet.rows).map(|row| others.iter().any(|it| it[row])));
    let headings =
        || labels.iter().zip(&is_data).map(|(label, is_data)| label.as_ref().filter(|_| !is_data));
    let first = first_title.filter(|_| is_data[0]).map(str::to_owned);
    let each_has_rows = is_data.windows(2).all(|it| it[0] || it[1]) && is_data[sheet.rows - 1];
    if !each_has_rows
        || (is_data[0] && first.is_none())
        || !are_different(first.iter().chain(headings().flatten()))
    {
        return None;
    }
    let groups = sheet.chunked(&filled_down(headings().map(|it| it.cloned()), first.clone()));
    let at = match labels.iter().zip(&is_data).any(|(label, is_data)| *is_data && label.is_some()) {
        true => sheet.add_groups(),
        false => 0,
    };
    sheet.columns[at].2 = groups;
    sheet.keep(&is_data);
    Some(at)
}

/// A label stands once, at the start of its group, and a later column names each row.
fn from_above(sheet: &mut Sheet, at: usize, is_laid_out: bool) -> Option<String> {
    let labels = sheet.texts(at)?;
    let blanks = labels.iter().filter(|it| it.is_none()).count();
    let names_rows = |later: &usize| {
        !sheet.columns[*later].1.is_numeric() && sheet.filled(*later).iter().all(|it| *it)
    };
    let items = (at + 1..sheet.columns.len()).find(names_rows)?;
    // With no other sign, the same items must come again in other groups.
    let is_plain = || {
        2 * blanks >= sheet.rows
            && sheet.texts(items).is_some_and(|it| {
                3 * HashSet::<&Option<String>>::from_iter(&it).len() <= 2 * it.len()
            })
    };
    let stands_once = at > 0 || are_different(labels.iter().flatten());
    if labels[0].is_none() || blanks == 0 || !stands_once || !(is_laid_out || is_plain()) {
        return None;
    }
    sheet.columns[at].2 = sheet.chunked(&filled_down(labels.into_iter(), None));
    Some(format!(
        "The labels in {} were filled down, into {}.",
        quote(&sheet.columns[at].0),
        counted(blanks as u64, "cell")
    ))
}

/// An order's state stands on its first line alone, and holds for the lines under it that repeat its number.
fn from_first_lines(sheet: &mut Sheet) -> Option<String> {
    let keys = (0..KEY_COLUMNS).find_map(|at| sheet.texts(at))?;
    let goes_on = Vec::from_iter(
        (0..sheet.rows).map(|row| row > 0 && keys[row].is_some() && keys[row] == keys[row - 1]),
    );
    let is_on_first = |at: &usize| {
        sheet.filled(*at).iter().zip(&goes_on).all(|(filled, goes_on)| filled != goes_on)
    };
    goes_on.contains(&true).then_some(())?;
    let once = Vec::from_iter((0..sheet.columns.len()).filter(is_on_first));
    let mut names = Vec::new();
    for &at in once.iter().filter(|_| once.len() >= FEWEST_OF_AN_ORDER) {
        let Some(labels) = sheet.texts(at) else { continue };
        sheet.columns[at].2 = sheet.chunked(&filled_down(labels.into_iter(), None));
        names.push(quote(&sheet.columns[at].0));
    }
    (!names.is_empty()).then(|| {
        format!(
            "Labels on an order's first line were given to its other lines: {}.",
            names.join(", ")
        )
    })
}
