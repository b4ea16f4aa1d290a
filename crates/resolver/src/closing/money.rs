//! Currencies are never added together: a figure is split by currency, or converted through dated rates.

use asktab_protocol::{Column, ColumnRef, ColumnType, Language, Table};

use super::Job;
use super::cues::{Asked, BOOK, Cue, Currency, currencies_in, tell};
use super::statement::{Statement, is_level};
use super::view::{View, top_values};
use crate::intent::{Condition, Dimension, Intent, Measure, Shape};
use crate::lexicon::Pack;
use crate::schema::{Name, Role, Scope};
use crate::sql::{identifier, string};
use crate::texts::cues::{Cue as Header, is_header};

fn currency_of(text: &str) -> Option<Currency> {
    currencies_in(text).first().map(|it| it.0)
}

fn own_currency(column: &Column) -> Option<Currency> {
    column.unit.as_deref().and_then(currency_of).or(currency_of(&column.name))
}

pub fn currency_column(table: &Table) -> Option<&Column> {
    let is_code =
        |text: &str| matches!(&currencies_in(text)[..], [(_, span)] if span.len() == text.len());
    let holds_codes =
        |it: &Column| !top_values(it).is_empty() && top_values(it).iter().all(|it| is_code(&it.0));
    table.columns.iter().find(|it| {
        it.kind == ColumnType::Text && (is_header(Header::Currency, &it.name) || holds_codes(it))
    })
}

/// The column of currencies, if `at` holds sums of money in more than one.
pub fn currencies_of<'a>(at: &ColumnRef, scope: &Scope<'a>) -> Option<&'a Column> {
    let field = scope.field(at).filter(|it| it.is_number() && own_currency(it.column).is_none())?;
    let column = currency_column(field.table)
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

pub fn picks_one(filters: &[Condition], currency: &ColumnRef) -> bool {
    filters
        .iter()
        .any(|it| matches!(it, Condition::OneOf(at, values) if at == currency && values.len() == 1))
}

pub fn name_one(currency: &ColumnRef, language: Language) -> String {
    tell(
        language,
        "{0} has several currencies, which cannot be added up. Name one.",
        &[&currency.table],
    )
}

/// Gives whether the intent had to be split.
pub fn split(intent: &mut Intent, currency: &ColumnRef) -> bool {
    let by = Dimension::plain(currency);
    if picks_one(&intent.filters, currency) || intent.shape != Shape::Groups {
        return false;
    }
    for measure in intent.measures.iter_mut() {
        if let Measure::Share { within: within @ None, .. } = measure {
            *within = Some(by.clone());
        }
    }
    if intent.dimensions.contains(&by) {
        return false;
    }
    intent
        .order
        .iter_mut()
        .filter(|it| it.limit.is_some())
        .for_each(|it| it.within.push(by.clone()));
    intent.dimensions.push(by);
    true
}

/// The view's plan, split by currency where `is_money` or its figures show that it must be.
pub fn by_currency(mut intent: Intent, mut view: View, asked: &Asked, is_money: bool) -> Job {
    let mixed = view.inspect(|scope| {
        intent
            .all_measures()
            .flat_map(Measure::columns)
            .find_map(|it| currencies_of(it, scope).map(|own| ColumnRef::new(&it.table, &own.name)))
    });
    let own = currency_column(view.table())
        .filter(|it| is_money && it.stats.distinct != Some(1))
        .map(|it| view.at(&it.name));
    let currency = mixed.or(own);
    if currency.as_ref().is_some_and(|it| split(&mut intent, it)) {
        view.notes
            .push(asked.tell("Each currency is shown apart, since they cannot be added up.", &[]));
    }
    let lists_rows = currency.is_some_and(|it| intent.dimensions.contains(&Dimension::plain(&it)));
    Job::from(view.plan(intent, Pack::of(asked.language)).with_unlike_rows(lists_rows))
}

/// What one unit of each currency was worth in a base currency, from each date on.
pub struct Rates<'a> {
    pub table: &'a Table,
    base: Option<Currency>,
    quoted: Vec<Currency>,
    /// Gives `currency`, `since` and `rate`.
    sql: String,
}

/// The code of the currency in each row, whichever way the table writes it.
fn coded(column: &Column, alias: &str) -> String {
    let cell = format!("{alias}.{}", identifier(&column.name));
    let others = top_values(column).iter().filter_map(|it| {
        currency_of(&it.0)
            .filter(|code| *code != it.0)
            .map(|code| format!(" WHEN {} THEN '{code}'", string(&it.0)))
    });
    match String::from_iter(others) {
        arms if arms.is_empty() => cell,
        arms => format!("CASE {cell}{arms} ELSE {cell} END"),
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
        let (since, from) =
            (format!("CAST(r.{} AS DATE)", identifier(&date.name)), identifier(&table.name));
        let select = |currency: &str, column: &Column, is_inverse: bool| {
            let rate = format!("r.{}", identifier(&column.name));
            format!(
                "SELECT {currency} AS currency, {since} AS since, {}{rate} AS rate FROM {from} AS r WHERE {rate} > 0",
                if is_inverse { "1 / " } else { "" }
            )
        };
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
                sql: select(&coded(currency, "r"), rate, is_inverse),
            });
        }
        let (mut base, mut quoted, mut selects) = (None, Vec::new(), Vec::new());
        for column in figures.iter().filter(|it| is_rate(it) || is_named) {
            let unit = match codes(column)[..] {
                [unit, of] => base.replace(of).is_none_or(|it| it == of).then_some(unit)?,
                [only] if figures.len() == 1 && source.is_some_and(|it| it != only) => {
                    source.inspect(|_| base = Some(only))?
                }
                [only] => only,
                _ => source?,
            };
            selects.push(select(&format!("'{unit}'"), column, false));
            quoted.push(unit);
        }
        (!selects.is_empty()).then(|| Self {
            table,
            base,
            quoted,
            sql: selects.join(" UNION ALL "),
        })
    }
}

/// A query that counts rows, and what to say in place of an answer if there are any.
pub type Check = Option<(String, String)>;

/// Converts `columns` if the question asks for that, or names a currency that only a table of rates can give.
pub fn convert(asked: &mut Asked, view: &mut View, columns: &[String]) -> Result<Check, String> {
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
        return Ok(None);
    }
    let lacking = || {
        asked.tell("To convert, add a table of rates with a date, a currency and a rate, and name the currency that you want.", &[])
    };
    let (Some(rates), Some(target), Some((clock, _))) =
        (&rates, target.or(base), view.clock().filter(|it| it.0.table == table.name))
    else {
        return Err(lacking());
    };
    let own = currency
        .map(|it| coded(it, "t"))
        .or(source.map(|it| format!("'{it}'")))
        .ok_or_else(lacking)?;
    let day = format!("CAST(t.{} AS DATE)", identifier(&clock.column));
    // Two rates for one day are no rate, unless they agree.
    let spans = format!(
        "SELECT *, lead(since) OVER (PARTITION BY currency ORDER BY since) AS until FROM (SELECT currency, since, CASE WHEN min(rate) = max(rate) THEN min(rate) END AS rate FROM ({}) AS r GROUP BY 1, 2) AS r",
        rates.sql
    );
    let join = |alias: &str, of: &str| {
        let needed =
            format!("SELECT DISTINCT {of} AS currency, {day} AS day FROM {} AS t", view.source());
        let found = format!(
            "SELECT n.currency, n.day, r.rate FROM ({needed}) AS n JOIN ({spans}) AS r ON r.currency = n.currency AND r.since <= n.day AND (r.until IS NULL OR n.day < r.until)"
        );
        format!(
            " LEFT JOIN ({found}) AS {alias} ON {alias}.currency = {of} AND {alias}.day = {day}"
        )
    };
    let in_base = base.map_or("fx.rate".to_owned(), |it| {
        format!("CASE WHEN {own} = '{it}' THEN 1 ELSE fx.rate END")
    });
    let (joins, factor) = match Some(target) == base {
        true => (join("fx", &own), in_base),
        false => (
            join("fx", &own) + &join("wanted", &format!("'{target}'")),
            format!("CASE WHEN {own} = '{target}' THEN 1 ELSE {in_base} / wanted.rate END"),
        ),
    };
    let check = format!(
        "SELECT count(*) FROM {} AS t{joins} WHERE {factor} IS NULL AND t.{} IS NOT NULL",
        view.source(),
        identifier(&columns[0])
    );
    let converted = |column: &Column| {
        (
            Column { unit: Some(target.to_owned()), ..column.clone() },
            format!("t.{} * {factor}", identifier(&column.name)),
        )
    };
    view.set_with(
        table.columns.iter().filter(|it| columns.contains(&it.name)).map(converted).collect(),
        &joins,
    );
    view.notes.push(asked.tell(
        "Converted to {0} at the latest rate in {1} on or before each row's {2}.",
        &[target, &rates.table.name, &clock.column],
    ));
    // The column now says only where each row came from.
    view.catalog.tables[0]
        .columns
        .iter_mut()
        .filter(|it| Some(&it.name) == currency.map(|it| &it.name))
        .for_each(|it| it.stats.distinct = Some(1));
    asked.taken.extend(
        named.into_iter().filter(|it| it.0 == target || Some(it.0) == source).map(|it| it.1),
    );
    asked.take(&[Cue::Convert, Cue::Level, Cue::ThatDay]);
    Ok(Some((check, asked.tell("Some rows have no rate in {0} on or before their date, so nothing was converted. Such rows:", &[&rates.table.name]))))
}
