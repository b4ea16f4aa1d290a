//! Gives a table whose months are only named the column of dates that the model says it has.

use asktab_protocol::Value;
use asktab_semantic::{MonthNames, TableModel};
use asktab_sql::{edit_expressions, literal_of};
use chrono::Datelike;
use sqlparser::ast::{self, DataType};

use super::Compiler;
use super::sql::{self, Select, Sql};
use crate::Note;

impl Compiler<'_> {
    /// The whole query, with its `WITH` tables. One that is named after a table stands in for it.
    pub(super) fn whole(&mut self, last: ast::Query) -> ast::Query {
        let mut whole = sql::with(self.defined.clone(), last.clone());
        let model = self.model;
        for table in &model.tables {
            let Some(months) = &table.month_names else { continue };
            if reads(&mut whole, &table.name, &months.dates.name) {
                self.defined.insert(0, (table.name.clone(), dated(table, months)));
                if let Some(year) = months.assumed_year {
                    self.note(Note::AssumedYear { table: table.name.clone(), year });
                }
            }
        }
        sql::with(std::mem::take(&mut self.defined), last)
    }
}

fn reads(query: &mut ast::Query, table: &str, column: &str) -> bool {
    let mut is_named = false;
    edit_expressions(query, |part| match part {
        Sql::Identifier(name) => is_named |= name.value == column,
        Sql::CompoundIdentifier(path) => is_named |= path[1].value == column,
        _ => {}
    });
    let tables = || asktab_sql::tables_read(&asktab_sql::print(query, false));
    is_named && tables().is_ok_and(|it| it.contains(table))
}

fn dated(table: &TableModel, months: &MonthNames) -> ast::Query {
    let own = |name: &str| sql::column(&table.name, name);
    let arms = months.months.iter().map(|(name, day)| {
        let date = match &months.years {
            Some(years) => sql::call("make_date", [own(years), sql::int(day.month()), sql::int(1)]),
            None => sql::typed(DataType::Date, day),
        };
        (sql::same(own(&months.names), literal_of(&Value::Text(name.clone())), false), date)
    });
    let stored = table.stored_columns().map(|it| (own(&it.name), it.name.clone()));
    let shown = stored.chain([(sql::case(arms, None), months.dates.name.clone())]);
    Select::from(&table.name).finish(shown.collect())
}
