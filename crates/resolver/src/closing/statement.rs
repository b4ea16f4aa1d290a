//! A bank statement: the way of each row's money, and the rows that were cancelled.

use asktab_protocol::{Column, ColumnType, Table, Value};
use asktab_semantic::Exclusion;

use super::cues::{Asked, BOOK, Cue};
use super::slots::Slots;
use super::view::{View, figure_column, sum_of, top_values};
use super::{Outcome, money};
use crate::lexicon::Pack;
use crate::schema::Name;
use crate::sql::{identifier, string};

#[derive(Debug, Clone)]
pub struct Statement {
    /// Money in is above zero.
    pub signed: String,
    /// The columns that hold it.
    pub amounts: Vec<Column>,
    /// Whether more than the signs of its amounts shows that it is one.
    pub is_plain: bool,
}

/// A column of states, with those that void a row and how many rows have them.
pub struct Cancelled<'a> {
    pub column: &'a str,
    pub values: Vec<Value>,
    pub rows: u64,
}

pub fn cancelled(table: &Table) -> Option<Cancelled<'_>> {
    let is_state = |it: &&Column| it.stats.distinct.is_some_and(|count| count <= 6);
    table.columns.iter().filter(is_state).find_map(|column| {
        let void = || {
            top_values(column).iter().filter(|it| {
                BOOK.is_in(Cue::Cancelled, &it.0) && asktab_text::word_count(&it.0) <= 4
            })
        };
        let rows = void().map(|it| it.1).sum();
        (rows > 0).then(|| Cancelled {
            column: &column.name,
            values: void().map(|it| it.0.as_str().into()).collect(),
            rows,
        })
    })
}

/// A statement's cancelled rows, which the totals of its amounts leave out.
pub fn exclusion(table: &Table) -> Option<Exclusion> {
    let Cancelled { column, values, .. } = cancelled(table)?;
    let statement = Statement::of(table)?;
    let amounts = statement.amounts.iter().chain(table.columns.iter().filter(|it| is_level(it)));
    let amounts = Some(amounts.map(|it| it.name.clone()).collect());
    Some(Exclusion { column: column.to_owned(), values, amounts })
}

impl Cancelled<'_> {
    pub fn keeps(&self) -> String {
        let listed =
            Vec::from_iter(self.values.iter().map(|it| string(&it.to_string()))).join(", ");
        format!("coalesce({}, '') NOT IN ({listed})", identifier(self.column))
    }

    pub fn note(&self, table: &str, language: asktab_protocol::Language) -> String {
        let values = Vec::from_iter(self.values.iter().map(Value::to_string)).join(", ");
        asktab_phrases::fill(
            asktab_phrases::prose(
                language,
                "Cancelled rows of {0} are left out, where {1} is {2}: {3} in the whole table.",
            ),
            &[table, self.column, &values, &self.rows.to_string()],
        )
    }
}

pub fn is_level(column: &Column) -> bool {
    column.kind == ColumnType::Number
        && BOOK.is_in(Cue::Stock, &column.name)
        && ["price", "cost", "rate"].iter().all(|it| !Name::new(&column.name).mentions(it))
}

impl Statement {
    pub fn of(table: &Table) -> Option<Self> {
        let is_goods = |it: &Column| {
            ["quantity", "product"].iter().any(|concept| Name::new(&it.name).is(concept))
                && it.stats.max.as_f64().is_none_or(|it| it < 1e4)
        };
        if table.columns.iter().any(is_goods)
            || table.columns.iter().all(|it| !it.kind.is_temporal())
        {
            return None;
        }
        let figures = Vec::from_iter(table.columns.iter().filter(|it| {
            it.kind == ColumnType::Number
                && !is_level(it)
                && Name::new(&it.name).head() != Some("id")
        }));
        let headed = |cue| figures.iter().copied().find(|it| BOOK.is_whole(cue, &it.name));
        if let (Some(incoming), Some(outgoing)) = (headed(Cue::Incoming), headed(Cue::Outgoing)) {
            // Some banks write money out below zero, and a reversal has the other sign either way.
            let is_negative = outgoing.stats.max.as_f64().is_some_and(|it| it <= 0.0);
            let signed = format!(
                "coalesce({}, 0) {} coalesce({}, 0)",
                identifier(&incoming.name),
                if is_negative { '+' } else { '-' },
                identifier(&outgoing.name)
            );
            // A month's income and expenses stand on one row, and are no statement.
            let is_either = |it: &Column| {
                it.stats.blanks > 0
                    || [&it.stats.min, &it.stats.max].iter().any(|it| it.as_f64() == Some(0.0))
            };
            return (is_either(incoming) && is_either(outgoing)).then(|| Self {
                signed,
                amounts: vec![incoming.clone(), outgoing.clone()],
                is_plain: true,
            });
        }
        let amount = figures
            .iter()
            .find(|it| Name::new(&it.name).mentions("amount"))
            .or(figures.first().filter(|_| figures.len() == 1))?;
        let (own, amounts) = (identifier(&amount.name), vec![(*amount).clone()]);
        let direction = |column: &Column| {
            let way = |cue| {
                Vec::from_iter(
                    top_values(column)
                        .iter()
                        .filter(|it| BOOK.is_whole(cue, &it.0))
                        .map(|it| string(&it.0)),
                )
            };
            let [incoming, outgoing] = [Cue::Incoming, Cue::Outgoing].map(way);
            let tells_all = !incoming.is_empty()
                && !outgoing.is_empty()
                && column.stats.distinct == Some((incoming.len() + outgoing.len()) as u64)
                && column.stats.blanks == 0;
            tells_all.then(|| {
                format!(
                    "CASE WHEN {} IN ({}) THEN -abs({own}) ELSE abs({own}) END",
                    identifier(&column.name),
                    outgoing.join(", ")
                )
            })
        };
        let has_both_signs = amount
            .stats
            .min
            .as_f64()
            .zip(amount.stats.max.as_f64())
            .is_some_and(|(min, max)| min < 0.0 && max > 0.0);
        match table.columns.iter().find_map(direction) {
            Some(signed) => Some(Self { signed, amounts, is_plain: true }),
            None => has_both_signs.then(|| Self {
                signed: own,
                amounts,
                is_plain: is_from_bank(table) || table.columns.iter().any(is_level),
            }),
        }
    }
}

pub fn is_from_bank(table: &Table) -> bool {
    table
        .reading
        .titles
        .iter()
        .chain([&table.name])
        .any(|it| BOOK.is_in(Cue::Bank, it) || BOOK.is_in(Cue::Account, it))
}

/// "Excluding cancelled" asks for what is done anyway. Any other mention of them is left to be placed.
pub fn leave_out_cancelled(asked: &mut Asked, view: &mut View) {
    if asked.has(Cue::Cancelled) && !asked.has_any(&[Cue::Excluding, Cue::Negation]) {
        return;
    }
    if asked.has(Cue::Cancelled) {
        asked.take(&[Cue::Cancelled, Cue::Excluding, Cue::Negation]);
        let ends = Vec::from_iter(asked.spans(Cue::Cancelled).map(|it| it.end + 1));
        asked.cues.retain(|it| it.0 != Cue::Counted || !ends.contains(&it.1.start));
    }
    let found =
        cancelled(view.table()).map(|it| (it.keeps(), it.note(&view.table().name, asked.language)));
    if let Some((keeps, note)) = found {
        view.replace(format!("SELECT * FROM {} AS t WHERE {keeps}", view.source()));
        view.notes.push(note);
    }
}

pub fn flows(mut asked: Asked) -> Option<Outcome> {
    use Cue::{CashFlow, Inflow, Net, Outflow, Received, Spent};
    let is_strong =
        asked.has_any(&[Inflow, Outflow, CashFlow]) || asked.spans(Net).any(|it| it.len() > 3);
    let tables = asked
        .context
        .catalog
        .tables
        .iter()
        .filter(|_| is_strong || asked.has_any(&[Net, Received, Spent]));
    let statements = Vec::from_iter(
        tables
            .filter_map(|it| Some((it, Statement::of(it).filter(|it| it.is_plain || is_strong)?))),
    );
    let (table, statement) = super::chosen(&asked, statements, |it| it.0, |it| is_from_bank(it.0))?;
    let mut view = View::plain(table, asked.context.catalog);
    leave_out_cancelled(&mut asked, &mut view);
    let names =
        [asked.tell("Inflow", &[]), asked.tell("Outflow", &[]), asked.tell("Net flow", &[])]
            .map(|it| view.free_name(&it));
    let (signed, unit) = (&statement.signed, &statement.amounts[0].unit);
    let parts =
        [format!("greatest({signed}, 0)"), format!("greatest(-({signed}), 0)"), signed.clone()];
    view.set(
        names
            .iter()
            .zip(parts)
            .map(|(name, sql)| (figure_column(name, unit.clone()), sql))
            .collect(),
    );
    // Where the net is asked for, "money in less money out" only explains it.
    let wanted = match [
        asked.has_any(&[Inflow, Received]),
        asked.has_any(&[Outflow, Spent]),
        asked.has(Net),
    ] {
        [_, _, true] => vec![2, 0, 1],
        [true, false, _] => vec![0],
        [false, true, _] => vec![1],
        _ => vec![0, 1, 2],
    };
    asked.take(&[CashFlow, Inflow, Net, Outflow, Received, Spent]);
    let names = Vec::from_iter(wanted.into_iter().map(|it| names[it].clone()));
    let job = || {
        let check = money::convert(&mut asked, &mut view, &names)?;
        let mut slots = Slots::of_own(&asked, &view);
        if check.is_some() {
            slots.drop_dating(&view);
        }
        let is_other_figure = |it: &crate::intent::Quantity| {
            it.columns().iter().any(|at| {
                statement.amounts.iter().all(|own| own.name != at.column)
                    && !names.contains(&at.column)
            })
        };
        if slots.wants_percent
            || slots.figures.iter().any(is_other_figure)
            || (slots.counts && asked.has(Cue::Counted))
        {
            return Err(Pack::of(asked.language).say("unclear", &[]));
        }
        let intent =
            slots.intent(&asked, &view, names.iter().map(|it| sum_of(view.at(it))).collect())?;
        Ok(super::Job { check, ..money::by_currency(intent, view, &asked, true) }.into())
    };
    Some(Outcome { read: job(), yields: !is_strong })
}
