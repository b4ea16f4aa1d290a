//! The features that are tried with no model. The same tables always give the same ones, in one order.

use std::collections::HashSet;

use asktab_protocol::ColumnRef;
use asktab_query::sql::{self, Function, Operator, int};

use super::columns::{Form, Kind, Usable, days_between};
use super::ground::Ground;
use super::routes::Route;
use super::terms::{Family, Term, slug};

/// Of one table.
pub(super) const MOST_COLUMNS: usize = 40;
const MOST_GROUPINGS: usize = 6;

/// Gives out names that neither a column nor an earlier candidate has.
pub(super) struct Names(HashSet<String>);

impl Names {
    pub fn beside<'a>(taken: impl Iterator<Item = &'a str>) -> Self {
        Self(taken.chain(["id", "as_of"]).map(str::to_lowercase).collect())
    }

    pub fn give(&mut self, parts: &[&str]) -> String {
        let stem = slug(&parts.join(" "));
        let mut names = [stem.clone()].into_iter().chain((2..).map(|it| format!("{stem}_{it}")));
        names.find(|it| self.0.insert(it.clone())).unwrap_or(stem)
    }
}

impl Ground {
    /// One of the training table's columns. It is what features are made of, and never one itself.
    pub fn own(&self, column: &Usable) -> Term {
        Term {
            family: Family::LookUp,
            name: column.name().to_owned(),
            meaning: column.name().to_owned(),
            sql: column.sql("t"),
            joins: Vec::new(),
            reads: vec![self.sheets[0].at(column)],
            is_number: column.kind == Kind::Number,
            is_earlier: false,
        }
    }

    /// "cards, through accounts".
    pub fn place(&self, route: &Route) -> String {
        let names =
            Vec::from_iter(route.0.iter().rev().map(|it| self.sheets[it.sheet].name.as_str()));
        if names.len() == 1 {
            names[0].to_owned()
        } else {
            self.voice.tell("{0}, through {1}", &names)
        }
    }

    /// A term over a route, with its words and its SQL still to come.
    pub fn along(&self, route: &Route, family: Family, columns: &[ColumnRef]) -> Term {
        let tables = route.0.iter().map(|it| ColumnRef::new(&self.sheets[it.sheet].name, ""));
        Term {
            family,
            name: String::new(),
            meaning: String::new(),
            sql: sql::null(),
            joins: if route.is_look_up() { self.look_up(route) } else { Vec::new() },
            reads: columns.iter().cloned().chain(tables.rev()).collect(),
            is_number: true,
            is_earlier: !route.is_look_up() && self.date_within(route).is_some(),
        }
    }

    pub fn first_order(&self, names: &mut Names) -> Vec<Term> {
        let mut terms = self.of_own_dates(names);
        for route in &self.routes {
            terms.extend(if route.is_look_up() {
                self.looked_up(route, names)
            } else {
                self.summaries(route, names)
            });
        }
        terms.sort_by_key(|it| it.family);
        terms
    }

    fn looked_up(&self, route: &Route, names: &mut Names) -> Vec<Term> {
        let (hop, voice, place) = (route.end(), self.voice, self.place(route));
        let sheet = &self.sheets[hop.sheet];
        let term = |column: &Usable| {
            let plain = Term {
                sql: column.sql(&hop.alias),
                ..self.along(route, Family::LookUp, &[sheet.at(column)])
            };
            let meaning = voice.tell("{0} of the linked row in {1}", &[column.name(), &place]);
            if !column.is_moment() {
                return Term {
                    name: names.give(&[&hop.alias, column.name()]),
                    meaning,
                    is_number: column.kind == Kind::Number,
                    ..plain
                };
            }
            let (end, shown) = self
                .as_of
                .as_ref()
                .map_or_else(|| column.latest(), |it| (it.sql("t"), it.name().to_owned()));
            Term {
                name: names.give(&["days since", &hop.alias, column.name()]),
                meaning: voice.tell("days from {0} to {1}", &[&meaning, &shown]),
                sql: days_between(plain.sql.clone(), end),
                ..plain
            }
        };
        let mut terms = Vec::from_iter(
            sheet.columns.iter().filter(|it| it.kind != Kind::Key).take(5 * MOST_COLUMNS).map(term),
        );
        terms.push(Term {
            name: names.give(&["has", &hop.alias]),
            meaning: voice.tell("1 if there is a linked row in {0}, and otherwise 0", &[&place]),
            sql: sql::case(
                [(sql::is_blank(sql::column(&hop.alias, &hop.key)), int(0))],
                Some(int(1)),
            ),
            ..self.along(route, Family::LookUp, &[])
        });
        terms
    }

    fn of_own_dates(&self, names: &mut Names) -> Vec<Term> {
        let (voice, mut terms) = (self.voice, Vec::new());
        let dates =
            Vec::from_iter(self.sheets[0].columns.iter().filter(|it| it.is_moment()).take(8));
        for (place, date) in dates.iter().enumerate() {
            let (own, name) =
                (Term { family: Family::Date, is_number: true, ..self.own(date) }, date.name());
            let parts = [
                ("month", "month", voice.tell("the month of {0}, from 1 to 12", &[name])),
                ("isodow", "weekday", voice.tell("the weekday of {0}, where Monday is 1", &[name])),
                ("day", "day", voice.tell("the day of the month of {0}", &[name])),
                ("hour", "hour", voice.tell("the hour of {0}", &[name])),
            ];
            for (part, word, meaning) in parts
                .into_iter()
                .filter(|it| it.0 != "hour" || date.kind == Kind::Moment(Form::Time))
            {
                terms.push(Term {
                    name: names.give(&[name, word]),
                    meaning,
                    sql: sql::call("date_part", [sql::text(part), own.sql.clone()]),
                    ..own.clone()
                });
            }
            for other in &dates[..place] {
                terms.push(Term {
                    name: names.give(&["days", other.name(), "to", name]),
                    meaning: voice.tell("days from {0} to {1}", &[other.name(), name]),
                    sql: days_between(other.sql("t"), own.sql.clone()),
                    reads: vec![self.sheets[0].at(other), self.sheets[0].at(date)],
                    ..own.clone()
                });
            }
        }
        terms
    }

    /// A dated row's group would hold later rows, so dated tables get none.
    pub fn of_groups(&self, numbers: &[&Term], names: &mut Names) -> Vec<Term> {
        let (voice, own, mut terms) = (self.voice, &self.sheets[0], Vec::new());
        for by in own
            .columns
            .iter()
            .filter(|it| self.as_of.is_none() && it.makes_groups(own.rows))
            .take(MOST_GROUPINGS)
        {
            let (name, plain) = (
                names.give(&["rows with same", by.name()]),
                Term { family: Family::Group, is_number: true, ..self.own(by) },
            );
            let (count, join) = self.group(by.name(), &name, Function::count_rows().into());
            let meaning =
                voice.tell("the number of rows in {0} with the same {1}", &[&own.name, by.name()]);
            terms.push(Term {
                name,
                meaning,
                sql: sql::call("coalesce", [count, int(0)]),
                joins: vec![join],
                ..plain.clone()
            });
            for number in numbers {
                let name = names.give(&[&number.name, "against", by.name()]);
                let (mean, join) =
                    self.group(by.name(), &name, sql::call("avg", [number.sql.clone()]));
                terms.push(Term {
                    name,
                    meaning: voice.tell(
                        "{0}, less its average over the rows in {1} with the same {2}",
                        &[&number.name, &own.name, by.name()],
                    ),
                    sql: sql::arithmetic(number.sql.clone(), Operator::Minus, mean),
                    joins: vec![join],
                    reads: [&number.reads[..], &plain.reads].concat(),
                    ..plain.clone()
                });
            }
        }
        terms
    }

    pub fn of_pairs(&self, numbers: &[&Term], names: &mut Names) -> Vec<Term> {
        let (voice, mut terms) = (self.voice, Vec::new());
        for (a, b) in numbers
            .iter()
            .enumerate()
            .flat_map(|(place, a)| numbers[place + 1..].iter().map(move |b| (a, b)))
        {
            let [first, second] = [a, b].map(|it| {
                if it.joins.is_empty() && it.meaning == it.name {
                    it.meaning.clone()
                } else {
                    format!("({})", it.meaning)
                }
            });
            let ways = [
                (Operator::Divide, "per", voice.tell("{0} divided by {1}", &[&first, &second])),
                (Operator::Minus, "minus", voice.tell("{0} minus {1}", &[&first, &second])),
                (Operator::Times, "times", voice.tell("{0} times {1}", &[&first, &second])),
            ];
            terms.extend(ways.map(|(sign, word, meaning)| Term {
                family: Family::Pair,
                name: names.give(&[&a.name, word, &b.name]),
                meaning,
                sql: sql::arithmetic(sql::as_fraction(a.sql.clone()), sign, b.sql.clone()),
                joins: [&a.joins[..], &b.joins].concat(),
                reads: [&a.reads[..], &b.reads].concat(),
                is_number: true,
                is_earlier: a.is_earlier && b.is_earlier,
            }));
        }
        terms
    }
}
