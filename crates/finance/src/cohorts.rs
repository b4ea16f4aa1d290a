//! Customers by the month of their first purchase, and how many of them buy again.

use asktab_protocol::ChartKind;
use asktab_query::{Elapsed, Expr, GroupFunction, Query, RowFunction, Select};
use asktab_semantic::{Aggregate, Grain, Period};

use crate::job::Telling;
use crate::options::Options;
use crate::tables::{Tests, qualified};
use crate::{Finance, Halt, Job, option};

const EXAMPLE: &str = "cohorts: count(Customer), 3 as months where Date in 2026-01";

impl Finance<'_> {
    /// The first period in `where` is that of the cohorts, and a second is that of their return.
    pub fn cohorts(&self, query: &Query) -> Result<Job, Halt> {
        let misshapen = || self.misshapen(EXAMPLE);
        let (options, figures) =
            Options::of(query, &[option::MONTHS, option::SIZES]).ok_or_else(misshapen)?;
        let offset = options.count(option::MONTHS).ok_or_else(misshapen)?;
        let Select { by, having: None, cut: None, .. } = &query.select else {
            return Err(misshapen());
        };
        let customer = match (&figures[..], &by[..]) {
            ([Expr::Call(call)], [])
                if call.function == GroupFunction::Count.into() && call.filter.is_none() =>
            {
                call.arguments.first().ok_or_else(misshapen)?
            }
            _ => return Err(misshapen()),
        };
        let table = self.home(query, customer)?;
        let Tests { clock, coverage, periods, others } = self.tests(table, query)?;
        if periods.len() > 2 || periods.iter().any(|it| !it.is_aligned(Grain::Month)) {
            return Err(misshapen());
        }

        let visits = Select::default()
            .group_by([
                customer.clone().named("who"),
                qualified(&clock).bucket(Grain::Month).named("active"),
            ])
            .keep(
                others
                    .iter()
                    .cloned()
                    .chain([customer.clone().filled(), qualified(&clock).filled()]),
            );
        let [who, active, joined] = ["who", "active", "joined"].map(Expr::column);
        let first = Select::of([active.clone().apply(Aggregate::Minimum)]).group_by([who.clone()]);
        let first = Expr::Lookup(Box::new(Query { select: first, ..Query::default() }));
        let with_first = Select::of([Expr::Row(Vec::new()).into(), first.named("joined")]);

        let months_on =
            Expr::call(RowFunction::Elapsed(Elapsed::Months), vec![joined.clone(), active.clone()]);
        let returns = periods.get(1).map(|it| active.clone().in_period(*it));
        let returns =
            returns.or(offset.map(|it| months_on.clone().one_of(vec![Expr::number(it.into())])));
        let size = who.apply(GroupFunction::Count);
        let retention = |part, whole| {
            Expr::call(RowFunction::Percent, vec![part, whole]).named(self.tell("Retention", &[]))
        };
        let customers = size.clone().named(self.tell("Customers", &[]));
        let cohorts = Select::default()
            .group_by([joined.clone().named(self.tell("Cohort", &[]))])
            .keep(periods.first().map(|it| joined.clone().in_period(*it)));
        let (last, chart) = match returns {
            Some(returns) => {
                // A cohort that is too young has not failed to come back.
                let old = offset.filter(|_| periods.len() < 2).and_then(|months| {
                    let last = Grain::Month.floor(coverage.last_day()?)?;
                    let end = Grain::Month.shift(last, 1 - i32::try_from(months).ok()?);
                    Some(joined.in_period(Period { start: None, end }))
                });
                let back = size.clone().among(returns);
                let items = vec![
                    retention(back.clone(), size),
                    back.named(self.tell("Came back", &[])),
                    customers,
                ];
                (Select { items, ..cohorts.keep(old) }, ChartKind::Bar)
            }
            None if options.is_on(option::SIZES) => {
                (Select { items: vec![customers], ..cohorts }, ChartKind::Bar)
            }
            None => {
                let whole = size.clone().apply_per(GroupFunction::Overall, vec![joined]);
                let month = self.wording().header(&qualified(&clock).bucket(Grain::Month));
                let items = vec![
                    retention(size, whole),
                    customers,
                    active.apply(Aggregate::Minimum).named(month),
                ];
                let cells = cohorts.group_by([months_on.named(self.tell("Months later", &[]))]);
                (Select { items, ..cells }, ChartKind::Heatmap)
            }
        };
        let mut counted = visits.on_table(&table.name).pipe(with_first).pipe(last);
        counted.steps.extend(query.steps.clone());

        let title = self.tell(
            "cohorts of {0} by the month of the first {1}",
            &[&self.wording().header(customer), &clock.column],
        );
        let back = periods.get(1).map(|it| self.tell("back in {0}", &[&self.period_name(*it)]));
        let back =
            back.or(offset.map(|it| self.tell("back in month {0} after it", &[&it.to_string()])));
        let parts =
            [title].into_iter().chain(periods.first().map(|it| self.period_name(*it))).chain(back);
        Ok(Job {
            query: counted,
            reading: self.reading(parts, &table.name, &others),
            notes: vec![self.tell("A first purchase is the first in this table, so its first month also holds earlier customers.", &[])],
            chart: Some(chart),
            // Every cohort is whole in its own month, so the month after it is the one to compare.
            telling: match chart == ChartKind::Heatmap && query.steps.is_empty() {
                true => Telling::Only(1, 1.0),
                false => Telling::All,
            },
            ..Job::default()
        })
    }
}
