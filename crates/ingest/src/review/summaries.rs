//! What an export says of its own rows: a block under them, and the totals of each period among them.

use std::collections::HashSet;

use super::sheet::{CONVINCING_DIGITS, Labels, Sheet};
use super::words;
use crate::body::total_label_of;
use crate::cell::Cell;

const MOST_FOOTER_ROWS: usize = 15;

fn is_worded(sheet: &Sheet, at: usize) -> bool {
    let is_word = |it: &str| total_label_of(it).is_some() || words::names_a_turnover(it);
    sheet.rows[at].cells().any(is_word)
}

/// The rows after the last record.
pub fn footer(sheet: &Sheet) -> Vec<usize> {
    let count = sheet.rows.len();
    let last = || (0..count).rev().take(MOST_FOOTER_ROWS);
    let date = |at: usize| sheet.dates.first().map_or("", |place| sheet.rows[at].cell(*place));
    let is_dated = |at: &usize| !date(*at).is_empty() && !Cell::of(date(*at)).is_text();
    // After a total that adds up, further totals need not: they are of some of the rows, or percentages.
    let worded = Vec::from_iter(last().take_while(|at| is_worded(sheet, *at) && !is_dated(at)));
    let total = worded.iter().rposition(|at| !sheet.is_open[*at]);
    let mut found = worded[..total.unwrap_or(0)].to_vec();

    let undated = Vec::from_iter(last().take_while(|at| !is_dated(at)));
    let records = Vec::from_iter(sheet.open().filter(|at| !undated.contains(at)));
    let are_dated = records.len() > 2
        && 10 * records.iter().filter(|it| is_dated(it)).count() >= 9 * records.len();
    let is_summary = |at: &&usize| is_worded(sheet, **at) && sheet.has_figures(**at);
    // A payment that is not booked yet has no date either, but it has no word in its place.
    if are_dated
        && undated.iter().any(|at| sheet.rows[*at].gap > 0)
        && undated.iter().any(|it| is_summary(&it))
    {
        let block = undated.iter().rev().skip_while(|at| sheet.rows[**at].gap == 0);
        found.extend(
            block.filter(|at| is_summary(at) || !date(**at).is_empty() || !sheet.has_figures(**at)),
        );
    }
    found.retain(|at| sheet.is_open[*at]);
    found
}

/// Rows such as "Turnover for March", which may have a date, and add up the rows since the last such row or since the start.
pub fn periodic(sheet: &Sheet) -> Vec<usize> {
    let (mut found, mut parts, mut start, mut period) = (Vec::new(), Vec::new(), 0, 0..0);
    let is_turnover = |at: usize| sheet.words(at).any(words::names_a_turnover);
    let names = (0..sheet.rows.len())
        .filter(|at| is_turnover(*at))
        .map(|at| sheet.words(at).find(|it| words::names_a_turnover(it)));
    let names = Vec::from_iter(names);
    // A ledger may write its months and days apart. A statement's sections each have a name of their own.
    let is_ledger = !sheet.dates.is_empty()
        || 2 * HashSet::<&Option<&str>>::from_iter(&names).len() <= names.len();
    if !is_ledger || names.len() > 200 {
        return found;
    }
    for at in sheet.open() {
        period = if start < parts.len() { start..parts.len() } else { period };
        let adds_up = |parts: &[usize]| {
            let agreement = sheet.agreement(at, parts);
            // A running balance beside the sums is none itself.
            2 * agreement.agreeing >= agreement.stated.max(1)
                && (parts.len() > 1 || !found.is_empty())
        };
        if is_turnover(at) && (adds_up(&parts[period.clone()]) || adds_up(&parts)) {
            found.push(at);
            start = parts.len();
        } else {
            parts.push(at);
        }
    }
    found
}

/// A first or last row that adds up all the others, and has a total's word or lacks the name that they all have.
pub fn grand_total(sheet: &Sheet) -> Option<usize> {
    let rows = Vec::from_iter(sheet.open());
    let ends = [rows.split_first()?, rows.split_last()?];
    let is_total = |&(&at, parts): &(&usize, &[usize])| {
        let is_blank = |column: &Labels, at: usize| column.values[column.codes[at]].is_empty();
        let lacks_name = |column: &Labels| {
            let names = HashSet::<usize>::from_iter(parts.iter().map(|at| column.codes[*at]));
            is_blank(column, at) && !parts.iter().any(|at| is_blank(column, *at)) && names.len() > 2
        };
        let (agreement, is_named) =
            (sheet.agreement(at, parts), sheet.words(at).any(words::starts_as_total));
        // A payment that settles all the invoices agrees in one column.
        let is_unnamed = agreement.agreeing > 1 && sheet.labels.iter().any(lacks_name);
        parts.len() > 2 && agreement.digits >= CONVINCING_DIGITS && (is_named || is_unnamed)
    };
    ends.into_iter().find(is_total).map(|it| *it.0)
}
