//! The balances and turnovers that a bank statement or a ledger lists among its transactions.

use std::collections::HashSet;

use super::sheet::{Sheet, is_same};
use super::words::{self, Balance};
use crate::cell::Cell;

/// An opening balance with no closing one and no running one is an entry that the others add to.
pub fn find(sheet: &Sheet) -> Vec<usize> {
    let Some(&date) = sheet.dates.first() else { return Vec::new() };
    let kinds = Vec::from_iter(
        sheet.labels.iter().map(|it| Vec::from_iter(it.values.iter().map(|it| words::balance(it)))),
    );
    let balance = |at: usize| {
        let worded = sheet.labels.iter().zip(&kinds).find_map(|(it, kinds)| kinds[it.codes[at]]);
        let dated = sheet.rows[at].cell(date);
        worded.or_else(|| dated.starts_with(char::is_alphabetic).then(|| words::balance(dated))?)
    };
    let count = sheet.rows.len();
    let mut is_found = Vec::from_iter((0..count).map(|at| balance(at).is_some()));
    let closings = Vec::from_iter((0..count).filter(|at| balance(*at) == Some(Balance::Closing)));
    // One of them ends the table. Elsewhere the words may be a payment's description.
    if !closings.iter().any(|at| at + 4 >= count || *at < 2) {
        // An amount that repeats the running balance beside it moved no money.
        let figures = Vec::from_iter(sheet.figures.iter().map(|it| it[0]).filter(|it| *it != 0.0));
        let is_repeated = figures.windows(2).any(|pair| pair[0] == pair[1]);
        let is_running = |it: &&Vec<f64>| sheet.open().all(|at| it[at] != 0.0);
        let own = Vec::from_iter(sheet.figures.iter().filter(|it| it[0] != 0.0));
        let has_no_amount =
            sheet.figures.len() > 1 && matches!(&own[..], [only] if is_running(only));
        return Vec::from_iter((is_found[0] && (is_repeated || has_no_amount)).then_some(0));
    }
    let is_turnover = |at: &usize| sheet.rows[*at].cells().any(words::names_a_turnover);
    for closing in closings {
        let above = (0..closing).rev().take(3).take_while(is_turnover);
        let below = (closing + 1..count).take(3).take_while(is_turnover);
        above.chain(below).for_each(|at| is_found[at] = true);
    }
    let (found, others): (Vec<_>, Vec<_>) = (0..count).partition(|at| is_found[*at]);
    // Where every day has its balances, they are what the table is about.
    let days = HashSet::<&str>::from_iter(found.iter().map(|at| sheet.rows[*at].cell(date)));
    let has_transactions = others.iter().any(|at| !days.contains(sheet.rows[*at].cell(date)));
    if has_transactions { found } else { Vec::new() }
}

/// The undated rows before and after a dated table, where their figures show them to be its balances.
pub fn by_figures(sheet: &Sheet) -> Vec<usize> {
    let is_dated = |at: &usize| {
        let mut cells = sheet.dates.iter().map(|place| sheet.rows[*at].cell(*place));
        cells.any(|it| !it.is_empty() && !Cell::of(it).is_text())
    };
    let dated = Vec::from_iter(sheet.open().filter(is_dated));
    let [1, _, .., last] = dated[..] else { return Vec::new() };
    let moved = |column: &Vec<f64>| {
        Vec::from_iter(dated.iter().map(|at| column[*at]).filter(|it| *it != 0.0))
    };
    let stands_apart = |at: usize| {
        sheet.has_figures(at)
            && sheet.figures.iter().all(|it| it[at] == 0.0 || moved(it).is_empty())
    };
    let closes = |at: &usize| {
        let leads = |column: &Vec<f64>| {
            let change = column[*at] - column[0];
            column[0] != 0.0 && change != 0.0 && is_same(moved(column).iter().sum(), change)
        };
        sheet.figures.iter().any(leads) || (stands_apart(0) && stands_apart(*at))
    };
    let closing = (last + 1..sheet.rows.len()).take(3).find(closes);
    closing.map(|it| vec![0, it]).unwrap_or_default()
}
