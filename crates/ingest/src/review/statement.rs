//! The profit lines of a statement with sections: each adds and subtracts the sections above it.
//!
//! A statement with no subtotals keeps them, since each of its lines is a measure of its own.

use super::sheet::{Sheet, is_same};
use super::words;
use crate::body::total_label;

/// Every choice of signs is tried for this many terms at most.
const MOST_TERMS: usize = 8;
/// More lines than this in a row are a section, with one sign.
const MOST_LOOSE_LINES: usize = 4;
const MOST_ROWS: usize = 2_000;

/// A figure for each column.
type Term = Vec<f64>;

/// Parents, where they have been left out, head sections as subtotals close them.
pub fn find(sheet: &Sheet, has_parents: bool) -> Vec<usize> {
    let mut found = Vec::new();
    if !sheet.dates.is_empty() || sheet.rows.len() > MOST_ROWS {
        return found;
    }
    let (mut sections, mut lines, mut has_subtotal) = (Vec::<Term>::new(), Vec::new(), has_parents);
    for at in 0..sheet.rows.len() {
        let own = Term::from_iter(sheet.figures.iter().map(|column| column[at]));
        let is_total = total_label(sheet.rows[at]).is_some();
        // Under any name, a line that follows a section and nets the last two in several columns.
        let nets = matches!(&sections[..], [.., _, _] if lines.is_empty()
            && own.iter().filter(|it| **it != 0.0).count() > 1
            && is_made_of(&own, &sections[sections.len() - 2..]));
        let is_result = has_subtotal && (nets || sheet.words(at).any(words::names_a_result));
        if has_parents && !is_total && !sheet.is_open[at] {
            sections.extend(sum(&std::mem::take(&mut lines)));
            continue;
        } else if !sheet.has_figures(at) {
            // A heading ends a section, and a line of zeros does not.
            if !sheet.rows[at].has_more_filled_than(1) {
                sections.extend(sum(&std::mem::take(&mut lines)));
            }
            continue;
        } else if !is_total && !is_result {
            lines.extend(sheet.is_open[at].then_some(own));
            continue;
        }
        let is_section = is_total || lines.len() > MOST_LOOSE_LINES;
        let loose = if is_section { Vec::from_iter(sum(&lines)) } else { lines.clone() };
        let terms = [&sections[..], &loose].concat();
        // A result takes in every line since the last section.
        let mut counts = loose.len().max(1)..=terms.len().min(MOST_TERMS);
        match counts.find(|count| is_made_of(&own, &terms[terms.len() - count..])) {
            Some(count) => {
                sections = [&terms[..terms.len() - count], &[own]].concat();
                lines.clear();
                has_subtotal = true;
                found.extend(
                    (is_result && sheet.is_open[at] && (!is_total || count > 1)).then_some(at),
                );
            }
            None if is_total => (sections, lines) = (terms, Vec::new()),
            None => lines.push(own),
        }
    }
    found
}

fn sum(terms: &[Term]) -> Option<Term> {
    let columns = 0..terms.first()?.len();
    Some(columns.map(|column| terms.iter().map(|term| term[column]).sum()).collect())
}

/// Whether one choice of signs gives most of the figures. The others may be ratios or codes.
fn is_made_of(result: &[f64], terms: &[Term]) -> bool {
    let stated = || (0..result.len()).filter(|column| result[*column] != 0.0);
    (0..1u32 << terms.len()).step_by(2).any(|minuses| {
        let agrees = |column: &usize| {
            let signed = |(nth, term): (usize, &Term)| {
                if minuses >> nth & 1 == 1 { -term[*column] } else { term[*column] }
            };
            is_same(result[*column], terms.iter().enumerate().map(signed).sum())
        };
        2 * stated().filter(agrees).count() >= stated().count()
    })
}
