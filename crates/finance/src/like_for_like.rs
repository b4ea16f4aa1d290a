//! Growth in the stores that traded in every month of two periods.

use asktab_protocol::ColumnRef;
use asktab_query::{Cut, Expr, GroupFunction, Note, Query, RowFunction, Select};
use asktab_semantic::{Comparator, Grain, Period};
use chrono::Datelike;

use crate::options::Options;
use crate::tables::{Tests, qualified};
use crate::{Finance, Halt, Job};

const EXAMPLE: &str = "like_for_like: sum(Revenue) by Store where Date in (2025, 2026)";

impl Finance<'_> {
    /// The first key names the stores. Any others break the growth down.
    pub fn like_for_like(&self, query: &Query) -> Result<Job, Halt> {
        let figures = Options::of(query, &[]).filter(|_| query.select.having.is_none());
        let Some([figure]) = figures.as_ref().map(|it| &it.1[..]) else {
            return Err(self.misshapen(EXAMPLE));
        };
        let Some((store, keys)) = query.select.by.split_first() else {
            return Err(Halt::Declined(self.tell("Like for like needs a column of stores.", &[])));
        };
        let (table, figure, store) = (self.home(query, figure)?, *figure, &store.expr);
        let Tests { clock, coverage, periods, others } = self.tests(table, query)?;
        let plain = Select::of([figure.clone()]).keep(others.clone()).on_table(&table.name);
        self.require_one_currency(&plain, table)?;
        for note in self.wording().compile(&plain)?.notes {
            if let Note::LastValue { column } = note {
                return Err(Halt::Declined(self.tell(
                    "{0} is not added up over time. Ask for it alone, or by month.",
                    &[&column],
                )));
            }
        }
        let whole = whole_months(coverage, self.different_dates(&clock));
        let [earlier, later] = compared(&periods, whole, coverage).ok_or_else(|| {
            Halt::Declined(self.tell(
                "Like for like needs two periods of as many whole months, both within the data: {0}.",
                &[&self.period_name(coverage)],
            ))
        })?;

        let (date, is_within) =
            (qualified(&clock), qualified(&clock).in_periods(&[earlier, later]));
        let trading = Select {
            having: Some(Expr::compare(figure.clone(), Comparator::Greater, Expr::number(0.0))),
            ..Select::default()
        };
        let trading = trading
            .group_by([
                store.clone().named("store"),
                date.clone().bucket(Grain::Month).named("month"),
            ])
            .keep(is_within.clone());
        let months_traded = Expr::column("month").apply(GroupFunction::Count);
        let throughout = Select {
            having: Some(months_traded.one_of(vec![Expr::number((2 * months(later)).into())])),
            ..Select::default()
        };
        let open = trading.on_table(&table.name).pipe(throughout.group_by([Expr::column("store")]));

        let [before, after] =
            [earlier, later].map(|it| figure.clone().among(date.clone().in_period(it)));
        let growth =
            Expr::call(RowFunction::Percent, vec![after.clone() - before.clone(), before.clone()]);
        let (title, [first, second]) = (
            self.tell("Like-for-like growth", &[]),
            [earlier, later].map(|it| self.period_name(it)),
        );
        let sides = Select::of([
            growth.named(&title),
            before.named(&first),
            after.named(&second),
            store.clone().apply(GroupFunction::Count).named(self.tell("Stores", &[])),
        ])
        .group_by(keys.iter().cloned())
        .keep(others.iter().cloned().chain(is_within))
        .keep([Expr::InQuery(store.clone().into(), open.into())]);
        // A step of its own keeps the test of the stores out of the sentence.
        let keys = keys
            .iter()
            .map(|it| it.name.clone().unwrap_or_else(|| self.wording().header(&it.expr)));
        let (mut sides, keys) = (sides, Vec::from_iter(keys));
        sides.by.iter_mut().zip(&keys).for_each(|(key, name)| key.name = Some(name.clone()));
        let only =
            |it: &String| Expr::column(it).apply(asktab_semantic::Aggregate::Maximum).named(it);
        let mut shown = Select::of(sides.items.iter().flat_map(|it| &it.name).map(only))
            .group_by(keys.iter().map(|it| Expr::column(it)));
        shown.cut =
            query.select.cut.clone().map(|it| Cut { key: Some(Expr::column(&title)), ..it });
        if shown.cut.is_none() && !keys.is_empty() {
            shown = shown.sort_down(Expr::column(&title));
        }
        let mut grown = sides.on_table(&table.name).pipe(shown);
        grown.steps.extend(query.steps.clone());
        let [figure, store] = [figure, store].map(|it| self.wording().header(it));
        let title =
            self.tell("like-for-like growth of {0}, {1} against {2}", &[&figure, &second, &first]);
        Ok(Job {
            query: grown,
            reading: self.reading([title], &table.name, &others),
            notes: vec![
                self.tell(
                    "Only a {0} with sales in every month of both periods counts.",
                    &[&store],
                ),
            ],
            ..Job::default()
        })
    }

    fn different_dates(&self, clock: &ColumnRef) -> Option<u64> {
        let named = || Some(&self.model.table(&clock.table)?.month_names.as_ref()?.dates);
        self.catalog.column(clock).or_else(named)?.stats.distinct
    }
}

fn months(period: Period) -> i32 {
    let ends = period.start.zip(period.end);
    ends.map_or(0, |(a, b)| 12 * (b.year() - a.year()) + b.month() as i32 - a.month() as i32)
}

/// Weekly or monthly figures cover the days up to their next date.
fn whole_months(data: Period, dates: Option<u64>) -> Option<Period> {
    let (first, last) = (data.start?, data.last_day()?);
    let step = (last - first) / dates.map_or(i32::MAX, |it| it.max(2) as i32 - 1);
    let ends = (Grain::Month.floor(first)?, Grain::Month.shift(Grain::Month.floor(last)?, 1)?);
    Period::new((first - step).max(ends.0), (data.end? + step).min(ends.1))
        .whole_buckets(Grain::Month)
}

/// The earlier and the later period, if both are as many whole months of the data.
fn compared(named: &[Period], whole: Option<Period>, data: Period) -> Option<[Period; 2]> {
    let with_year_before = |it: Period| {
        Some([Period::new(Grain::Year.shift(it.start?, -1)?, Grain::Year.shift(it.end?, -1)?), it])
    };
    let pair = match *named {
        [] => with_year_before(Period::new(Grain::Year.floor(whole?.last_day()?)?, whole?.end?))?,
        [later] => with_year_before(later)?,
        // "Q1 2025 against 2024" sets a quarter against its like.
        [earlier, later]
            if earlier.grain() == Some(Grain::Year) && later.grain() != earlier.grain() =>
        {
            with_year_before(later)?
        }
        [earlier, later] => [earlier, later],
        _ => return None,
    };
    let whole = whole.unwrap_or(data);
    let is_covered = |it: &Period| {
        it.is_aligned(Grain::Month)
            && months(*it) > 0
            && whole.start <= it.start
            && it.end <= whole.end
    };
    (pair.iter().all(is_covered) && months(pair[0]) == months(pair[1])).then_some(pair)
}
