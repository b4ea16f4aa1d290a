//! A total that takes more than the table as it stands: over its months across, by fiscal years, or in another currency.

use std::ops::Range;

use asktab_protocol::Table;
use asktab_query::{Expr, RowFunction};
use asktab_text::{Word, words};
use chrono::{Datelike, NaiveDate};

use super::cues::{Asked, Cue, currencies_in};
use super::money::{Rates, convert};
use super::slots::Slots;
use super::statement::Statement;
use super::view::{View, label_column};
use super::{Closing, Outcome};
use crate::grammar::Node;
use crate::intent::{Condition, Dimension, Grain, Period};
use crate::lexicon::Pack;
use crate::scan::{Lattice, Question};
use crate::{Context, Resolution, resolve};

/// The first day of a fiscal year, and what a question says of it.
struct Fiscal {
    month: u32,
    /// Each by the calendar year in which it starts.
    years: Vec<i32>,
    quarter: Option<u32>,
}

impl Fiscal {
    fn read(asked: &mut Asked, view: &View) -> Result<Self, String> {
        let text = asked.text;
        let question = Question::in_pack(text, Pack::of(asked.language));
        let bytes = |atoms: &Range<usize>| {
            question.atoms[atoms.start].span.start..question.atoms[atoms.end - 1].span.end
        };
        let (mut months, mut quarter, mut taken) = (Vec::new(), None, Vec::new());
        view.inspect(|scope| {
            let edges = Lattice::new(&question, scope, &[]).edges;
            for edge in &edges {
                let is_quarter = |it: &&crate::scan::Edge| {
                    it.atoms.start == edge.atoms.end && it.nodes == [Node::Unit(Grain::Quarter)]
                };
                match edge.nodes[..] {
                    [Node::Month(month)] | [Node::Day(month, 1 | 28..)] => months.push(month),
                    [Node::Ordinal(nth @ 1..=4), Node::Unit(Grain::Quarter)] => quarter = Some(nth),
                    [Node::Ordinal(nth @ 1..=4)]
                        if let Some(unit) = edges.iter().find(is_quarter) =>
                    {
                        quarter = Some(nth);
                        taken.push(bytes(&unit.atoms));
                    }
                    _ => continue,
                }
                taken.push(bytes(&edge.atoms));
            }
        });
        months.dedup();
        let ends = asked.has(Cue::Ending) && !asked.has(Cue::Starting);
        let month = match (&months[..], asked.context.catalog.table(&view.table().name).and_then(|it| it.fiscal_start)) {
            ([], Some(month)) => month,
            ([month], _) if ends => month % 12 + 1,
            ([month], _) if asked.has(Cue::Starting) || asked.has(Cue::Fiscal) => *month,
            ([first, rest @ ..], _) if rest.iter().all(|it| it % 12 + 1 == *first || it == first) => *first,
            _ => return Err(asked.tell("In which month does your fiscal year start? Say so in the question, or set it in the table's profile.", &[])),
        };
        let is_dated = |span: &Range<usize>| {
            taken.iter().any(|it| {
                text.get(it.end..span.start).or(text.get(span.end..it.start)).is_some_and(
                    |between| {
                        words(between).len() <= 1
                            && !between.contains([',', '.', '(', '，', '。'])
                            && asked.spans(Cue::Fiscal).all(|cue| {
                                cue.start < it.end.min(span.end)
                                    || cue.start >= it.start.max(span.start)
                            })
                    },
                )
            }) && quarter.is_none()
        };
        let dated =
            Vec::from_iter(asked.numbers().into_iter().map(|it| is_dated(&it.1).then_some(it.1)));
        asked.taken.extend(taken.iter().cloned());
        let mut years = Vec::<i32>::new();
        let numbers = asked.numbers();
        for (place, (number, span)) in numbers.iter().enumerate() {
            let is_short =
                span.len() == 2 && text[..span.start].to_lowercase().trim_end().ends_with("fy");
            let is_second = |before: &(u32, Range<usize>)| {
                (before.0 + 1) % 100 == number % 100
                    && ["/", "-", "–"].contains(&text[before.1.end..span.start].trim())
            };
            let year = if is_short { 2000 + *number as i32 } else { *number as i32 };
            if place > 0 && is_second(&numbers[place - 1]) {
                asked.taken.push(numbers[place - 1].1.end..span.end);
            } else if (1990..2100).contains(&year) {
                let has_second = text[span.end..].trim_start().starts_with(['/', '-', '–'])
                    && numbers.get(place + 1).is_some_and(|it| (number + 1) % 100 == it.0 % 100);
                let is_dated = dated.contains(&Some(span.clone()));
                let starts = has_second
                    || month == 1
                    || (is_dated && !ends && (years.is_empty() || months.len() == 1));
                years.push(if starts { year } else { year - 1 });
                asked.taken.push(
                    span.start
                        - if is_short || text[..span.start].to_lowercase().ends_with("fy") {
                            2
                        } else {
                            0
                        }..span.end,
                );
            }
        }
        years.dedup();
        asked.take(&[Cue::Fiscal, Cue::Starting, Cue::Ending]);
        Ok(Self { month, years, quarter })
    }

    fn period(&self, year: i32) -> Option<Period> {
        let start = NaiveDate::from_ymd_opt(year, self.month, 1)?;
        let (first, count) = self.quarter.map_or((0, 4), |it| (it as i32 - 1, 1));
        Some(Period::new(
            Grain::Quarter.shift(start, first)?,
            Grain::Quarter.shift(start, first + count)?,
        ))
    }
}

fn total(mut asked: Asked, table: &Table) -> Result<Closing, String> {
    let (mut view, pack) = (View::dated(table, &asked, None), Pack::of(asked.language));
    let fiscal = asked.has(Cue::Fiscal).then(|| Fiscal::read(&mut asked, &view)).transpose()?;
    if asked.has(Cue::Convert) {
        asked.take(&[Cue::ThatDay]);
    }
    let figure = Slots::of_own(&asked, &view).figure(&asked, &view)?;
    let is_converted = convert(
        &mut asked,
        &mut view,
        &Vec::from_iter(figure.columns().iter().take(1).map(|it| it.column.clone())),
    )?;
    let mut slots = Slots::of_own(&asked, &view);
    if is_converted {
        slots.drop_dating(&view);
    }
    // "How many units of product did each shop make" breaks down by no product.
    if let Some(counted) = slots.counted.clone().filter(|_| slots.eaches > 0) {
        slots.dimensions.retain(|it| it.column != counted);
    }
    if slots.wants_percent
        || (slots.counts
            && asked.has(Cue::Counted)
            && !slots.dimensions.is_empty()
            && slots.figures.is_empty())
    {
        return Err(pack.say("unclear", &[]));
    }
    if let Some(fiscal) = fiscal {
        let (clock, data) = view
            .clock()
            .filter(|_| slots.periods.is_empty())
            .ok_or_else(|| pack.say("no_dates", &[]))?;
        let periods = Vec::from_iter(fiscal.years.iter().filter_map(|it| fiscal.period(*it)));
        let all_years = data.start.into_iter().chain(data.last_day()).map(|it| it.year());
        let quarters = (all_years.clone().min().unwrap_or(0) - 1..=all_years.max().unwrap_or(0))
            .filter(|_| periods.is_empty() && fiscal.quarter.is_some())
            .filter_map(|it| fiscal.period(it));
        let tests = Vec::from_iter(
            periods.iter().copied().chain(quarters).map(|it| Condition::During(clock.clone(), it)),
        );
        slots.filters.extend((!tests.is_empty()).then_some(Condition::Any(tests)));
        let is_coarse = |it: &Dimension| matches!(it.grain, Some(Grain::Year | Grain::Quarter));
        let by_quarter = slots.dimensions.iter().any(|it| it.grain == Some(Grain::Quarter))
            || asktab_text::fold(asked.text).contains("quarter") && fiscal.quarter.is_none();
        // "Starts in the month of April" asks for no months.
        let says_month = slots.dimensions.iter().any(|it| it.grain == Some(Grain::Month))
            && !slots.groups_by_time;
        slots.dimensions.retain(|it| !(is_coarse(it) || says_month && it.grain.is_some()));
        if by_quarter
            || (periods.len() != 1 && slots.dimensions.iter().all(|it| it.grain.is_none()))
        {
            let name = view.free_name(&if by_quarter {
                asked.tell("Fiscal quarter", &[])
            } else {
                asked.tell("Fiscal year", &[])
            });
            let function =
                if by_quarter { RowFunction::FiscalQuarter } else { RowFunction::FiscalYear };
            let arguments =
                vec![view.translator().column(&clock), Expr::number(fiscal.month.into())];
            view.set(label_column(&name), Expr::call(function, arguments));
            slots.dimensions.insert(0, Dimension::plain(&view.at(&name)));
        }
        view.notes.push(asked.tell("The fiscal year starts in {0}. One that is named by a single year is the one that ends in it.", &[pack.nth("months", fiscal.month)]));
    }
    let mut intent = slots.intent(&asked, &view, vec![slots.total(&asked, &view)?])?;
    if let Some(first) = intent.dimensions.first().filter(|it| {
        intent.order.is_none()
            && table.column(&it.column.column).is_none()
            && it.column.table == table.name
    }) {
        intent.order = Some(crate::intent::Order {
            key: crate::intent::SortKey::Dimension(first.clone()),
            descending: false,
            limit: None,
            within: Vec::new(),
        });
    }
    Ok(view.job(&intent, &asked).into())
}

/// Whether the question does not name this table, and is a plain one about another.
fn is_about_another(asked: &Asked, table: &Table) -> bool {
    let mut others = asked.context.catalog.clone();
    [&table.name].into_iter().chain(&table.months_of).for_each(|it| others.remove(it));
    let context = Context { catalog: &others, ..*asked.context };
    !super::is_named(asked, table)
        && !matches!(resolve(asked.text, &context), Resolution::Declined(_))
}

pub fn totals(mut asked: Asked) -> Option<Outcome> {
    let catalog = asked.context.catalog;
    let has_rates = catalog.tables.iter().any(|it| Rates::of(it, Some("")).is_some());
    let converts = has_rates && (asked.has(Cue::Convert) || !currencies_in(asked.text).is_empty());
    let is_asked = converts || asked.has(Cue::Fiscal);
    let has_months = |it: &Table| {
        it.columns.iter().any(|it| !it.stats.months.is_empty())
            && it.columns.iter().all(|it| !it.kind.is_temporal())
    };
    let has_figure =
        |it: &View| it.usual_figure().is_some() || (is_asked && Slots::names_figure(&asked, it));
    let mut tables = super::working_tables(catalog);
    tables.retain(|it| {
        (is_asked || it.months_of.is_some() || has_months(it))
            && Rates::of(it, Some("")).is_none()
            && has_figure(&View::plain(it, catalog))
            || it.months_of.is_some()
    });
    // The amounts of a statement go both ways, and their plain total says nothing.
    tables.retain(|it| Statement::of(it).is_none_or(|it| matches!(it.signed, Expr::Name(_))));
    let table = super::chosen(
        &asked,
        tables,
        |it| *it,
        |it| it.columns.iter().any(|it| it.kind.is_temporal()),
    )?;
    if !is_asked && is_about_another(&asked, table) {
        return None;
    }
    // On the sheet itself, a total with no month named could only count rows.
    let names_sheet = table.months_of.as_ref().is_some_and(|sheet| {
        let own = |it: &Word| matches!(&words(sheet)[..], [name] if name.folded == it.folded);
        let named = words(asked.text)
            .into_iter()
            .find(own)
            .filter(|it| table.column(&asked.text[it.span.clone()]).is_none());
        asked.taken.extend(named.map(|it| it.span));
        let view = View::dated(table, &asked, None);
        let slots = Slots::of_own(&asked, &view);
        let is_usual = slots.figure(&asked, &view).ok() == view.usual_figure();
        let sums = slots.says_total || slots.each_is_dimension && !slots.counts;
        slots.periods.len() > 1 || (sums && is_usual && !asked.has(Cue::Counted))
    });
    Some(Outcome { yields: !is_asked && !names_sheet, read: total(asked, table) })
}
