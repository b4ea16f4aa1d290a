//! What a table's figures are usually looked at by: its date and its categories.

use asktab_protocol::ColumnRef;

use crate::schema::{Field, Role, Schema, Scope};

/// An analysis tries every pair of them.
const MOST_CATEGORIES: usize = 8;
const FEW_VALUES: u64 = 12;
const MOST_VALUES: u64 = 1_000;
/// A value needs about this many rows for a change in it to be told from noise.
const ROWS_FOR_A_VALUE: u64 = 10;

pub(super) fn is_clock(field: &Field) -> bool {
    matches!(field.role, Role::Moment | Role::Year)
}

/// The header of the figure that a question means when it names none.
pub(super) fn usual_measure<'a>(schema: &'a Schema) -> Option<&'a str> {
    let is_dated = |field: &&Field| schema.fields_of(&field.at.table).any(is_clock);
    let figures = schema.fields.iter().filter(|it| it.role.is_measure()).filter(is_dated);
    let rank = |it: &&Field| {
        (
            std::cmp::Reverse(it.table.row_count),
            !it.name.is("revenue"),
            it.role != Role::Money,
            !it.role.is_amount(),
        )
    };
    figures.min_by_key(rank).map(|field| field.at.column.as_str())
}

pub(crate) fn usual_clock<'a>(scope: &Scope<'a>) -> Option<&'a ColumnRef> {
    let found = || scope.clocks().into_iter().min_by_key(|it| !it.name.is("date"));
    scope.declared_clock().or_else(found).map(|it| &it.at)
}

/// The columns of categories, those with the fewest values first.
pub(crate) fn telling_columns<'a>(scope: &Scope<'a>) -> Vec<&'a ColumnRef> {
    let most = (scope.table.row_count / ROWS_FOR_A_VALUE).clamp(FEW_VALUES, MOST_VALUES);
    let is_key = |field: &Field| {
        scope.schema.catalog.links.iter().any(|link| link.from == field.at || link.to == field.at)
    };
    // A column of months' names would only say that the months differ.
    let is_time =
        |field: &Field| ["calendar", "date", "year"].iter().any(|it| field.name.mentions(it));
    let is_category = |field: &Field| match field.role {
        Role::Label | Role::Flag => !is_time(field),
        Role::Identifier => !is_time(field) && (!is_key(field) || scope.owns(&field.at)),
        _ => false,
    };
    let size = |field: &Field| field.column.stats.distinct.filter(|it| (2..=most).contains(it));
    let mut fields: Vec<_> =
        scope.fields.iter().filter(|it| is_category(it) && size(it).is_some()).collect();
    fields.sort_by_key(|field| (size(field), field.role == Role::Identifier));
    fields.into_iter().take(MOST_CATEGORIES).map(|field| &field.at).collect()
}
