//! The balances and turnovers that a bank statement or a ledger lists among its transactions.

use std::collections::HashSet;

use super::sheet::Sheet;
use super::words::{self, Balance};

/// An opening balance with no closing one is left alone: it is an entry that the others add to.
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
    let open = Vec::from_iter(sheet.open());
    let mut is_found = Vec::from_iter(open.iter().map(|at| balance(*at).is_some()));
    let closings =
        Vec::from_iter((0..open.len()).filter(|nth| balance(open[*nth]) == Some(Balance::Closing)));
    // The last one closes the table. Elsewhere the words may be a payment's description.
    if closings.last().is_none_or(|last| last + 4 < open.len() && *last > 1) {
        return Vec::new();
    }
    let is_turnover = |nth: &usize| sheet.rows[open[*nth]].cells().any(words::names_a_turnover);
    for closing in closings {
        let above = (0..closing).rev().take(3).take_while(is_turnover);
        let below = (closing + 1..open.len()).take(3).take_while(is_turnover);
        above.chain(below).for_each(|nth| is_found[nth] = true);
    }
    let (found, others): (Vec<_>, Vec<_>) = open.iter().zip(is_found).partition(|it| it.1);
    // Where every day has its balances, they are what the table is about.
    let days = HashSet::<&str>::from_iter(found.iter().map(|it| sheet.rows[*it.0].cell(date)));
    let has_transactions = others.iter().any(|it| !days.contains(sheet.rows[*it.0].cell(date)));
    found.into_iter().map(|it| *it.0).filter(|_| has_transactions).collect()
}
