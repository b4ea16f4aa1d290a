//! A value of a column that stands for all the others, as `World` does among countries.

use std::collections::{HashMap, HashSet};

use super::sheet::{CONVINCING_DIGITS, Labels, Sheet};
use super::words;
use crate::column::Format;
use crate::layout::Layout;

const MOST_CANDIDATES: usize = 4;
/// In the middle of a table a total is less expected than at its edge.
const CONVINCING_DIGITS_INSIDE: f64 = 4.0;

/// A row of the value, with the other rows for the same year, product and so on.
struct Group {
    total: usize,
    parts: Vec<usize>,
}

pub fn find(sheet: &Sheet, layout: &Layout) -> Vec<usize> {
    let mut found = Vec::new();
    for labels in &sheet.labels {
        let is_named = |code: &usize| words::names_the_whole(labels.values[*code]);
        let named = (0..labels.values.len()).filter(is_named).take(MOST_CANDIDATES);
        let rows = named.chain(halves(sheet, labels)).find_map(|code| {
            let rows = Vec::from_iter((0..sheet.rows.len()).filter(|at| labels.codes[*at] == code));
            rows.iter().any(|at| sheet.is_open[*at]).then_some(())?;
            let groups = groups(sheet, labels, &rows)?;
            if is_total(sheet, labels, &groups, is_named(&code)) {
                return Some(rows);
            }
            words::names_the_world(labels.values[code], layout.name(labels.place)).then_some(())?;
            Some([rows, regions(sheet, labels, &groups)?].concat())
        });
        found.extend(rows.unwrap_or_default());
    }
    found
}

/// The values that hold half of some column's sum, as a total does.
fn halves(sheet: &Sheet, labels: &Labels) -> Vec<usize> {
    let mut codes = Vec::new();
    for column in &sheet.figures {
        let mut sums = vec![0.0; labels.values.len()];
        sheet.open().for_each(|at| sums[labels.codes[at]] += column[at]);
        let half = sums.iter().sum::<f64>() / 2.0;
        codes.extend(sums.iter().position(|sum| (sum - half).abs() < 1e-3 * half.abs()));
    }
    codes.dedup();
    codes.retain(|code| !labels.values[*code].is_empty());
    codes.truncate(MOST_CANDIDATES);
    codes
}

/// Groups by the columns that tell the value's rows apart. There are none if nothing does.
fn groups(sheet: &Sheet, labels: &Labels, totals: &[usize]) -> Option<Vec<Group>> {
    let code = labels.codes[totals[0]];
    let is_part =
        |at: &usize| labels.codes[*at] != code && (sheet.is_open[*at] || totals.len() > 1);
    let others = Vec::from_iter((0..sheet.rows.len()).filter(is_part));
    let is_key = |place: &usize| {
        let cells = |rows: &[usize]| {
            HashSet::<&str>::from_iter(rows.iter().map(|at| sheet.rows[*at].cell(*place)))
        };
        let own = cells(totals);
        own.len() > 1 && own.is_subset(&cells(&others))
    };
    // A column of numbers is a key only where the words and dates are not enough.
    let (numbers, rest): (Vec<_>, Vec<_>) = (0..sheet.formats.len())
        .partition(|at| matches!(sheet.formats[*at], Format::Number { .. }));
    let mut keys = Vec::from_iter(rest.into_iter().filter(is_key));
    let mut numbers = numbers.into_iter().filter(is_key);
    loop {
        let key = |at: usize| Vec::from_iter(keys.iter().map(|place| sheet.rows[at].cell(*place)));
        let places = HashMap::<_, _>::from_iter(totals.iter().map(|at| key(*at)).zip(0..));
        if places.len() == totals.len() {
            let mut groups =
                Vec::from_iter(totals.iter().map(|&total| Group { total, parts: Vec::new() }));
            for &at in &others {
                if let Some(&place) = places.get(&key(at)) {
                    let group: &mut Group = &mut groups[place];
                    group.parts.push(at);
                }
            }
            groups.retain(|it| sheet.has_figures(it.total));
            return (!groups.is_empty()).then_some(groups);
        }
        keys.push(numbers.next()?);
    }
}

fn is_total(sheet: &Sheet, labels: &Labels, groups: &[Group], is_named: bool) -> bool {
    let agreements = Vec::from_iter(groups.iter().map(|it| sheet.agreement(it.total, &it.parts)));
    let digits: f64 = agreements.iter().map(|it| it.digits).sum();
    if is_named {
        // Statistics withhold a part here and there.
        let agreeing = agreements.iter().filter(|it| it.agreeing > 0).count();
        return digits >= 1.0 && 5 * agreeing >= 4 * groups.len();
    }
    let Group { total, parts } = &groups[0];
    let is_at_edge = parts.iter().all(|at| at > total) || parts.iter().all(|at| at < total);
    // A payment may settle all the invoices, but it has a date or a kind as they do.
    let is_shared = |column: &Labels| {
        !column.values[column.codes[*total]].is_empty()
            && parts.iter().any(|at| column.codes[*at] == column.codes[*total])
    };
    let is_record =
        groups.len() == 1 && (sheet.has_date(*total) || sheet.labels.iter().any(is_shared));
    let others = HashSet::<usize>::from_iter(parts.iter().map(|at| labels.codes[*at]));
    digits >= if is_at_edge { CONVINCING_DIGITS } else { CONVINCING_DIGITS_INSIDE }
        && others.len() > 2
        && !is_record
        && agreements.iter().all(|it| 3 * it.agreeing >= it.stated)
        // Revenue is the sum of the costs and the profit, and no total.
        && !labels.values.iter().any(|it| words::names_a_result(it))
}

/// Beside the world, the continents and blocs among the countries. `None` unless the world is at
/// least the sum of what remains.
fn regions(sheet: &Sheet, labels: &Labels, groups: &[Group]) -> Option<Vec<usize>> {
    let is_region =
        Vec::from_iter(labels.values.iter().map(|it| words::names_several_countries(it)));
    // Where regions are most of the rows, they are the parts.
    let has_countries = 2 * is_region.iter().filter(|it| **it).count() < is_region.len() - 1;
    let is_left_out = |at: &usize| has_countries && is_region[labels.codes[*at]];
    let covers = |column: &Vec<f64>| {
        let is_covered = |Group { total, parts }: &&Group| {
            let sum: f64 = parts.iter().filter(|at| !is_left_out(at)).map(|at| column[*at]).sum();
            sum > 0.0 && sum <= 1.02 * column[*total]
        };
        5 * groups.iter().filter(is_covered).count() >= 4 * groups.len()
    };
    sheet.figures.iter().any(covers).then(|| sheet.open().filter(is_left_out).collect())
}
