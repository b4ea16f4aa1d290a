//! A sheet with months across its columns gets a second table, with a row for each month. The first
//! stays as it is, for queries that name its columns.

use std::collections::BTreeSet;

use asktab_ingest::{Month, month_in};
use asktab_protocol::{Column, ColumnType, Table, table_name};
use asktab_sql::limits::MAX_SET_OPERATIONS;
use asktab_sql::{quote_name, quote_text};

const MOST_CELLS: u64 = 5_000_000;

pub(crate) struct Unpivot {
    pub sql: String,
    pub units: Vec<Option<String>>,
    pub note: String,
}

/// The one year that a text names.
fn year_in(text: &str) -> Option<i32> {
    let runs = text.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok());
    let years = BTreeSet::from_iter(runs.filter(|it| (1990..2100).contains(it)));
    years.first().copied().filter(|_| years.len() == 1)
}

fn is_year(column: &Column) -> bool {
    column.stats.whole
        && [&column.stats.min, &column.stats.max]
            .iter()
            .all(|it| it.as_f64().is_some_and(|it| (1990.0..2100.0).contains(&it)))
        && ["year", "год", "жыл", "tahun", "年", "年份"].contains(&&*column.name.to_lowercase())
}

pub(crate) fn of(table: &Table) -> Option<Unpivot> {
    let dated = table.columns.iter().filter_map(|it| Some((it, month_in(&it.name)?)));
    let mut figures: Vec<(&Column, Month)> =
        dated.filter(|it| it.0.kind == ColumnType::Number).collect();
    // October to March runs into the next year.
    let mut year = table.reading.titles.iter().find_map(|it| year_in(it));
    for at in 0..figures.len() {
        let turns = at > 0
            && figures[at].1.rest == figures[at - 1].1.rest
            && figures[at].1.month < figures[at - 1].1.month;
        year = year.map(|it| it + i32::from(turns));
        figures[at].1.year = figures[at].1.year.or(year);
    }
    let (mut months, mut measures) =
        (Vec::<(&Column, &Month)>::new(), Vec::<(&Column, &str)>::new());
    for (column, month) in &figures {
        months.extend(
            months
                .iter()
                .all(|it| (it.1.year, it.1.month) != (month.year, month.month))
                .then_some((*column, month)),
        );
        measures.extend(
            measures.iter().all(|it| it.1 != month.rest).then_some((*column, month.rest.as_str())),
        );
    }
    let cells = BTreeSet::from_iter(figures.iter().map(|(_, it)| (it.year, it.month, &it.rest)));
    let is_grid = cells.len() == figures.len() && 2 * figures.len() > months.len() * measures.len();
    let has_years = months.iter().all(|it| it.1.year.is_some());
    let is_enough = months.len() > if has_years { 1 } else { 2 };
    if !is_grid
        || !is_enough
        || months.len() > MAX_SET_OPERATIONS
        || table.row_count * figures.len() as u64 > MOST_CELLS
    {
        return None;
    }
    // Any other figure is a total of the months, or belongs to the row and would be counted for each.
    let is_label = |it: &&Column| {
        month_in(&it.name).is_none()
            && it.stats.blanks < table.row_count
            && (it.kind != ColumnType::Number || is_year(it) || it.name == table.columns[0].name)
    };
    let labels = Vec::from_iter(table.columns.iter().filter(is_label));
    let mut names = Vec::from_iter(labels.iter().map(|it| it.name.clone()));
    for wanted in ["Month"]
        .into_iter()
        .chain(measures.iter().map(|it| if it.1.is_empty() { "Amount" } else { it.1 }))
    {
        names.push(table_name(wanted, names.iter().map(String::as_str)));
    }
    let of_month = |(first, month): &(&Column, &Month)| {
        let when = match (labels.iter().find(|it| is_year(it)), month.year.filter(|_| has_years)) {
            (Some(year), _) => format!("make_date({}, {}, 1)", quote_name(&year.name), month.month),
            (None, Some(year)) => format!("DATE '{year}-{:02}-01'", month.month),
            (None, None) => quote_text(
                first.name.replace(&month.rest, "").trim_matches(|it: char| !it.is_alphanumeric()),
            ),
        };
        let cell = |measure: &(&Column, &str)| {
            figures
                .iter()
                .find(|(_, it)| {
                    (it.year, it.month, it.rest.as_str()) == (month.year, month.month, measure.1)
                })
                .map(|it| quote_name(&it.0.name))
        };
        let cells = Vec::from_iter(measures.iter().map(cell));
        let shown = labels
            .iter()
            .map(|it| quote_name(&it.name))
            .chain([when])
            .chain(cells.iter().map(|it| it.clone().unwrap_or("NULL".to_owned())));
        let shown = Vec::from_iter(
            shown.zip(&names).map(|(sql, name)| format!("{sql} AS {}", quote_name(name))),
        );
        let filled = Vec::from_iter(cells.iter().flatten().map(|it| format!("{it} IS NOT NULL")));
        format!(
            "SELECT {} FROM {} WHERE {}",
            shown.join(", "),
            quote_name(&table.name),
            filled.join(" OR ")
        )
    };
    let units = labels
        .iter()
        .map(|it| it.unit.clone())
        .chain([None])
        .chain(measures.iter().map(|it| it.0.unit.clone()));
    Some(Unpivot {
        sql: Vec::from_iter(months.iter().map(of_month)).join(" UNION ALL "),
        units: units.collect(),
        note: format!(
            "Made from the months across “{}”, a row for each. Its other figures, such as totals, were left out.",
            table.name
        ),
    })
}
