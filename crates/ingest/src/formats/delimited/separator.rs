//! Chooses the separator: the one that gives the most rows the same number of cells.

use std::collections::BTreeMap;

use super::split::{NO_SEPARATOR, Splitter};
use crate::cell::Cell;
use crate::row::Row;

/// A tie goes to the later one, which is less likely to be part of a cell.
const CANDIDATES: [u8; 4] = *b",|;\t";
const SAMPLE_ROWS: usize = 500;

/// The separator that a first line such as `sep=;` names.
pub fn declared(head: &str) -> Option<u8> {
    let line = head.split(['\n', '\r']).next()?.trim_matches(['"', ' ']);
    let (key, value) = line.split_once('=')?;
    let separator = *value.as_bytes().first()?;
    let is_usable = separator.is_ascii_punctuation() || separator == b'\t';
    let is_alone = value.bytes().all(|byte| byte == separator);
    (key.eq_ignore_ascii_case("sep") && is_usable && is_alone).then_some(separator)
}

pub fn detect(head: &str, complete: bool) -> u8 {
    let (lines, _) = sample(head, complete, NO_SEPARATOR);
    let candidates = CANDIDATES.into_iter().filter(|&it| it != b'\t' || !tabs_are_padding(head));
    let scored = candidates.filter_map(|separator| {
        let (rows, torn_rows) = sample(head, complete, separator);
        if rows.is_empty() {
            // The file has nothing but this separator.
            return Some((isize::MAX, separator));
        }
        let is_one_column =
            is_one_column(&rows) || (separator == b',' && commas_are_text(&lines, &rows));
        (!is_one_column).then(|| (agreeing_rows(&rows) as isize - torn_rows, separator))
    });
    scored.max_by_key(|&(score, _)| score).map_or(NO_SEPARATOR, |(_, separator)| separator)
}

/// Exports put a tab beside an id or a date, so that a spreadsheet leaves it as text. Such a tab
/// stands at the edge of a cell, next to the true separator.
fn tabs_are_padding(head: &str) -> bool {
    let is_separator = |next: Option<char>| next.is_some_and(|it| ",;|".contains(it));
    let mut is_beside_separator = false;
    for line in head.lines().take(SAMPLE_ROWS) {
        for (at, _) in line.match_indices('\t') {
            let before = line[..at].trim_end_matches([' ', '"']).chars().next_back();
            let after = line[at + 1..].trim_start_matches([' ', '"']).chars().next();
            if is_separator(before) || is_separator(after) {
                is_beside_separator = true;
            } else if before.is_some() && after.is_some() {
                return false;
            }
        }
    }
    is_beside_separator
}

/// Where lines are quoted whole: the separator within them, and the number of cells that it gives.
/// A spreadsheet quotes every line so, or those that have quotation marks of their own.
pub fn wrapped(head: &str, complete: bool, separator: u8) -> Option<(u8, usize)> {
    head.contains('"').then_some(())?;
    let candidates = CANDIDATES.into_iter().filter(|&it| [it, NO_SEPARATOR].contains(&separator));
    candidates.rev().find_map(|separator| {
        let (rows, _) = sample(head, complete, separator);
        let mut splitter = Splitter::new(separator);
        let inner = Vec::from_iter(rows.iter().map(|row| splitter.unwrapped(row)));
        let first = inner.first()?.as_ref().unwrap_or(&rows[0]);
        let fits = |row: &Row| row.len() == first.len();
        let wrapped = rows.iter().zip(&inner).filter(|it| it.1.as_ref().is_some_and(fits));
        let (count, plain) = (wrapped.clone().count(), rows.iter().filter(|it| fits(it)).count());
        let is_wrapped = count > plain || wrapped.clone().any(|it| it.0.cell(0).contains('"'));
        let is_table = rows.len() > 1 && 10 * (count + plain) >= 9 * rows.len();
        (is_wrapped && is_table && !has_prose_spacing(first)).then_some((separator, first.len()))
    })
}

/// The first filled rows, and how many have an odd number of quotation marks, as when a wrong
/// separator tears a quoted cell apart.
fn sample(mut text: &str, complete: bool, separator: u8) -> (Vec<Row>, isize) {
    let mut torn_rows = 0;
    let mut splitter = Splitter::new(separator);
    let mut rows = Vec::new();
    let mut row = Row::default();
    while rows.len() < SAMPLE_ROWS && !text.is_empty() {
        // A first row that outruns the sample is all there is to judge by.
        let Some(taken) = splitter.split(text, complete || rows.is_empty(), 0, &mut row) else {
            break;
        };
        torn_rows += isize::from(text[..taken.bytes].matches('"').count() % 2 == 1);
        text = &text[taken.bytes..];
        if !row.is_empty() {
            rows.push(row.clone());
        }
    }
    (rows, torn_rows)
}

/// The most rows of one width with no unsplit row between them. Commas in titles and in numbers
/// thus do not add up across a header that has none.
fn agreeing_rows(rows: &[Row]) -> usize {
    let most_alike = |stretch: &[Row]| {
        let mut counts = BTreeMap::new();
        for row in stretch {
            *counts.entry(row.len()).or_insert(0) += 1;
        }
        counts.into_values().max()
    };
    rows.split(|row| row.len() == 1).filter_map(most_alike).max().unwrap_or(0)
}

/// Whether the candidate turns up only here and there, as it would inside cells.
fn is_one_column(rows: &[Row]) -> bool {
    let Some(first) = rows.iter().position(|row| row.len() > 1) else { return true };
    let split = rows.iter().filter(|row| row.len() > 1).count();
    let block = rows[first..].iter().take_while(|row| row.len() == rows[first].len()).count();
    let is_table_between_titles = block == split && block > 1 && !has_prose_spacing(&rows[first]);
    first > 0 && split * 2 <= rows.len() && !is_table_between_titles
}

fn has_prose_spacing(row: &Row) -> bool {
    let unspaced_bytes = row.cells().map(str::len).sum::<usize>() + row.len() - 1;
    row.len() == 2 && row.bytes() == unspaced_bytes + 1
}

/// One header above nothing but cells like `1,5`, or nothing but cells like `Lee, Kim`.
fn commas_are_text(lines: &[Row], rows: &[Row]) -> bool {
    let is_value = |cell: &str| matches!(Cell::of(cell), Cell::Number(_) | Cell::Date(_));
    let is_prose = |row: &Row| has_prose_spacing(row) && !row.cells().any(is_value);
    let mut with_commas = lines.iter().map(|line| line.cell(0)).filter(|cell| cell.contains(','));
    rows[0].len() == 1
        && (with_commas.all(is_value) || rows.iter().filter(|row| row.len() > 1).all(is_prose))
}
