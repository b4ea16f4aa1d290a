//! A dashboard in terms of the query language. Nothing here runs a query or draws.

mod draft;
mod filter;
mod reach;
mod tile;
mod trend;

use asktab_protocol::{Catalog, Language};
use asktab_query::{Expr, Name, Query, explicit};
use asktab_semantic::{Cardinality, SemanticModel, TableModel};
use asktab_wording::Wording;
use chrono::NaiveDate;

pub use self::filter::{Filter, Filters, Test};
pub use self::reach::Narrowed;
pub use self::tile::{Size, Tile, reordered};
pub use self::trend::Trend;

#[derive(Clone, Copy)]
pub struct Planner<'a> {
    /// With the profile laid over it.
    pub catalog: &'a Catalog,
    pub model: &'a SemanticModel,
    pub today: NaiveDate,
    pub language: Language,
}

impl<'a> Planner<'a> {
    fn wording(&self) -> Wording<'a> {
        Wording::new(self.model, self.today, self.language)
    }

    fn compiles(&self, query: &Query) -> bool {
        asktab_query::compile(query, self.model, self.today).is_ok()
    }

    /// The table whose rows the query reads, or those of its first figure.
    fn root(&self, query: &Query) -> Option<&'a TableModel> {
        let mut first = query.clone();
        first.select.items.truncate(1);
        let name = query.table.clone().or_else(|| explicit(&first, self.model).ok()?.table)?;
        self.model.table(&name).map(|it| &**it)
    }

    /// The table, and then those that each of its rows belongs to.
    fn with_owners(&self, table: &'a TableModel) -> Vec<&'a TableModel> {
        let owns = |other: &&TableModel| {
            let route = self.model.route(&table.name, &other.name);
            other.name != table.name
                && route
                    .is_ok_and(|it| it.iter().all(|it| it.cardinality != Cardinality::OneToMany))
        };
        [table].into_iter().chain(self.model.tables.iter().map(|it| &**it).filter(owns)).collect()
    }

    /// What places the table's rows in time: its own date, or for an order's line that of the order.
    fn clock(&self, table: &'a TableModel) -> Option<(&'a TableModel, &'a str)> {
        let dated = |it: &'a TableModel| Some((it, it.main_date.as_deref()?));
        // A customer's date of joining says nothing of when they bought.
        let is_event = |it: &(&TableModel, &str)| {
            let mut names = it.0.key.iter().chain([&it.0.name]);
            it.0.name == table.name || names.any(|it| asktab_resolver::names_events(it))
        };
        self.with_owners(table).into_iter().filter_map(dated).find(is_event)
    }

    fn date(&self, table: &'a TableModel) -> Option<Expr> {
        self.clock(table).map(|(owner, date)| column(table, &owner.name, date))
    }
}

/// A column as a query on `root` names it.
fn column(root: &TableModel, table: &str, name: &str) -> Expr {
    Expr::Name(if root.name == table { Name::plain(name) } else { Name::of(table, name) })
}
