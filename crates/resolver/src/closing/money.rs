//! Finds a table's currencies, and the dated rates that convert them.

use std::cmp::Reverse;

use asktab_protocol::{Column, ColumnRef, ColumnType, Table};
use asktab_query::{Expr, RowFunction, Select};
use asktab_text::{split_at_capitals, words};

use super::cues::{Asked, BOOK, Cue, Currency, currencies_in};
use super::statement::{Statement, is_level};
use super::view::{View, top_values};
use crate::intent::{Aggregate, Comparator, Grain};
use crate::schema::{Name, Role, Scope};
use crate::texts::cues::{Cue as Header, is_header};

fn currency_of(text: &str) -> Option<Currency> {
    currencies_in(text).first().map(|it| it.0)
}

pub fn own_currency(column: &Column) -> Option<Currency> {
    column.unit.as_deref().and_then(currency_of).or(currency_of(&column.name))
}

pub fn currency_column(table: &Table) -> Option<&Column> {
    currency_columns(table).next()
}

/// Of several, the one whose header shares most words with the amount's, and then the nearest.
fn governing<'a>(amount: &Column, table: &'a Table) -> Option<&'a Column> {
    let place = |column: &Column| table.columns.iter().position(|it| it.name == column.name);
    let own = words(&split_at_capitals(&amount.name));
    currency_columns(table).min_by_key(|column| {
        let shared = words(&split_at_capitals(&column.name)).into_iter();
        let shared = shared.filter(|word| own.iter().any(|it| it.agrees(word))).count();
        let apart = place(column).zip(place(amount)).map(|(a, b)| (a.abs_diff(b), a < b));
        (Reverse(shared), apart)
    })
}

fn currency_columns(table: &Table) -> impl Iterator<Item = &Column> {
    let is_code =
        |text: &str| matches!(&currencies_in(text)[..], [(_, span)] if span.len() == text.len());
    let holds_codes = move |it: &Column| {
        !top_values(it).is_empty() && top_values(it).iter().all(|it| is_code(&it.0))
    };
    table.columns.iter().filter(move |it| {
        it.kind == ColumnType::Text && (is_header(Header::Currency, &it.name) || holds_codes(it))
    })
}

/// The column of currencies, if `at` holds sums of money in more than one.
pub fn currencies_of<'a>(at: &ColumnRef, scope: &Scope<'a>) -> Option<&'a Column> {
    let field = scope.field(at).filter(|it| it.is_number() && own_currency(it.column).is_none())?;
    let column = governing(field.column, field.table)
        .filter(|it| it.stats.distinct.is_none_or(|count| count > 1))?;
    let is_moved = || {
        Statement::of(field.table).is_some_and(|it| {
            it.amounts.iter().any(|it| it.name == at.column) || is_level(field.column)
        })
    };
    (field.role == Role::Money
        || ["price", "salary", "unit_cost", "balance"].iter().any(|it| field.name.mentions(it))
        || is_moved())
    .then_some(column)
}

/// What one unit of each currency was worth in a base currency, from each date on.
pub struct Rates<'a> {
    pub table: &'a Table,
    base: Option<Currency>,
    quoted: Vec<Currency>,
    date: &'a Column,
    layout: Layout<'a>,
}

enum Layout<'a> {
    /// A row for each currency. An inverse rate is how much of the currency the base buys.
    Long { currency: &'a Column, rate: &'a Column, is_inverse: bool },
    /// A column for each of the quoted currencies.
    Wide(Vec<&'a Column>),
}

/// The currency of some figures.
enum Held<'a> {
    One(Currency),
    InColumn(&'a Column),
}

/// The code of the currency in each row, whichever way the table writes it.
fn coded(column: &Column) -> Expr {
    let cell = Expr::column(&column.name);
    top_values(column).iter().fold(cell.clone(), |rest, (text, _)| match currency_of(text) {
        Some(code) if code != text => {
            cell.clone().holds(&text.as_str().into()).choose(Expr::literal(code), rest)
        }
        _ => rest,
    })
}

impl Held<'_> {
    /// `then` for the rows in this currency, and `otherwise` for the rest.
    fn choose(&self, code: Currency, then: Expr, otherwise: Option<Expr>) -> Option<Expr> {
        match self {
            Self::One(own) => {
                if *own == code {
                    Some(then)
                } else {
                    otherwise
                }
            }
            Self::InColumn(column) => {
                let arguments =
                    [coded(column).holds(&code.into()), then].into_iter().chain(otherwise);
                Some(Expr::call(RowFunction::If, arguments.collect()))
            }
        }
    }
}

impl<'a> Rates<'a> {
    /// `source` is the currency of the figures, if they have just one.
    pub fn of(table: &'a Table, source: Option<Currency>) -> Option<Self> {
        let date = table.columns.iter().find(|it| it.kind.is_temporal())?;
        let figures =
            Vec::from_iter(table.columns.iter().filter(|it| it.kind == ColumnType::Number));
        let is_named =
            table.reading.titles.iter().chain([&table.name]).any(|it| BOOK.is_in(Cue::Rate, it));
        let is_rate = |it: &Column| {
            BOOK.is_in(Cue::Rate, &it.name)
                || (is_named && figures.len() == 1)
                || currencies_in(&it.name).len() == 2
        };
        if table.columns.len() > figures.len() + 4
            || figures.iter().any(|it| Name::new(&it.name).is("amount"))
        {
            return None;
        }
        // In "KZT per USD" the unit comes second, and in "USD/KZT" first.
        let codes = |column: &Column| {
            let mut codes = Vec::from_iter(currencies_in(&column.name).into_iter().map(|it| it.0));
            codes.dedup();
            let first = currencies_in(&column.name).first().map_or(0, |it| it.1.end);
            if BOOK.is_in(Cue::Per, &column.name[first..]) {
                codes.reverse();
            }
            codes
        };
        if let Some(currency) = currency_column(table)
            .filter(|it| top_values(it).iter().all(|it| currencies_in(&it.0).len() < 2))
        {
            let rate = figures.iter().find(|it| is_rate(it)).filter(|_| figures.len() == 1)?;
            let (named, quoted) = (
                currencies_in(&rate.name),
                Vec::from_iter(top_values(currency).iter().filter_map(|it| currency_of(&it.0))),
            );
            let is_inverse =
                named.first().is_some_and(|it| BOOK.is_in(Cue::Per, &rate.name[..it.1.start]));
            return Some(Self {
                table,
                base: own_currency(rate),
                quoted,
                date,
                layout: Layout::Long { currency, rate, is_inverse },
            });
        }
        let (mut base, mut quoted, mut columns) = (None, Vec::new(), Vec::new());
        for column in figures.iter().filter(|it| is_rate(it) || is_named) {
            let unit = match codes(column)[..] {
                [unit, of] => base.replace(of).is_none_or(|it| it == of).then_some(unit)?,
                [only] if figures.len() == 1 && source.is_some_and(|it| it != only) => {
                    source.inspect(|_| base = Some(only))?
                }
                [only] => only,
                _ => source?,
            };
            columns.push(*column);
            quoted.push(unit);
        }
        (!columns.is_empty()).then_some(Self {
            table,
            base,
            quoted,
            date,
            layout: Layout::Wide(columns),
        })
    }

    /// The latest rate of each row's currency on or before its `day`. `None` where it is not quoted.
    fn on(&self, day: &Expr, held: &Held) -> Option<Expr> {
        let latest = |column: &Column, key: Option<[Expr; 2]>, test: Option<Expr>| {
            let rate = Expr::column(&column.name).apply(RowFunction::Number);
            let [low, high] =
                [Aggregate::Minimum, Aggregate::Maximum].map(|it| rate.clone().apply(it));
            // Two rates for one day are no rate, unless they agree.
            let agreed = Expr::call(RowFunction::If, vec![low.clone().one_of(vec![high]), low]);
            let (quoted, own) = key.map(|[quoted, own]| (quoted, own)).unzip();
            let rates = Select::of([agreed])
                .group_by(
                    quoted.into_iter().chain([Expr::column(&self.date.name).bucket(Grain::Day)]),
                )
                .keep(
                    [Expr::compare(rate, Comparator::Greater, Expr::number(0.0))]
                        .into_iter()
                        .chain(test),
                );
            let rates = Expr::Lookup(rates.on_table(&self.table.name).into());
            Expr::call(RowFunction::AsOf, [rates, day.clone()].into_iter().chain(own).collect())
        };
        match &self.layout {
            Layout::Long { currency, rate, is_inverse } => {
                let rate = match held {
                    Held::One(code) => {
                        latest(rate, None, Some(coded(currency).holds(&(*code).into())))
                    }
                    Held::InColumn(own) => latest(rate, Some([coded(currency), coded(own)]), None),
                };
                Some(if *is_inverse { Expr::number(1.0) / rate } else { rate })
            }
            Layout::Wide(columns) => (self.quoted.iter().zip(columns))
                .fold(None, |rest, (code, column)| {
                    held.choose(code, latest(column, None, None), rest)
                }),
        }
    }
}

/// Converts `columns` if the question asks for that, or names a currency that only a table of rates can give.
/// Gives whether it did.
pub fn convert(asked: &mut Asked, view: &mut View, columns: &[String]) -> Result<bool, String> {
    let (table, named) = (view.table().clone(), currencies_in(&asked.rest()));
    let currency = currency_column(&table);
    let source = table
        .columns
        .iter()
        .filter(|it| currency.is_none() && columns.contains(&it.name))
        .find_map(own_currency);
    let others = asked.context.catalog.tables.iter().filter(|it| it.name != table.name);
    let rates = others.filter_map(|it| Rates::of(it, source)).next();
    let held = Vec::from_iter(
        currency.into_iter().flat_map(top_values).filter_map(|it| currency_of(&it.0)).chain(source),
    );
    let unquoted = |rates: &Rates| {
        Some(*held.iter().find(|it| !rates.quoted.contains(it))?)
            .filter(|it| held.iter().all(|other| other == it || rates.quoted.contains(other)))
    };
    let base = rates.as_ref().and_then(|it| {
        it.base
            .or(unquoted(it))
            .or(named.iter().map(|it| it.0).rfind(|code| !it.quoted.contains(code)))
    });
    let target = named
        .iter()
        .map(|it| it.0)
        .rfind(|it| Some(*it) == base)
        .or(named.iter().map(|it| it.0).rfind(|it| Some(*it) != source));
    let is_implied =
        rates.is_some() && target.is_some_and(|it| Some(it) == base || !held.contains(&it));
    if !asked.has(Cue::Convert) && !is_implied {
        return Ok(false);
    }
    let lacking = || {
        asked.tell("To convert, add a table of rates with a date, a currency and a rate, and name the currency that you want.", &[])
    };
    let (Some(rates), Some(target), Some((clock, _))) =
        (&rates, target.or(base), view.clock().filter(|it| it.0.table == table.name))
    else {
        return Err(lacking());
    };
    let own = currency.map(Held::InColumn).or(source.map(Held::One)).ok_or_else(lacking)?;
    let (day, one) = (view.translator().column(&clock), || Expr::number(1.0));
    let mut factor = rates.on(&day, &own);
    if let Some(base) = base {
        factor = own.choose(base, one(), factor);
    }
    if Some(target) != base {
        let in_target =
            factor.zip(rates.on(&day, &Held::One(target))).map(|(own, wanted)| own / wanted);
        factor = own.choose(target, one(), Some(in_target.ok_or_else(lacking)?));
    }
    let factor = factor.ok_or_else(lacking)?;
    for column in table.columns.iter().filter(|it| columns.contains(&it.name)) {
        let amount = view.translator().column(&view.at(&column.name));
        let converted =
            Expr::call(RowFunction::Convert, vec![amount, factor.clone(), Expr::literal(target)]);
        view.set(Column { unit: Some(target.to_owned()), ..column.clone() }, converted);
    }
    view.notes.push(asked.tell(
        "Converted to {0} at the latest rate in {1} on or before each row's {2}.",
        &[target, &rates.table.name, &clock.column],
    ));
    asked.taken.extend(
        named.into_iter().filter(|it| it.0 == target || Some(it.0) == source).map(|it| it.1),
    );
    asked.take(&[Cue::Convert, Cue::Level, Cue::ThatDay]);
    Ok(true)
}
