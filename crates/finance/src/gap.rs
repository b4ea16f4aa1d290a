//! Where a gap to the plan lies: the column in which fewest values hold most of it.

use asktab_protocol::{ResultSet, Row, Value};

use crate::Finance;

const MOST_DRIVERS: usize = 3;
/// Of the gap, that a driver must hold.
const LEAST_SHARE: f64 = 0.15;

#[derive(Debug, Clone, PartialEq)]
pub struct Gap {
    /// Each value of the column with its part of the gap, the largest first.
    pub parts: ResultSet,
    /// The values that hold much of it.
    pub drivers: Vec<(Value, f64)>,
    pub finding: String,
}

fn part(row: &Row) -> f64 {
    row[1].as_f64().unwrap_or_default()
}

fn whole(result: &ResultSet) -> f64 {
    result.head.iter().map(part).sum()
}

/// How far the largest part stands above an even share of all the movement.
fn concentration(result: &ResultSet) -> f64 {
    let (sign, parts) = (whole(result).signum(), || result.head.iter().map(part));
    parts().map(|it| sign * it).fold(0.0, f64::max)
        / parts().map(f64::abs).sum::<f64>().max(f64::MIN_POSITIVE)
        - 1.0 / result.head.len() as f64
}

impl Finance<'_> {
    /// From the results of a variance's breakdowns.
    pub fn gap<'r>(&self, results: impl Iterator<Item = &'r ResultSet>) -> Option<Gap> {
        let results =
            results.filter(|it| it.is_complete() && it.row_count > 1 && it.columns.len() > 1);
        let mut parts =
            results.max_by(|a, b| concentration(a).total_cmp(&concentration(b)))?.clone();
        let whole = whole(&parts);
        parts
            .head
            .sort_by(|a, b| (whole.signum() * part(b)).total_cmp(&(whole.signum() * part(a))));
        let strong = parts
            .head
            .iter()
            .take(MOST_DRIVERS)
            .filter(|it| whole != 0.0 && part(it) / whole >= LEAST_SHARE);
        let drivers = Vec::from_iter(strong.map(|it| (it[0].clone(), part(it))));
        let signed =
            |it: f64| format!("{}{}", if it < 0.0 { "-" } else { "+" }, self.number(it.abs()));
        let named = drivers
            .iter()
            .map(|(value, part)| format!("{} ({})", self.label(value), signed(*part)));
        let finding = match drivers.is_empty() {
            true => self.tell("No one part holds much of the gap.", &[]),
            false => self.tell(
                "By {0}, the largest parts of the gap of {1} are: {2}.",
                &[&parts.columns[0].name, &signed(whole), &Vec::from_iter(named).join(", ")],
            ),
        };
        Some(Gap { parts, drivers, finding })
    }
}
