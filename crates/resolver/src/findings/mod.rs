//! What the word lists and the values say of each table, as the semantic model's starting point.

mod lines;
mod states;

use std::cell::RefCell;

use asktab_protocol::{Catalog, Table};
use asktab_semantic::{ColumnFindings, Findings, MonthNames, SemanticModel};

use crate::closing::{currencies_of, currency_column, holders, is_level, own_currency};
use crate::inquiry::subject::usual_clock;
use crate::schema::{Field, Name, Schema, Scope};

/// `catalog` has the profile laid over it.
pub fn semantic_model(catalog: &Catalog) -> SemanticModel {
    SemanticModel::new(catalog, remembered)
}

/// The same, with dates for the tables that only name their months. Those that name no year get `year`.
pub fn dated_model(catalog: &Catalog, year: i32) -> SemanticModel {
    SemanticModel::with_month_names(catalog, remembered, |table| month_names(table, year))
}

pub(crate) fn month_names(table: &Table, year: i32) -> Option<MonthNames> {
    table.columns.iter().find(|it| !it.stats.months.is_empty())?;
    let years = table.columns.iter().find(|it| it.stats.whole && Name::new(&it.name).is("year"));
    MonthNames::of(table, years, year)
}

/// Every query needs the model, and a dashboard runs dozens over the same tables.
fn remembered(table: &Table) -> Findings {
    const MOST_TABLES: usize = 256;
    thread_local!(static KNOWN: RefCell<Vec<(Table, Findings)>> = const { RefCell::new(Vec::new()) });
    let known =
        KNOWN.with_borrow(|all| all.iter().find(|it| it.0 == *table).map(|it| it.1.clone()));
    known.unwrap_or_else(|| {
        let found = findings(table);
        KNOWN.with_borrow_mut(|all| {
            all.retain(|it| it.0.name != table.name);
            all.truncate(MOST_TABLES - 1);
            all.insert(0, (table.clone(), found.clone()));
        });
        found
    })
}

/// The table is judged alone and with no name, so that neither another file nor its own file's name
/// changes a total.
fn findings(table: &Table) -> Findings {
    let tables = vec![Table { name: String::new(), ..table.clone() }];
    let alone = Catalog { tables, ..Catalog::default() };
    let (schema, table) = (Schema::new(&alone), &alone.tables[0]);
    let scope = Scope::new(&schema, table);
    let holders = holders(table).map(|all| Vec::from_iter(all.iter().map(|it| it.name.clone())));
    let any_currencies = currency_column(table);
    let column = |field: &Field, once_per: Option<String>| ColumnFindings {
        role: field.role,
        adds_up: field.role.is_amount()
            || field.is_tally()
            || is_level(field.column)
            || once_per.is_some(),
        level_of: holders.clone().filter(|_| is_level(field.column)),
        once_per,
        currency: any_currencies
            .and_then(|_| currencies_of(&field.at, &scope))
            .map(|it| it.name.clone()),
        currency_code: own_currency(field.column),
        coverage: field.coverage(),
    };
    Findings {
        columns: schema
            .fields
            .iter()
            .map(|it| column(it, lines::coarser_key(it, &schema.fields)))
            .collect(),
        main_date: usual_clock(&scope).map(|it| it.column.clone()),
        exclusions: states::exclusions(table, &schema.fields),
    }
}
