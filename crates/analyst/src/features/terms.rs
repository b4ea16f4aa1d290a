//! A possible feature, and the queries that compute any set of them on the training or the test table.

use asktab_protocol::ColumnRef;
use asktab_query::sql::{self, Comparator, Function, Select, Source, Sql, Statement};

use super::ground::Ground;
use super::probes::{self, own, text_of};
use super::routes::{Hop, Route};

pub(super) const ROW: &str = "#row";
const LONGEST_NAME: usize = 60;

/// Candidates of one family compete with chance together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Family {
    Summary,
    LookUp,
    Date,
    Idea,
    Subset,
    Group,
    Pair,
}

/// Joins under one alias differ only in their column, and are written as one.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Join {
    rows: Joined,
    alias: String,
    on: Sql,
    /// What a subquery computes, and its name.
    column: Option<(Sql, String)>,
}

#[derive(Debug, Clone, PartialEq)]
enum Joined {
    Table(String),
    /// A row for each of these keys of the rows that features are computed on, over what they lead to.
    Summary {
        keys: Vec<(Sql, String)>,
        hops: Vec<Join>,
    },
    Groups {
        table: String,
        key: String,
    },
}

impl Join {
    fn source(&self, own_rows: &Source, columns: Vec<(Sql, String)>) -> Source {
        let (mut select, keys) = match &self.rows {
            Joined::Table(table) => return Source::table(table, &self.alias),
            Joined::Summary { keys, hops } => {
                let mut spine = Select::of(own_rows.clone());
                spine.is_distinct = true;
                let mut select = Select::of(Source::subquery(spine.finish(keys.clone()), "k"));
                for hop in hops {
                    select.add(hop.source(own_rows, Vec::new()), sql::Join::Inner(hop.on.clone()));
                }
                (select, keys.iter().map(|it| (sql::column("k", &it.1), it.1.clone())).collect())
            }
            Joined::Groups { table, key } => {
                (probes::from(table), vec![(own(key), "id".to_owned())])
            }
        };
        select.group = Some(keys.iter().map(|it| it.0.clone()).collect());
        Source::subquery(select.finish([keys, columns].concat()), &self.alias)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Term {
    pub family: Family,
    pub name: String,
    pub meaning: String,
    /// An expression over the table, which is called `t`, and the joins.
    pub sql: Sql,
    /// Each gives at most one row for each of the table's own.
    pub joins: Vec<Join>,
    /// An empty column stands for the table's rows themselves.
    pub reads: Vec<ColumnRef>,
    pub is_number: bool,
    /// Whether it can know nothing of what came after the row's own date.
    pub is_earlier: bool,
}

/// Lower-case letters and digits, with an underscore between words.
pub(super) fn slug(text: &str) -> String {
    let parts = text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    let slug: String =
        Vec::from_iter(parts).join("_").to_lowercase().chars().take(LONGEST_NAME).collect();
    if slug.is_empty() { "x".to_owned() } else { slug }
}

impl Ground {
    /// `from` is the key on the other side, and `date` the row's own.
    fn hop(&self, hop: &Hop, from: Sql, date: Option<&Sql>) -> Join {
        let sheet = &self.sheets[hop.sheet];
        // An account that was opened that day is known; the day's events may not be yet.
        let sign = if hop.fan == 1.0 { Comparator::AtMost } else { Comparator::Less };
        let earlier = sheet.clock().zip(date);
        let earlier =
            earlier.map(|(own, date)| sql::compare(own.sql(&hop.alias), sign, date.clone()));
        let on = both(sql::same(sql::column(&hop.alias, &hop.key), from, false), earlier);
        Join { rows: Joined::Table(sheet.name.clone()), alias: hop.alias.clone(), on, column: None }
    }

    fn hops(&self, route: &Route, first_key: Sql, date: Option<Sql>) -> Vec<Join> {
        let later = route.0.windows(2).map(|it| sql::column(&it[0].alias, &it[1].from));
        let keys = [first_key].into_iter().chain(later);
        route.0.iter().zip(keys).map(|(hop, from)| self.hop(hop, from, date.as_ref())).collect()
    }

    pub fn look_up(&self, route: &Route) -> Vec<Join> {
        self.hops(route, own(&route.0[0].from), self.as_of.as_ref().map(|it| it.sql("t")))
    }

    /// What an aggregate over a route knows the row's own date as, if it is cut there.
    pub fn date_within(&self, route: &Route) -> Option<Sql> {
        (self.as_of.is_some() && self.is_dated(route)).then(|| sql::column("k", "as_of"))
    }

    /// Gives the aggregate's column, and the join that brings it.
    pub fn summary(&self, route: &Route, name: &str, aggregate: Sql) -> (Sql, Join) {
        let (key, alias) = (own(&route.0[0].from), format!("{} summary", route.end().alias));
        let date = self.date_within(route).and(self.as_of.as_ref()).map(|it| it.sql("t"));
        let tie = |value: Sql, name: &str| sql::same(sql::column(&alias, name), value, false);
        let on = both(tie(key.clone(), "id"), date.clone().map(|it| tie(it, "as_of")));
        let keys = [key].into_iter().chain(date).zip(["id", "as_of"].map(String::from)).collect();
        let hops = self.hops(route, sql::column("k", "id"), self.date_within(route));
        let (rows, column) = (Joined::Summary { keys, hops }, Some((aggregate, name.to_owned())));
        (sql::column(&alias, name), Join { rows, alias, on, column })
    }

    /// The groups are always the training table's, so that a test row gets the same figure.
    pub fn group(&self, by: &str, name: &str, aggregate: Sql) -> (Sql, Join) {
        let (table, alias) = (self.sheets[0].name.clone(), format!("by {by}"));
        let on = sql::same(sql::column(&alias, "id"), own(by), false);
        let (rows, column) =
            (Joined::Groups { table, key: by.to_owned() }, Some((aggregate, name.to_owned())));
        (sql::column(&alias, name), Join { rows, alias, on, column })
    }
}

pub(super) fn both(first: Sql, second: Option<Sql>) -> Sql {
    sql::all([first].into_iter().chain(second)).expect("there is one at least")
}

/// The rows that a query computes features on.
pub(super) struct Rows<'a> {
    pub table: &'a str,
    /// A condition on `t`, which may use its row's number.
    pub only: Option<Sql>,
}

impl Rows<'_> {
    fn numbered(&self) -> Source {
        let with_all = |mut select: Select, more| {
            select.all_columns = Some(None);
            Source::subquery(select.finish(more), "t")
        };
        let number = Function::new("row_number", []).over(Vec::new(), Vec::new());
        let all = with_all(probes::from(self.table), vec![(number, ROW.to_owned())]);
        let Some(test) = self.only.clone() else { return all };
        let mut some = Select::of(all);
        some.filter.push(test);
        with_all(some, Vec::new())
    }

    fn with_terms(
        &self,
        mut select: Select,
        first: &[(Sql, String)],
        terms: &[&Term],
    ) -> Statement {
        let mut joins: Vec<(&Join, Vec<(Sql, String)>)> = Vec::new();
        for join in terms.iter().flat_map(|it| &it.joins) {
            let place = joins.iter().position(|it| it.0.alias == join.alias).unwrap_or_else(|| {
                joins.push((join, Vec::new()));
                joins.len() - 1
            });
            let new = join.column.clone().filter(|it| !joins[place].1.contains(it));
            joins[place].1.extend(new);
        }
        let own_rows =
            if self.only.is_some() { self.numbered() } else { Source::table(self.table, "t") };
        for (join, columns) in joins {
            select.add(join.source(&own_rows, columns), sql::Join::Left(join.on.clone()));
        }
        let features = terms.iter().map(|it| (it.sql.clone(), it.name.clone()));
        select.finish(first.iter().cloned().chain(features).collect())
    }

    /// For the learner: each row's number, then `more`, then the terms.
    pub fn scored(&self, more: &[(Sql, String)], terms: &[&Term]) -> Statement {
        let first = [&[(own(ROW), ROW.to_owned())], more].concat();
        self.with_terms(Select::of(self.numbered()), &first, terms)
    }

    pub fn beside_own(&self, terms: &[&Term]) -> String {
        let mut select = probes::from(self.table);
        select.all_columns = Some(None);
        text_of(self.with_terms(select, &[], terms))
    }

    /// The same, in the table's own order.
    pub fn in_order(&self, terms: &[&Term]) -> String {
        let mut select = Select::of(self.numbered());
        (select.all_columns, select.order) = (Some(Some(ROW.to_owned())), vec![(own(ROW), false)]);
        text_of(self.with_terms(select, &[], terms))
    }
}
