//! Aggregates of the many rows that a route leads to.

use asktab_protocol::ColumnRef;
use asktab_query::sql::{self, Comparator, Function, Sql, as_fraction, int};
use asktab_sql::literal_of;

use super::candidates::{MOST_COLUMNS, Names};
use super::columns::{Kind, Usable, days_between};
use super::ground::Ground;
use super::routes::{Hop, Route};
use super::terms::{Family, Term};

const WINDOWS: [u32; 4] = [7, 30, 90, 365];
/// Of one route: the conditions on its rows, and the numbers that are added up under each.
const MOST_SUBSETS: usize = 60;
const MOST_SUBSET_NUMBERS: usize = 3;

/// Some of the linked rows.
struct Subset {
    test: Sql,
    name: String,
    /// The rows, in words.
    rows: String,
    reads: ColumnRef,
}

struct Writer<'a> {
    ground: &'a Ground,
    route: &'a Route,
    names: &'a mut Names,
    terms: Vec<Term>,
}

impl Writer<'_> {
    /// With no linked row, a count or a total is 0 and anything else is blank.
    fn add(
        &mut self,
        family: Family,
        name: &[&str],
        meaning: String,
        aggregate: Sql,
        reads: &[ColumnRef],
    ) {
        let name = self.names.give(&[&[&*self.route.end().alias], name].concat());
        let adds_up = matches!(&aggregate, Sql::Function(call) if ["count", "sum"].contains(&&*call.name.to_string()));
        let (column, join) = self.ground.summary(self.route, &name, aggregate);
        let sql = if adds_up { sql::call("coalesce", [column, int(0)]) } else { column };
        self.terms.push(Term {
            name,
            meaning,
            sql,
            joins: vec![join],
            ..self.ground.along(self.route, family, reads)
        });
    }
}

impl Ground {
    pub fn linked_rows(&self, route: &Route) -> String {
        match self.as_of.as_ref().filter(|_| self.is_dated(route)) {
            Some(date) => self
                .voice
                .tell("the linked rows in {0} before {1}", &[&self.place(route), date.name()]),
            None => self.voice.tell("the linked rows in {0}", &[&self.place(route)]),
        }
    }

    fn columns<'a>(&'a self, hop: &'a Hop) -> impl Iterator<Item = (&'a Usable, Sql, ColumnRef)> {
        let sheet = &self.sheets[hop.sheet];
        let columns = sheet.columns.iter().filter(|it| it.name() != hop.key).take(MOST_COLUMNS);
        columns.map(|it| (it, it.sql(&hop.alias), sheet.at(it)))
    }

    pub fn summaries(&self, route: &Route, names: &mut Names) -> Vec<Term> {
        let (voice, end, rows) = (self.voice, route.end(), self.linked_rows(route));
        let mut out = Writer { ground: self, route, names, terms: Vec::new() };
        // After a look-up there are as many rows as before it.
        let is_new = end.fan > 1.0
            || self.sheets[end.sheet].rows < self.sheets[route.0[0].sheet].rows / 2
                && self.sheets[end.sheet].clock().is_some();
        if is_new {
            out.add(
                Family::Summary,
                &["count"],
                voice.tell("the number of {0}", &[&rows]),
                Function::count_rows().into(),
                &[],
            );
        }
        let mut subsets = Vec::new();
        for (column, cell, at) in self.columns(end) {
            let (name, words) = (column.name(), [column.name(), &rows]);
            let folds = match column.kind {
                Kind::Number => vec![
                    ("avg", voice.tell("the average of {0} over {1}", &words)),
                    ("sum", voice.tell("the total of {0} over {1}", &words)),
                    ("max", voice.tell("the highest {0} among {1}", &words)),
                    ("min", voice.tell("the lowest {0} among {1}", &words)),
                    ("stddev", voice.tell("the standard deviation of {0} over {1}", &words)),
                ],
                _ => Vec::new(),
            };
            for (fold, meaning) in folds {
                out.add(
                    Family::Summary,
                    &[fold, name],
                    meaning,
                    sql::call(fold, [as_fraction(cell.clone())]),
                    std::slice::from_ref(&at),
                );
            }
            if matches!(column.kind, Kind::Label | Kind::Key) && !column.column.stats.unique {
                let meaning = voice.tell("the number of different values of {0} among {1}", &words);
                out.add(
                    Family::Summary,
                    &["distinct", name],
                    meaning,
                    Function::count_distinct(cell.clone()).into(),
                    std::slice::from_ref(&at),
                );
            }
            subsets.extend(column.values().into_iter().map(|value| Subset {
                test: sql::same(cell.clone(), literal_of(&value), false),
                name: format!("{name} {value}"),
                rows: voice.tell("{0} where {1} is {2}", &[&rows, name, &voice.label(&value)]),
                reads: at.clone(),
            }));
        }
        subsets.truncate(MOST_SUBSETS);
        for Subset { test, name, rows, reads } in &subsets {
            let share = sql::call("avg", [sql::case([(test.clone(), int(1))], Some(int(0)))]);
            out.add(
                Family::Summary,
                &["share", name],
                voice.tell("the share, from 0 to 1, of {0}", &[rows]),
                share,
                std::slice::from_ref(reads),
            );
        }
        let dated =
            route.0.iter().rev().find_map(|hop| Some((hop, self.sheets[hop.sheet].clock()?)));
        if let Some((hop, clock)) = dated.filter(|_| is_new) {
            let (now, shown) = self
                .date_within(route)
                .zip(self.as_of.as_ref())
                .map_or_else(|| clock.latest(), |(sql, it)| (sql, it.name().to_owned()));
            let (age, reads) =
                (days_between(clock.sql(&hop.alias), now), self.sheets[hop.sheet].at(clock));
            let ends = [
                (
                    "min",
                    "days since last",
                    voice.tell("days from the last of {0} to {1}", &[&rows, &shown]),
                ),
                (
                    "max",
                    "days since first",
                    voice.tell("days from the first of {0} to {1}", &[&rows, &shown]),
                ),
            ];
            for (fold, name, meaning) in ends {
                out.add(
                    Family::Summary,
                    &[name],
                    meaning,
                    sql::call(fold, [age.clone()]),
                    std::slice::from_ref(&reads),
                );
            }
            subsets.extend(WINDOWS.map(|days| Subset {
                test: sql::compare(age.clone(), Comparator::AtMost, int(days)),
                name: format!("last {days} days"),
                rows:
                    voice.tell("{0}, within {1} days of {2}", &[&rows, &days.to_string(), &shown]),
                reads: reads.clone(),
            }));
        }
        // An order's amount may be added up by its product's category, but not once for each of its items.
        let measured =
            route.0.iter().rfind(|it| it.fan > 1.0).into_iter().flat_map(|hop| self.columns(hop));
        let numbers = Vec::from_iter(
            measured
                .filter(|it| it.0.kind == Kind::Number && it.0.values().is_empty())
                .take(MOST_SUBSET_NUMBERS),
        );
        for Subset { test, name, rows, reads } in &subsets {
            let passing = |value| sql::case([(test.clone(), value)], None);
            let count = sql::call("count", [passing(int(1))]);
            out.add(
                Family::Subset,
                &["count", name],
                voice.tell("the number of {0}", &[rows]),
                count,
                std::slice::from_ref(reads),
            );
            for (column, cell, at) in &numbers {
                let words = [column.name(), rows];
                for (fold, meaning) in [
                    ("sum", voice.tell("the total of {0} over {1}", &words)),
                    ("avg", voice.tell("the average of {0} over {1}", &words)),
                ] {
                    let aggregate = sql::call(fold, [passing(as_fraction(cell.clone()))]);
                    out.add(
                        Family::Subset,
                        &[fold, column.name(), name],
                        meaning,
                        aggregate,
                        &[reads.clone(), at.clone()],
                    );
                }
            }
        }
        out.terms
    }
}
