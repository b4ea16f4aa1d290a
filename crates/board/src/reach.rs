//! Takes a filter to a tile's query, through links where it is on another table.

use asktab_protocol::{ColumnRef, ColumnType, Value};
use asktab_query::{Expr, Function, Query, Request, RowFunction, Select, Task, When};
use asktab_semantic::{Grain, Period, TableModel};
use asktab_wording::PartKind;

use crate::filter::search;
use crate::{Filter, Filters, Planner, Test, column};

#[derive(Debug, Clone, PartialEq)]
pub struct Narrowed {
    pub request: Request,
    pub unreached: Vec<Filter>,
}

impl<'a> Planner<'a> {
    pub fn narrowed(&self, request: &Request, filters: &Filters) -> Narrowed {
        let (mut request, mut unreached) = (request.clone(), Vec::new());
        // Other tasks give their tests a meaning of their own, as a "why" does its period.
        let shows_rows = matches!(request.task, Task::Answer | Task::Chart(_));
        let root = self.root(&request.query).filter(|_| shows_rows && !combines(&request.query));
        for filter in filters.iter() {
            let tests = root.map(|it| self.tests(filter, it)).unwrap_or_default();
            let with = |test: Expr| Query {
                select: request.query.select.clone().keep([test]),
                ..request.query.clone()
            };
            match tests.into_iter().map(with).find(|it| self.compiles(it)) {
                Some(query) => request.query = query,
                None => unreached.push(filter.clone()),
            }
        }
        Narrowed { request, unreached }
    }

    /// The ways to put the filter to a query on `root`, the best first.
    fn tests(&self, filter: &Filter, root: &'a TableModel) -> Vec<Expr> {
        match filter {
            Filter::Period(when) => {
                Vec::from_iter(self.date(root).and_then(|it| self.during(it, *when)))
            }
            Filter::Column(at, test) => {
                let is_linked =
                    at.table == root.name || self.model.route(&root.name, &at.table).is_ok();
                let linked = is_linked.then(|| column(root, &at.table, &at.column));
                // A budget has its own column of stores, and no link to the sales.
                let namesake = root.column(&at.column).filter(|_| !is_linked);
                let columns = linked.into_iter().chain(namesake.map(|it| Expr::column(&it.name)));
                // A store has many sales, and stays if one of them passes.
                let among = test.of(Expr::column(&at.column)).filter(|_| is_linked);
                let among = among.map(|it| Expr::Has(at.table.clone(), Some(it.into())));
                columns.filter_map(|it| test.of(it)).chain(among).collect()
            }
            Filter::Search { table, text } => {
                let columns =
                    self.model.table(table).into_iter().flat_map(|it| it.stored_columns());
                let has_digit = text.contains(|it: char| it.is_ascii_digit());
                let columns = columns.filter(|it| has_digit || it.kind == ColumnType::Text);
                let names = columns.map(|it| (it.kind, column(root, table, &it.name)));
                let texts = names.map(|(kind, name)| match kind {
                    ColumnType::Text => name,
                    _ => name.apply(RowFunction::Text),
                });
                Vec::from_iter(search(texts, text))
            }
        }
    }

    /// The text form has no fixed week, so that is written as its days.
    pub(crate) fn during(&self, date: Expr, when: When) -> Option<Expr> {
        Some(match when {
            When::Fixed(Grain::Week, _) => date.in_period(when.period(self.today)?),
            _ => date.one_of(vec![Expr::Period(when)]),
        })
    }

    /// The filter in the person's words.
    pub fn label(&self, filter: &Filter) -> String {
        let (table, test) = match filter {
            Filter::Period(when) => return self.wording().period(*when),
            Filter::Search { text, .. } => return format!("“{text}”"),
            Filter::Column(at, test) => (&at.table, test.of(Expr::column(&at.column))),
        };
        let request = Select::of([Expr::count_rows()]).keep(test).on_table(table).into();
        let parts = self.wording().reading(&request).parts.into_iter();
        let tests = parts.filter(|it| matches!(it.kind, PartKind::Filter | PartKind::Period));
        Vec::from_iter(tests.map(|it| it.text)).join(", ")
    }

    /// What keeps the rows of one group of the query. `None` for a key that is worked out, such as a band.
    pub fn filter_of(&self, query: &Query, key: &Expr, value: &Value) -> Option<Filter> {
        let root = self.root(query)?;
        let place = |expr: &Expr| {
            let Expr::Name(name) = expr else { return None };
            let has_it = |it: &&TableModel| it.column(&name.name).is_some();
            let table = match &name.path[..] {
                [] => self.with_owners(root).into_iter().find(has_it),
                [table] => self.model.table(table).map(|it| &**it),
                _ => None,
            }?;
            let column = table.column(&name.name)?;
            Some((ColumnRef::new(&table.name, &column.name), column.kind))
        };
        let (date, grain) = match key {
            Expr::Call(call) if let Function::Row(RowFunction::Bucket(grain)) = call.function => {
                (place(call.arguments.first()?)?.0, grain)
            }
            _ => match place(key)? {
                (at, ColumnType::Date) => (at, Grain::Day),
                (_, ColumnType::Datetime) => return None,
                (at, _) => return Some(Filter::Column(at, Test::OneOf(vec![value.clone()]))),
            },
        };
        let start = Period::parse(&value.to_string())?.start.filter(|_| grain.is_calendar())?;
        let (when, clock) = (When::Fixed(grain, start), self.clock(root));
        if clock.is_some_and(|(table, name)| table.name == date.table && name == date.column) {
            return Some(Filter::Period(when));
        }
        let ends = [Some(start), when.period(self.today)?.last_day()];
        Some(Filter::Column(
            date,
            Test::Range(ends.map(|it| it.map(|it| Expr::Period(When::Fixed(Grain::Day, it))))),
        ))
    }
}

/// A test on the first query would leave the other as it is.
fn combines(query: &Query) -> bool {
    query.steps.iter().any(|it| matches!(it, asktab_query::Step::Combine(..)))
}
