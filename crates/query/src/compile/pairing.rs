//! Matches the rows of two results one to one. Rows are first counted by what they are matched on, so
//! equal rows are never paired each with each, and a tie is seen as a tie.
//!
//! Each row has a line, and the second side's count below zero. A row's partner is a line, 0 where it
//! cannot be told, and blank where there is none.

use std::sync::Arc;

use asktab_protocol::{ColumnType, table_name};
use asktab_semantic::Comparator::{AtMost, Equal, Greater, Less};
use asktab_semantic::Operator::{Divide, Minus, Plus, Times};
use asktab_semantic::{Comparator, SemanticModel, TableModel};
use chrono::NaiveDate;
use sqlparser::ast::DataType;

use super::scope::Term;
use super::sql::{self, Function, Join, Select, Sql};
use super::stage::Input;
use super::values::are_alike;
use super::{Compiled, Compiler, Table};
use crate::diagnostic::Result;
use crate::{Cause, Query};

/// Two listings, and what is done with their pairs.
#[derive(Debug, Clone, PartialEq)]
pub struct Pairing {
    /// No column of one may have the name of a column of the other.
    pub sides: [Query; 2],
    /// How many of the first columns must be equal.
    pub equal: usize,
    /// How far apart the numbers in the next column may be. Where both sides have the same number, no
    /// other may take its row.
    pub within: Option<u32>,
    /// These read a row for each pair or lone row, with the columns of both sides, each side's
    /// [`Pairing::ROWS`], and [`Pairing::IS_AMBIGUOUS`].
    pub first: crate::Select,
    pub then: Vec<crate::Select>,
}

impl Pairing {
    /// The number of each side's row, or a blank where it has none in the pair.
    pub const ROWS: [&str; 2] = ["first row", "second row"];
    /// Whether a lone row had more than one possible partner.
    pub const IS_AMBIGUOUS: &str = "is ambiguous";

    pub fn compile(&self, model: &SemanticModel, today: NaiveDate) -> Result<Compiled> {
        let mut compiler = Compiler::new(model, today);
        let [first, second] = self.sides.each_ref().map(|it| {
            let stage = compiler.query(it, None, false)?;
            Ok(compiler.keep(stage))
        });
        let (first, second): (Result<_>, Result<_>) = (first, second);
        let sides = [first?, second?];
        let width = self.equal + usize::from(self.within.is_some());
        let pairs = sides[0].columns.iter().zip(&sides[1].columns).take(width);
        if pairs.filter(|(a, b)| are_alike(a.kind, b.kind)).count() < width {
            return Err(Cause::UnlikeSides.at(&self.sides[1]));
        }
        let input = |table| Input { table: Some(table), enclosing: None };
        let table = compiler.paired(&sides, self.equal, self.within);
        let mut stage = compiler.stage(&self.first, &input(table), false)?;
        for select in &self.then {
            let table = compiler.keep(stage);
            stage = compiler.stage(select, &input(table), false)?;
        }
        Ok(compiler.finish(stage, &[]))
    }
}

fn sign(value: &Sql, comparator: Comparator) -> Sql {
    sql::compare(value.clone(), comparator, sql::int(0))
}

fn either(test: Sql, then: Sql, otherwise: Sql) -> Sql {
    sql::case([(test, then)], Some(otherwise))
}

fn both(one: Sql, other: Sql) -> Sql {
    sql::all([one, other]).unwrap_or_else(sql::null)
}

fn named<const N: usize>(shown: [(Sql, &str); N]) -> Vec<(Sql, String)> {
    shown.into_iter().map(|(value, name)| (value, name.to_owned())).collect()
}

/// A row beside a cell, which holds the rows that are equal in what they are matched on.
struct Meeting {
    line: Sql,
    size: Sql,
    low: Sql,
    high: Sql,
}

impl Meeting {
    fn of(rows: &str, cells: &str) -> Self {
        let [size, low, high] = ["size", "low", "high"].map(|it| sql::column(cells, it));
        Self { line: sql::column(rows, "line"), size, low, high }
    }

    /// Whether the cell holds a row of the other side.
    fn is_opposite(&self) -> Sql {
        either(sign(&self.line, Greater), sign(&self.low, Less), sign(&self.high, Greater))
    }

    fn has_both_sides(&self) -> Sql {
        both(sign(&self.low, Less), sign(&self.high, Greater))
    }

    /// The partner that such a cell offers.
    fn offer(&self) -> Sql {
        let most = either(self.has_both_sides(), sql::int(2), sql::int(1));
        let is_crowded = sql::compare(self.size.clone(), Greater, most);
        let arms = [(is_crowded, sql::int(0)), (sign(&self.line, Greater), self.low.clone())];
        sql::case(arms, Some(self.high.clone()))
    }
}

impl Compiler<'_> {
    fn paired(&mut self, sides: &[Table; 2], equal: usize, within: Option<u32>) -> Table {
        let all = sides.iter().flat_map(|it| &it.columns);
        let line = table_name("line", all.map(|it| it.name.as_str()));
        let lined = [0, 1].map(|nth| self.lined(&sides[nth], &line, [1, -1][nth]));
        let keys = Vec::from_iter(
            (0..equal + usize::from(within.is_some())).map(|it| format!("key {it}")),
        );
        let [first, second] = [0, 1].map(|nth| {
            let own = |name: &str| sql::column(&lined[nth], name);
            let shown = sides[nth].columns.iter().map(|it| own(&it.name)).zip(keys.clone());
            Select::from(&lined[nth]).finish(shown.chain(named([(own(&line), "line")])).collect())
        });
        let rows = self.define("both sides", sql::stacked(first, second));

        let mut cells = Select::from(&rows);
        let grouped = Vec::from_iter(keys.iter().map(|it| (sql::column(&rows, it), it.clone())));
        cells.group = Some(grouped.iter().map(|it| it.0.clone()).collect());
        let [low, high] = ["min", "max"].map(|it| sql::call(it, [sql::column(&rows, "line")]));
        let figures =
            named([(Function::count_rows().into(), "size"), (low, "low"), (high, "high")]);
        let cells = self.define("cells", cells.finish([grouped, figures].concat()));

        let decided = match within {
            Some(reach) => self.decided_within(&rows, &cells, &keys, reach),
            None => self.decided_by_keys(&rows, &cells, &keys),
        };
        self.pairs(&decided, sides, &lined, &line)
    }

    fn lined(&mut self, side: &Table, line: &str, sign: i32) -> String {
        let number = Function::new("row_number", []).over(Vec::new(), Vec::new());
        let number =
            sql::arithmetic(sql::int(sign), Times, sql::cast(number, DataType::BigInt(None)));
        let own =
            side.columns.iter().map(|it| (sql::column(&side.name, &it.name), it.name.clone()));
        let shown = own.chain(named([(number, line)])).collect();
        self.define("side", Select::from(&side.name).finish(shown))
    }

    /// Each `line` with its `partner`. A pair stands once, under its first side's line.
    fn decided_by_keys(&mut self, rows: &str, cells: &str, keys: &[String]) -> String {
        let mut select = Select::from(rows);
        select.join(cells, |_| sql::all(same(rows, cells, keys)).map_or(Join::Cross, Join::Left));
        let meeting = Meeting::of(rows, cells);
        let partner = sql::case([(meeting.is_opposite(), meeting.offer())], None);
        let is_lone = sign(&sql::call("coalesce", [partner.clone(), sql::int(0)]), Equal);
        select.filter.extend(sql::any([sign(&meeting.line, Greater), is_lone]));
        self.define("decided", select.finish(named([(meeting.line, "line"), (partner, "partner")])))
    }

    /// The same where the last key need only be near. Each row names its one possible partner, and two
    /// that name each other are a pair.
    fn decided_within(&mut self, rows: &str, cells: &str, keys: &[String], reach: u32) -> String {
        let (near, equal) = keys.split_last().expect("one key is the near one");
        // The numbers are cut into spans so wide that a cell reaches into just two, which makes "near"
        // an equality.
        let span = |value: Sql| {
            let steps = sql::arithmetic(value, Divide, sql::int((2 * reach).max(1)));
            sql::cast(sql::call("floor", [steps]), DataType::BigInt(None))
        };
        let reaching = |operator| {
            let names = keys.iter().map(String::as_str).chain(["size", "low", "high"]);
            let own = names.map(|it| (sql::column(cells, it), it.to_owned()));
            let end = span(sql::arithmetic(sql::column(cells, near), operator, sql::int(reach)));
            Select::from(cells).finish(own.chain(named([(end, "span")])).collect())
        };
        let spans =
            if reach == 0 { reaching(Plus) } else { sql::stacked(reaching(Minus), reaching(Plus)) };
        let spans = self.define("spans", spans);

        let meeting = Meeting::of(rows, &spans);
        let [own, other] = [rows, &spans].map(|it| sql::column(it, near));
        let is_same = sql::same(own.clone(), other.clone(), false);
        let apart = sql::call("abs", [sql::arithmetic(other, Minus, own.clone())]);
        let tests = same(rows, &spans, equal)
            .chain([
                sql::same(sql::column(&spans, "span"), span(own), false),
                sql::compare(apart, AtMost, sql::int(reach)),
                meeting.is_opposite(),
            ])
            .chain(sql::any([is_same.clone(), sql::not(meeting.has_both_sides(), false)]));
        let on = sql::all(tests);
        let mut offers = Select::from(rows);
        offers.join(&spans, |_| on.map_or(Join::Cross, Join::Left));
        let shown = [(meeting.offer(), "offer"), (meeting.line, "line"), (is_same, "is same")];
        let offers = self.define("offers", offers.finish(named(shown)));

        let [line, offer, is_same] =
            ["line", "offer", "is same"].map(|it| sql::column(&offers, it));
        let count_is = |of: &Sql, comparator| {
            sql::compare(sql::call("count", [of.clone()]), comparator, sql::int(1))
        };
        let exact = sql::call("max", [sql::case([(is_same, offer.clone())], None)]);
        let only = either(count_is(&offer, Greater), sql::int(0), sql::call("max", [offer]));
        let mut chosen = Select::from(&offers);
        chosen.group = Some(vec![line.clone()]);
        let shown = [(line, "own"), (sql::call("coalesce", [exact, only]), "other")];
        let chosen = self.define("chosen", chosen.finish(named(shown)));

        let [own, other] = ["own", "other"].map(|it| sql::column(&chosen, it));
        let mut decided = Select::from(&chosen);
        let ends = [[&own, &other], [&other, &own]];
        decided.group =
            Some(ends.map(|[a, b]| either(sign(&own, Greater), a.clone(), b.clone())).into());
        let is_pair = sql::compare(Function::count_rows().into(), Equal, sql::int(2));
        let arms =
            [(is_pair, sql::call("min", [own.clone()])), (count_is(&other, Equal), sql::int(0))];
        let shown = [(sql::call("max", [own]), "line"), (sql::case(arms, None), "partner")];
        self.define("decided", decided.finish(named(shown)))
    }

    fn pairs(
        &mut self,
        decided: &str,
        sides: &[Table; 2],
        lined: &[String; 2],
        line: &str,
    ) -> Table {
        let [own, partner] = ["line", "partner"].map(|it| sql::column(decided, it));
        let second = either(sign(&own, Greater), partner.clone(), own.clone());
        let mut select = Select::from(decided);
        let is_ambiguous = sign(&sql::call("coalesce", [partner, sql::int(1)]), Equal);
        let mut terms =
            vec![Term::new(is_ambiguous, ColumnType::Boolean, false).named(Pairing::IS_AMBIGUOUS)];
        for (nth, wanted) in [own, second].into_iter().enumerate() {
            let column = |name: &str| sql::column(&lined[nth], name);
            select.join(&lined[nth], |_| Join::Left(sql::same(column(line), wanted, false)));
            let row = sql::call("abs", [column(line)]);
            terms.push(Term::new(row, ColumnType::Number, true).named(Pairing::ROWS[nth]));
            terms.extend(sides[nth].columns.iter().map(|it| Term::like(column(&it.name), it)));
        }
        let shown = terms.iter().map(|it| (it.sql.clone(), it.column.name.clone()));
        let name = self.define("pairs", select.finish(shown.collect()));
        let mut columns = Vec::from_iter(terms.into_iter().map(|it| it.column));
        columns.iter_mut().skip(1).for_each(|it| (it.has_blanks, it.currency) = (true, None));
        Arc::new(TableModel { name, columns, ..TableModel::default() })
    }
}

fn same<'a>(one: &'a str, other: &'a str, keys: &'a [String]) -> impl Iterator<Item = Sql> + 'a {
    keys.iter().map(move |it| sql::same(sql::column(one, it), sql::column(other, it), false))
}
