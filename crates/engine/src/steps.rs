//! A step of a table's recipe as SQL over that table.

use std::cmp::Reverse;

use asktab_protocol::{Column, ColumnType, Failure, FailureKind, Step, Table, table_name};
use asktab_sql::{quote_name, quote_text};

use crate::profile::count_texts;
use crate::tables::Batches;

const MOST_PARTS: usize = 8;

pub(crate) struct Written {
    pub sql: String,
    /// Each spelling that is changed, with what it becomes.
    pub merged: Vec<(String, String)>,
}

fn refused(message: String) -> Failure {
    Failure::new(FailureKind::Refused, message)
}

fn find<'a>(table: &'a Table, name: &str) -> Result<(usize, &'a Column), Failure> {
    let found =
        table.columns.iter().enumerate().find(|it| it.1.name.to_lowercase() == name.to_lowercase());
    found.ok_or_else(|| refused(format!("The column “{name}” is missing.")))
}

/// The different values of a column of text, the commonest first.
fn values<'a>(table: &Table, data: &'a Batches, name: &str) -> Result<Vec<&'a str>, Failure> {
    let (place, column) = find(table, name)?;
    if column.kind != ColumnType::Text {
        return Err(refused(format!("The column “{name}” does not hold text.")));
    }
    let mut counted = count_texts(&data.column(place)).values;
    counted.sort_unstable_by_key(|(text, count)| (Reverse(*count), *text));
    Ok(counted.into_iter().map(|it| it.0).collect())
}

/// Every column, with those named here replaced or added.
fn with_columns(table: &Table, changed: &[(String, String)]) -> String {
    let mut all = Vec::from_iter(table.columns.iter().map(|it| quote_name(&it.name)));
    for (name, sql) in changed {
        match find(table, name) {
            Ok((place, old)) => all[place] = format!("{sql} AS {}", quote_name(&old.name)),
            Err(_) => all.push(format!("{sql} AS {}", quote_name(name))),
        }
    }
    format!("SELECT {} FROM {}", all.join(", "), quote_name(&table.name))
}

fn merging(table: &Table, column: &str, merged: Vec<(String, String)>) -> Written {
    let arms = String::from_iter(
        merged
            .iter()
            .map(|(old, new)| format!(" WHEN {} THEN {}", quote_text(old), quote_text(new))),
    );
    let changed = (!merged.is_empty())
        .then(|| (column.to_owned(), format!("CASE {0}{arms} ELSE {0} END", quote_name(column))));
    Written { sql: with_columns(table, changed.as_slice()), merged }
}

pub(crate) fn write(step: &Step, table: &Table, data: &Batches) -> Result<Written, Failure> {
    let sql = match step {
        Step::Formula { name, formula } => {
            let read = asktab_sql::formula(formula, &[], table, None)
                .map_err(|it| refused(it.to_string()))?;
            if read.aggregates || name.trim().is_empty() {
                return Err(refused(
                    "A formula needs a name, and is worked out from one row at a time.".to_owned(),
                ));
            }
            with_columns(table, &[(name.trim().to_owned(), read.sql)])
        }
        Step::Spellings { column } => {
            let groups = asktab_text::spellings(&values(table, data, column)?);
            let merged = groups
                .iter()
                .flat_map(|it| it[1..].iter().map(|other| ((*other).to_owned(), it[0].to_owned())));
            return Ok(merging(table, column, merged.collect()));
        }
        Step::Merge { column, values: named, into } => {
            let is_named = |value: &&str| {
                *value != into
                    && named
                        .iter()
                        .chain([into])
                        .any(|it| it.to_lowercase() == value.to_lowercase())
            };
            let merged = values(table, data, column)?
                .into_iter()
                .filter(is_named)
                .map(|it| (it.to_owned(), into.clone()));
            return Ok(merging(table, column, merged.collect()));
        }
        Step::Rules { column, name, rules, otherwise } => {
            values(table, data, column)?;
            if rules.is_empty() || name.trim().is_empty() || rules.iter().any(|it| it.0.is_empty())
            {
                return Err(refused(
                    "A rule needs words to look for, and a column for its category.".to_owned(),
                ));
            }
            let arm = |(words, category): &(String, String)| {
                format!(
                    " WHEN contains(lower({}), {}) THEN {}",
                    quote_name(column),
                    quote_text(&words.to_lowercase()),
                    quote_text(category)
                )
            };
            let own = find(table, name).map_or("NULL".to_owned(), |it| quote_name(&it.1.name));
            let otherwise = otherwise.as_deref().map_or(own, quote_text);
            with_columns(
                table,
                &[(
                    name.clone(),
                    format!(
                        "CASE{} ELSE {otherwise} END",
                        String::from_iter(rules.iter().map(arm))
                    ),
                )],
            )
        }
        Step::Split { column, separator, names } => {
            let most = values(table, data, column)?
                .iter()
                .map(|it| it.matches(separator.as_str()).count() + 1)
                .max()
                .unwrap_or(0);
            if separator.is_empty() || most > MOST_PARTS {
                return Err(refused(format!(
                    "That separator cuts “{column}” into more than {MOST_PARTS} parts."
                )));
            }
            let part = |nth: usize| {
                let name = table_name(
                    names.get(nth - 1).unwrap_or(&format!("{column} {nth}")),
                    table.columns.iter().map(|it| it.name.as_str()),
                );
                (
                    name,
                    format!(
                        "nullif(trim(split_part({}, {}, {nth})), '')",
                        quote_name(column),
                        quote_text(separator)
                    ),
                )
            };
            with_columns(table, &Vec::from_iter((1..=most.max(2)).map(part)))
        }
        Step::Deduplicate { columns } => {
            let named = columns
                .iter()
                .map(|it| Ok(find(table, it)?.1))
                .collect::<Result<Vec<_>, Failure>>()?;
            let keys = if named.is_empty() {
                table
                    .columns
                    .iter()
                    .filter(|it| Some(&it.name) != table.reading.file_column.as_ref())
                    .collect()
            } else {
                named
            };
            let listed = Vec::from_iter(keys.iter().map(|it| quote_name(&it.name))).join(", ");
            // Rows with no key at all are not one row.
            let unkeyed = if columns.is_empty() {
                String::new()
            } else {
                format!(
                    " OR ({})",
                    Vec::from_iter(
                        keys.iter().map(|it| format!("{} IS NULL", quote_name(&it.name)))
                    )
                    .join(" AND ")
                )
            };
            let numbered = format!(
                "SELECT *, row_number() OVER () AS \"#row\" FROM {}",
                quote_name(&table.name)
            );
            format!(
                "SELECT * EXCLUDE (\"#row\") FROM ({numbered}) AS t QUALIFY row_number() OVER (PARTITION BY {listed} ORDER BY \"#row\") = 1{unkeyed} ORDER BY \"#row\""
            )
        }
    };
    Ok(Written { sql, merged: Vec::new() })
}
