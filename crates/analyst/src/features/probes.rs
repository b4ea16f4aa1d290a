//! The small queries by which a search gets to know its tables.

use asktab_protocol::{ColumnRef, Failure, Query, ResultSet, Row};
use asktab_query::sql::{self, Function, Operator, Select, Source, Sql, Statement};

use crate::Database;
use crate::deep::number;

const SAMPLED_KEYS: u32 = 2_000;

/// A table under the name `t`.
pub(super) fn from(table: &str) -> Select {
    Select::of(Source::table(table, "t"))
}

pub(super) fn own(column: &str) -> Sql {
    sql::column("t", column)
}

pub(super) fn count_where(test: Sql) -> Sql {
    Function::count_rows().filter(Some(test)).into()
}

pub(super) fn text_of(query: Statement) -> String {
    asktab_sql::print_part(query)
}

pub(super) async fn run(
    database: &impl Database,
    select: Select,
    shown: impl IntoIterator<Item = Sql>,
) -> Result<ResultSet, Failure> {
    let named = shown.into_iter().zip(1..).map(|(it, nth): (_, u32)| (it, format!("#{nth}")));
    database.run(Query::new(text_of(select.finish(named.collect())))).await
}

async fn figure(database: &impl Database, select: Select, figure: Sql) -> Result<f64, Failure> {
    Ok(run(database, select, [figure]).await?.head.first().map_or(0.0, |row| number(&row[0])))
}

pub(super) async fn share_passing(
    database: &impl Database,
    rows: Select,
    test: Sql,
) -> Result<f64, Failure> {
    let share = sql::arithmetic(count_where(test), Operator::Divide, Function::count_rows().into());
    figure(database, rows, share).await
}

/// The three commonest values with their counts.
pub(super) async fn classes(database: &impl Database, at: &ColumnRef) -> Result<Vec<Row>, Failure> {
    let (value, count) = (own(&at.column), Sql::from(Function::count_rows()));
    let mut select = from(&at.table);
    select.filter.push(sql::is_filled(value.clone()));
    select.order = vec![(count.clone(), true), (value.clone(), false)];
    (select.group, select.limit) = (Some(vec![value.clone()]), Some((3, 0)));
    Ok(run(database, select, [value, count]).await?.head)
}

/// The rows for each of a column's values.
pub(super) async fn fan(database: &impl Database, key: &ColumnRef) -> Result<f64, Failure> {
    let values = Function::count_distinct(own(&key.column)).into();
    let fan = sql::arithmetic(sql::call("count", [own(&key.column)]), Operator::Divide, values);
    figure(database, from(&key.table), fan).await
}

/// The share of `key`'s different values that `other` holds.
pub(super) async fn share_found(
    database: &impl Database,
    key: &ColumnRef,
    other: &ColumnRef,
) -> Result<f64, Failure> {
    let mut sample = from(&key.table);
    sample.filter.push(sql::is_filled(own(&key.column)));
    (sample.is_distinct, sample.limit) = (true, Some((SAMPLED_KEYS, 0)));
    let values =
        |select: Select, at: &ColumnRef| select.finish(vec![(own(&at.column), "#key".to_owned())]);
    let all = Select::of(Source::subquery(values(sample, key), "sample"));
    let mut found = all.clone();
    found.filter.push(sql::among(sql::column("sample", "#key"), values(from(&other.table), other)));
    let count = async |rows| figure(database, rows, Function::count_rows().into()).await;
    Ok(count(found).await? / count(all).await?.max(1.0))
}
