//! A possible feature, and the queries that compute any set of them on the training or the test table.

use asktab_protocol::ColumnRef;
use asktab_sql::quote_name;

use super::columns::named;
use super::ground::Ground;
use super::routes::{Hop, Route};

pub(super) const ROW: &str = "#row";
/// Stands in a join for the rows that features are computed on. No name or value holds it.
const OWN_ROWS: &str = "\0rows\0";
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

/// Every kind gives at most one row for each of the table's own.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Join {
    before: String,
    /// What a subquery computes. Joins that differ only here are written as one.
    column: Option<String>,
    after: String,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Term {
    pub family: Family,
    pub name: String,
    pub meaning: String,
    /// An expression over the table, which is called `t`, and the joins.
    pub sql: String,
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
    fn hop(&self, hop: &Hop, from: &str, date: Option<&str>) -> String {
        let sheet = &self.sheets[hop.sheet];
        // An account that was opened that day is known; the day's events may not be yet.
        let sign = if hop.fan == 1.0 { "<=" } else { "<" };
        let earlier = sheet
            .clock()
            .zip(date)
            .map(|(own, date)| format!(" AND {} {sign} {date}", own.sql(&hop.alias)));
        format!(
            "JOIN {} AS {} ON {} = {from}{}",
            quote_name(&sheet.name),
            quote_name(&hop.alias),
            named(&hop.alias, &hop.key),
            earlier.unwrap_or_default()
        )
    }

    fn hops(&self, route: &Route, first_key: String, date: Option<&str>) -> Vec<String> {
        let keys = [first_key]
            .into_iter()
            .chain(route.0.windows(2).map(|it| named(&it[0].alias, &it[1].from)));
        route.0.iter().zip(keys).map(|(hop, from)| self.hop(hop, &from, date)).collect()
    }

    pub fn look_up(&self, route: &Route) -> Vec<Join> {
        let date = self.as_of.as_ref().map(|it| it.sql("t"));
        let joins = self.hops(route, named("t", &route.0[0].from), date.as_deref()).into_iter();
        joins
            .map(|it| Join { before: format!("LEFT {it}"), column: None, after: String::new() })
            .collect()
    }

    /// What an aggregate over a route knows the row's own date as, if it is cut there.
    pub fn date_within(&self, route: &Route) -> Option<&'static str> {
        (self.as_of.is_some() && self.is_dated(route)).then_some("k.as_of")
    }

    /// Gives the aggregate's column, and the join that brings it.
    pub fn summary(&self, route: &Route, name: &str, aggregate: &str) -> (String, Join) {
        let (key, alias) = (named("t", &route.0[0].from), format!("{} summary", route.end().alias));
        let date = self.date_within(route).and(self.as_of.as_ref()).map(|it| it.sql("t"));
        let (spine, keys, tie) = match &date {
            Some(date) => (
                format!("{key} AS id, {date} AS as_of"),
                "k.id, k.as_of",
                format!(" AND {} = {date}", named(&alias, "as_of")),
            ),
            None => (format!("{key} AS id"), "k.id", String::new()),
        };
        let hops = self.hops(route, "k.id".to_owned(), self.date_within(route)).join(" ");
        let join = Join {
            before: format!("LEFT JOIN (SELECT {keys}"),
            column: Some(format!("{aggregate} AS {}", quote_name(name))),
            after: format!(
                " FROM (SELECT DISTINCT {spine} FROM {OWN_ROWS} AS t) AS k {hops} GROUP BY {keys}) AS {} ON {} = {key}{tie}",
                quote_name(&alias),
                named(&alias, "id")
            ),
        };
        (named(&alias, name), join)
    }

    /// The groups are always the training table's, so that a test row gets the same figure.
    pub fn group(&self, by: &str, name: &str, aggregate: &str) -> (String, Join) {
        let (key, alias) = (named("t", by), format!("by {by}"));
        let join = Join {
            before: format!("LEFT JOIN (SELECT {key} AS id"),
            column: Some(format!("{aggregate} AS {}", quote_name(name))),
            after: format!(
                " FROM {} AS t GROUP BY 1) AS {} ON {} = {key}",
                quote_name(&self.sheets[0].name),
                quote_name(&alias),
                named(&alias, "id")
            ),
        };
        (named(&alias, name), join)
    }
}

/// The rows that a query computes features on.
pub(super) struct Rows<'a> {
    pub table: &'a str,
    /// A condition on `t`, which may use its row's number.
    pub only: Option<String>,
}

impl Rows<'_> {
    fn numbered(&self) -> String {
        let all = format!(
            "(SELECT *, row_number() OVER () AS {} FROM {})",
            quote_name(ROW),
            quote_name(self.table)
        );
        self.only
            .as_ref()
            .map_or(all.clone(), |test| format!("(SELECT * FROM {all} AS t WHERE {test})"))
    }

    fn select(&self, first: &str, from: &str, terms: &[&Term]) -> String {
        let mut joins: Vec<(&Join, Vec<&str>)> = Vec::new();
        for join in terms.iter().flat_map(|it| &it.joins) {
            let place = joins
                .iter()
                .position(|it| (&it.0.before, &it.0.after) == (&join.before, &join.after));
            let place = place.unwrap_or_else(|| {
                joins.push((join, Vec::new()));
                joins.len() - 1
            });
            let new = join.column.as_deref().filter(|it| !joins[place].1.contains(it));
            joins[place].1.extend(new);
        }
        let own_rows = if self.only.is_some() { self.numbered() } else { quote_name(self.table) };
        let written = |(join, columns): &(&Join, Vec<&str>)| {
            let columns = String::from_iter(columns.iter().flat_map(|it| [", ", it]));
            format!(" {}{columns}{}", join.before, join.after.replacen(OWN_ROWS, &own_rows, 1))
        };
        let columns = String::from_iter(
            terms.iter().map(|it| format!(", {} AS {}", it.sql, quote_name(&it.name))),
        );
        format!(
            "SELECT {first}{columns} FROM {from} AS t{}",
            String::from_iter(joins.iter().map(written))
        )
    }

    /// For the learner: each row's number, then `more`, then the terms.
    pub fn scored(&self, more: &[String], terms: &[&Term]) -> String {
        self.select(&[&[named("t", ROW)], more].concat().join(", "), &self.numbered(), terms)
    }

    pub fn beside_own(&self, terms: &[&Term]) -> String {
        self.select("t.*", &quote_name(self.table), terms)
    }

    /// The same, in the table's own order.
    pub fn in_order(&self, terms: &[&Term]) -> String {
        let own = format!("t.* EXCLUDE ({})", quote_name(ROW));
        format!("{} ORDER BY {}", self.select(&own, &self.numbered(), terms), named("t", ROW))
    }
}
