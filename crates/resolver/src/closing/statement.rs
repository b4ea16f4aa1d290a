//! A bank statement: the way of each row's money, and the rows that were cancelled.

use asktab_protocol::{Column, ColumnType, Table, Value};
use asktab_query::{Expr, RowFunction};
use asktab_semantic::{Comparator, Exclusion};

use super::cues::{Asked, BOOK, Cue};
use super::slots::Slots;
use super::view::{View, figure_column, sum_of, top_values};
use super::{Outcome, money};
use crate::lexicon::Pack;
use crate::schema::Name;

#[derive(Debug, Clone)]
pub struct Statement {
    /// Money in is above zero.
    pub signed: Expr,
    /// The columns that hold it.
    pub amounts: Vec<Column>,
    /// Whether more than the signs of its amounts shows that it is one.
    pub is_plain: bool,
}

/// The rows that a column of states voids.
pub fn cancelled(table: &Table) -> Option<Exclusion> {
    let is_state = |it: &&Column| it.stats.distinct.is_some_and(|count| count <= 6);
    let is_void = |it: &&str| BOOK.is_in(Cue::Cancelled, it) && asktab_text::word_count(it) <= 4;
    table.columns.iter().filter(is_state).find_map(|column| {
        let states = top_values(column).iter().map(|it| it.0.as_str());
        let values = Vec::from_iter(states.filter(is_void).map(Value::from));
        (!values.is_empty()).then(|| Exclusion {
            column: column.name.clone(),
            values,
            amounts: None,
            is_subtracted: false,
        })
    })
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
                // A bank's products are a current and a savings account.
                && (it.kind == ColumnType::Number || it.stats.distinct.is_none_or(|it| it > 2))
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
            let [plus, minus] =
                [incoming, outgoing].map(|it| Expr::column(&it.name).or_else(Expr::number(0.0)));
            let signed = if is_negative { plus + minus } else { plus - minus };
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
        let amounts = || figures.iter().filter(|it| Name::new(&it.name).mentions("amount"));
        let amount = (amounts().find(|it| BOOK.is_in(Cue::Paid, &it.name)))
            .or(amounts().next())
            .or(figures.first().filter(|_| figures.len() == 1))?;
        let (own, amounts) = (Expr::column(&amount.name), vec![(*amount).clone()]);
        let direction = |column: &Column| {
            let way = |cue| {
                Vec::from_iter(
                    top_values(column)
                        .iter()
                        .filter(|it| BOOK.is_whole(cue, &it.0))
                        .map(|it| Expr::literal(it.0.as_str())),
                )
            };
            let [incoming, outgoing] = [Cue::Incoming, Cue::Outgoing].map(way);
            let is_all_marks =
                column.stats.distinct == Some((incoming.len() + outgoing.len()) as u64);
            let (marks, size) = (Expr::column(&column.name), own.clone().apply(RowFunction::Abs));
            let spent = Expr::number(0.0) - size.clone();
            match (incoming.is_empty(), outgoing.is_empty(), column.stats.blanks) {
                _ if !is_all_marks => None,
                (false, false, 0) => Some(marks.one_of(outgoing).choose(spent, size)),
                // A card's statement marks only its credits.
                (false, true, 1..) => Some(marks.one_of(incoming).choose(size, spent)),
                _ => None,
            }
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
pub fn take_exclusion(asked: &mut Asked) {
    if asked.has(Cue::Cancelled) && asked.has_any(&[Cue::Excluding, Cue::Negation]) {
        asked.take(&[Cue::Cancelled, Cue::Excluding, Cue::Negation]);
        let ends = Vec::from_iter(asked.spans(Cue::Cancelled).map(|it| it.end + 1));
        asked.cues.retain(|it| it.0 != Cue::Counted || !ends.contains(&it.1.start));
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
    take_exclusion(&mut asked);
    let names =
        [asked.tell("Inflow", &[]), asked.tell("Outflow", &[]), asked.tell("Net flow", &[])]
            .map(|it| view.free_name(&it));
    let (signed, unit) = (&statement.signed, &statement.amounts[0].unit);
    let zero = || Expr::number(0.0);
    let way = |sign, size| Expr::compare(signed.clone(), sign, zero()).choose(size, zero());
    let parts = [
        way(Comparator::Greater, signed.clone()),
        way(Comparator::Less, signed.clone().apply(RowFunction::Abs)),
        signed.clone(),
    ];
    for (name, part) in names.iter().zip(parts) {
        view.set(figure_column(name, unit.clone()), part);
    }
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
    let mut job = || {
        let is_converted = money::convert(&mut asked, &mut view, &names)?;
        let mut slots = Slots::of_own(&asked, &view);
        if is_converted {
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
        Ok(view.job(&intent, &asked).into())
    };
    Some(Outcome { read: job(), yields: !is_strong })
}
