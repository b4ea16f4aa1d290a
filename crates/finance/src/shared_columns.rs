//! What a plan and its actuals have in common, where they are two tables.

use asktab_protocol::{Column, ColumnRef, Distribution};
use asktab_semantic::{Grain, Period, Role};

use crate::Finance;

/// The pairs of columns that name the same things, the plan's first. Each table may look its own up,
/// but never in the other or its sheet, where a row that the other lacks would find a blank.
pub fn shared_labels(finance: &Finance, plan: &str, actual: &str) -> Vec<[ColumnRef; 2]> {
    let labels = |own: &str, other: &str| {
        let sheet = finance.model.table(other).and_then(|it| it.months_of.as_deref());
        let tables = finance.model.table(own).into_iter().flat_map(|it| finance.reach(it));
        let tables = tables.filter(|it| it.name != other && Some(&*it.name) != sheet);
        Vec::from_iter(tables.flat_map(|table| {
            let labels =
                table.columns.iter().filter(|it| matches!(it.role, Role::Label | Role::Identifier));
            labels.filter_map(|it| {
                let at = ColumnRef::new(&table.name, &it.name);
                let column = finance.catalog.column(&at).filter(|it| it.stats.months.is_empty())?;
                Some((at, column))
            })
        }))
    };
    let (actuals, mut shared) = (labels(actual, plan), Vec::<[ColumnRef; 2]>::new());
    for (at, own) in labels(plan, actual) {
        let fits = actuals.iter().map(|it| (likeness(own, it.1), it.0.table == actual, &it.0));
        let twin = fits.filter(|it| it.0 > 1).max_by_key(|it| (it.0, it.1)).map(|it| it.2);
        if let Some(twin) = twin.filter(|twin| shared.iter().all(|it| it[1] != **twin)) {
            shared.push([at, twin.clone()]);
        }
    }
    shared
}

fn top_values(column: &Column) -> &[(String, u64)] {
    if let Distribution::Top(top) = &column.stats.distribution { top } else { &[] }
}

fn likeness(own: &Column, other: &Column) -> usize {
    let is_shared = |it: &&(String, u64)| top_values(other).iter().any(|other| other.0 == it.0);
    let shared = top_values(own).iter().filter(is_shared).count();
    let is_namesake = own.name.to_lowercase() == other.name.to_lowercase();
    let is_listed = |it: &Column| it.stats.distinct == Some(top_values(it).len() as u64);
    let may_share = shared > 0 || !(is_listed(own) && is_listed(other));
    if own.kind == other.kind && may_share { 2 * shared + 3 * usize::from(is_namesake) } else { 0 }
}

/// The months in which both periods have a day, if there are any.
pub fn common_months(one: Period, other: Period) -> Option<Period> {
    let first = Grain::Month.floor(one.start.max(other.start)?)?;
    let last = Grain::Month.floor(one.last_day().min(other.last_day())?)?;
    (first <= last).then_some(Period::new(first, Grain::Month.shift(last, 1)?))
}
