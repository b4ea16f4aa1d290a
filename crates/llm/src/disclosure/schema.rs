//! The tables as a model reads them, with as much of their content as the level allows.

use std::collections::HashMap;

use asktab_protocol::{
    Catalog, Column, ColumnRef, ColumnType, Distribution, Link, Rollup, Row, Table, Value,
};
use asktab_sql::{quote_name, quote_text};

use super::SAMPLE_ROWS;
use super::prompt::tokens;
use super::relevance::Pick;
use crate::Level;

/// Longer cells are cut in samples, and keep a column from being listed as a category.
const MAX_CELL_CHARS: usize = 60;

/// The values of a column that has few, each repeated. A short list of names is no category.
fn categories<'a>(table: &Table, column: &'a Column) -> Option<impl Iterator<Item = &'a str>> {
    let Distribution::Top(top) = &column.stats.distribution else { return None };
    let is_category = column.kind == ColumnType::Text
        && !column.stats.is_prose
        && column.stats.distinct == Some(top.len() as u64)
        && table.row_count.saturating_sub(column.stats.blanks) >= 2 * top.len() as u64
        && top.iter().all(|(value, _)| value.chars().count() <= MAX_CELL_CHARS);
    is_category.then(|| top.iter().map(|(value, _)| value.as_str()))
}

/// Whether `summaries` lists this text among some column's values.
pub(super) fn is_listed(catalog: &Catalog, text: &str) -> bool {
    catalog.tables.iter().any(|table| {
        table
            .columns
            .iter()
            .filter_map(|c| categories(table, c))
            .flatten()
            .any(|value| value == text)
    })
}

pub(super) fn cell(value: &Value) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::Text(text) => {
            quote_text(&one_line(text).chars().take(MAX_CELL_CHARS).collect::<String>())
        }
        other => other.to_string(),
    }
}

/// Keeps a header or a cell from posing as a section of the prompt.
pub(super) fn one_line(text: &str) -> String {
    text.replace(|it: char| it.is_control() || ['\u{2028}', '\u{2029}'].contains(&it), " ")
}

pub(super) fn names_of(catalog: &Catalog) -> impl Iterator<Item = &String> {
    catalog.tables.iter().flat_map(|table| {
        std::iter::once(&table.name).chain(table.columns.iter().map(|column| &column.name))
    })
}

fn column_line(
    table: &Table,
    column: &Column,
    level: Level,
    say: &dyn Fn(&str) -> String,
) -> String {
    let mut facts = vec![column.kind.name().to_owned()];
    facts.extend(column.unit.iter().map(|unit| format!("in {unit}")));
    facts.extend(
        column.rollup.filter(|it| *it != Rollup::Sum).map(|_| "never summed as it is".to_owned()),
    );
    facts.extend(column.facts.iter().cloned());
    facts.extend(column.description.as_deref().map(say));
    facts.extend(column.synonyms.iter().map(|synonym| format!("also called {}", say(synonym))));
    if level >= Level::Summaries {
        if let Some(values) = categories(table, column) {
            facts.push(format!("one of {}", values.map(quote_text).collect::<Vec<_>>().join(" ")));
        } else if column.stats.min != Value::Null {
            facts.push(format!("from {} to {}", column.stats.min, column.stats.max));
        }
    }
    one_line(&format!("  {} {}", quote_name(&column.name), facts.join(", ")))
}

fn link_line(Link { from, to }: &Link) -> String {
    let name = |at: &ColumnRef| format!("{}.{}", quote_name(&at.table), quote_name(&at.column));
    one_line(&format!("Join: {} = {} (unique there)", name(from), name(to)))
}

pub(super) fn table_cost(table: &Table, catalog: &Catalog) -> usize {
    let texts = [&table.name].into_iter().chain(&table.description).chain(&table.rules);
    let links = catalog.links.iter().filter(|link| link.from.table == table.name);
    let words: usize = texts.map(|text| tokens(text) + 4).sum();
    16 + words + links.map(|link| tokens(&link_line(link)) + 1).sum::<usize>()
}

pub(super) fn column_cost(table: &Table, column: &Column, level: Level) -> usize {
    let typical = match &column.stats.distribution {
        Distribution::Top(top) => {
            top.iter().map(|(text, _)| tokens(&cell(&text.as_str().into()))).max()
        }
        Distribution::Bins(_) => Some(tokens(&cell(&column.stats.max)) + 2),
    };
    let samples =
        if level == Level::Samples { SAMPLE_ROWS * (typical.unwrap_or(1) + 2) } else { 0 };
    tokens(&column_line(table, column, level, &str::to_owned)) + 1 + samples
}

/// `own_words` maps each description and rule to its form with placeholders.
pub(super) fn describe(
    picks: &[Pick],
    catalog: &Catalog,
    level: Level,
    own_words: &HashMap<&str, String>,
    samples: &HashMap<&str, Vec<Row>>,
) -> String {
    let say = |text: &str| own_words.get(text).map(|said| one_line(said)).unwrap_or_default();
    let mut lines = Vec::new();
    for Pick { table, columns } in picks {
        let about = table.description.as_deref().map(|text| format!(": {}", say(text)));
        lines.push(format!(
            "Table {}{}",
            one_line(&quote_name(&table.name)),
            about.unwrap_or_default()
        ));
        lines.extend(columns.iter().map(|column| column_line(table, column, level, &say)));
        if columns.len() < table.columns.len() {
            lines.push(format!(
                "  ({} more columns are not shown)",
                table.columns.len() - columns.len()
            ));
        }
        lines.extend(table.rules.iter().map(|rule| format!("  Rule: {}", say(rule))));
        for row in samples.get(table.name.as_str()).into_iter().flatten() {
            lines.push(format!("  Row: {}", row.iter().map(cell).collect::<Vec<_>>().join(", ")));
        }
    }
    let is_shown = |at: &ColumnRef| {
        let mut of_table = picks.iter().filter(|pick| pick.table.name == at.table);
        of_table.any(|pick| pick.columns.iter().any(|column| column.name == at.column))
    };
    let links = catalog.links.iter().filter(|link| is_shown(&link.from) && is_shown(&link.to));
    lines.extend(links.map(link_line));
    lines.join("\n")
}
