//! Plan against actual. Two tables are each added up over the months that they share, and only then
//! set side by side.

use std::sync::Arc;

use asktab_protocol::{ColumnRef, ColumnType, table_name};
use asktab_query::{Cut, Expr, Function, Name, Output, Query, RowFunction, Select};
use asktab_semantic::{Additivity, ColumnModel, Grain, Period, Role, SemanticModel, TableModel};
use chrono::Datelike;

use crate::options::Options;
use crate::tables::{names, qualified};
use crate::{Finance, Halt, Job, Lead, common_months, option, shared_labels};

const MOST_BREAKDOWNS: usize = 4;
const MOST_PARTS: u64 = 1_000;
const EXAMPLE: &str = "variance: sum(sales.Revenue), sum(plan.Target) by sales.Store";

#[derive(Clone, Copy)]
struct Side<'a> {
    table: &'a TableModel,
    figure: &'a Expr,
}

/// How the actual and the plan, in that order, are brought together.
struct Comparison<'a> {
    finance: Finance<'a>,
    sides: [Side<'a>; 2],
    /// The columns that both sides have, their dates aside.
    shared: Vec<[ColumnRef; 2]>,
    /// Each side's dates, and the months that are compared.
    clocks: Option<([ColumnRef; 2], Period)>,
    /// The request's tests, and those of the job itself.
    tests: Vec<Expr>,
    notes: Vec<String>,
}

impl<'a> Finance<'a> {
    /// The year in which the actuals end. A plan that names none is taken to be for it.
    pub fn year_of_actuals(&self, query: &Query) -> Option<i32> {
        let table = self.home(query, &query.select.items.first()?.expr).ok()?;
        Some(self.clock(table)?.1.last_day()?.year())
    }

    pub fn variance(&self, query: &'a Query) -> Result<Job, Halt> {
        let misshapen = || self.misshapen(EXAMPLE);
        let (options, figures) =
            Options::of(query, &[option::LEAD, option::WHY]).ok_or_else(misshapen)?;
        let lead = options.get(option::LEAD, Lead::read).ok_or_else(misshapen)?;
        let [actual, plan] = figures[..] else { return Err(misshapen()) };
        let side = |figure| Ok::<_, Halt>(Side { table: self.home(query, figure)?, figure });
        let tests =
            Vec::from_iter(query.select.filter.iter().cloned().flat_map(Expr::into_conjuncts));
        let comparison = Comparison::new(*self, [side(actual)?, side(plan)?], tests.clone())?;

        let keys = Vec::from_iter(query.select.by.iter().map(|it| it.expr.clone()));
        let mut compared = comparison.query(&keys, |[actual, plan]| {
            let gap = actual.expr.clone() - plan.expr.clone();
            let of_plan =
                |it: &Expr| Expr::call(RowFunction::Percent, vec![it.clone(), plan.expr.clone()]);
            let attainment = of_plan(&actual.expr).named(self.tell("Attainment", &[]));
            let variance = gap.clone().named(self.tell("Variance", &[]));
            let mut select = Select::of(match lead {
                None => vec![variance, attainment],
                Some(Lead::Attainment) => vec![attainment, variance],
                Some(Lead::Percent) => {
                    vec![
                        of_plan(&gap).named(self.tell("Variance in percent", &[])),
                        variance,
                        attainment,
                    ]
                }
            });
            let first = select.items[0].name.as_deref().map(Expr::column);
            select.cut = query.select.cut.clone().map(|it| Cut { key: first, ..it });
            select.having = query.select.having.clone().map(|mut it| {
                write_out_variance(&mut it, &gap);
                it
            });
            select.items.extend([plan, actual]);
            select
        })?;
        compared.steps.extend(query.steps.clone());

        let breakdown = |key: Expr| {
            comparison.query(&[key], |[actual, plan]| {
                Select::of([(actual.expr - plan.expr).named(self.tell("Variance", &[]))])
            })
        };
        let breakdowns = comparison.ways_to_explain(&keys).into_iter().map(breakdown);
        let [of_actual, of_plan] = comparison.sides.map(|it| self.wording().header(it.figure));
        let title = self.tell("variance of {0} against {1}", &[&of_actual, &of_plan]);
        let parts = [title]
            .into_iter()
            .chain(keys.iter().map(|it| self.tell("by {0}", &[&self.wording().header(it)])));
        Ok(Job {
            query: compared,
            model: comparison.model(),
            reading: self.reading(parts, &comparison.sides[0].table.name, &tests),
            breakdowns: breakdowns.filter_map(Result::ok).collect(),
            asks_why: options.is_on(option::WHY),
            notes: comparison.notes.clone(),
            ..Job::default()
        })
    }
}

fn write_out_variance(test: &mut Expr, gap: &Expr) {
    match test {
        Expr::Name(name) if *name == Name::plain(option::VARIANCE) => *test = gap.clone(),
        _ => test.parts_mut().into_iter().for_each(|it| write_out_variance(it, gap)),
    }
}

/// What a figure adds up, without the tests on its rows.
fn summed(figure: &Expr) -> &Expr {
    match figure {
        Expr::Call(call) if matches!(call.function, Function::Group(_)) => {
            call.arguments.first().unwrap_or(figure)
        }
        _ => figure,
    }
}

impl<'a> Comparison<'a> {
    fn new(finance: Finance<'a>, sides: [Side<'a>; 2], tests: Vec<Expr>) -> Result<Self, Halt> {
        let mut own =
            Self { finance, sides, shared: Vec::new(), clocks: None, tests, notes: Vec::new() };
        let [actual, plan] = sides.map(|it| it.table);
        if actual.name == plan.name {
            own.leave_out_unreached();
            return Ok(own);
        }
        let both = [plan.name.as_str(), &actual.name];
        let shared = shared_labels(&finance, &plan.name, &actual.name);
        own.shared = shared.into_iter().map(|[plan, actual]| [actual, plan]).collect();
        let [one, other] = [0, 1].map(|nth| own.amounts(nth).find_map(|it| it.1.currency_code));
        if one.zip(other).is_some_and(|(one, other)| one != other) {
            return Err(Halt::Declined(finance.tell(
                "{0} and {1} are in different currencies, so they cannot be compared.",
                &both,
            )));
        }
        let described =
            |it: Side| format!("{} ({})", finance.wording().header(it.figure), it.table.name);
        own.notes.push(finance.tell(
            "The plan is {0}, and the actual is {1}.",
            &[&described(sides[1]), &described(sides[0])],
        ));
        let Some(((dates, reached), (months, planned))) =
            finance.clock(actual).zip(finance.clock(plan))
        else {
            return Ok(own);
        };
        let common = common_months(planned, reached).ok_or_else(|| {
            Halt::Declined(finance.tell("{0} and {1} have no month in common.", &both))
        })?;
        own.notes.push(finance.tell(
            "Only the months that both tables have are compared: {0}.",
            &[&finance.period_name(common)],
        ));
        let is_short = reached.end < common.end
            && reached.whole_buckets(Grain::Month).is_some_and(|it| it.end < common.end);
        own.notes.extend(reached.last_day().filter(|_| is_short).map(|last| {
            finance.tell(
                "{0} ends on {1}, and is set against the plan for that whole month.",
                &[&actual.name, &last.to_string()],
            )
        }));
        own.clocks = Some(([dates, months], common));
        Ok(own)
    }

    fn is_one_table(&self) -> bool {
        self.sides[0].table.name == self.sides[1].table.name
    }

    /// The columns that a side adds up.
    fn amounts(&self, nth: usize) -> impl Iterator<Item = (ColumnRef, &'a ColumnModel)> + use<'a> {
        let (Side { table, figure }, finance) = (self.sides[nth], self.finance);
        names(summed(figure)).filter_map(move |it| finance.find(table, it))
    }

    /// Where each row has both figures, one with no actual yet would show its whole plan as missed.
    fn leave_out_unreached(&mut self) {
        let [actual, plan] = self.sides.map(|it| summed(it.figure));
        let column =
            self.amounts(0).next().filter(|it| it.1.has_blanks && matches!(actual, Expr::Name(_)));
        if let Some((at, _)) = column.filter(|_| actual != plan) {
            self.tests.push(actual.clone().filled());
            self.notes.push(
                self.finance
                    .tell("Rows with no {0} yet are left out, with their plan.", &[&at.column]),
            );
        }
    }

    fn is_level(&self, nth: usize) -> bool {
        self.amounts(nth).any(|it| matches!(it.1.additivity, Additivity::LastOverTime { .. }))
    }

    /// The plan of a stock is a stock too, whatever it is called, and so is the actual of a planned one.
    fn model(&self) -> Option<SemanticModel> {
        let known = (0..2).find(|it| self.is_level(*it) && !self.is_level(1 - it))?;
        let (at, _) = self.amounts(1 - known).next()?;
        let additivity = match &self.clocks {
            Some((clocks, _)) => {
                let own =
                    self.shared.iter().map(|it| &it[1 - known]).filter(|it| it.table == at.table);
                let clock =
                    Some(&clocks[1 - known]).filter(|it| it.table == at.table)?.column.clone();
                Additivity::LastOverTime {
                    clock,
                    entities: own.map(|it| it.column.clone()).collect(),
                }
            }
            None if self.is_one_table() => self.amounts(known).next()?.1.additivity.clone(),
            None => return None,
        };
        let mut model = self.finance.model.clone();
        let table = Arc::make_mut(model.tables.iter_mut().find(|it| it.name == at.table)?);
        table.columns.iter_mut().find(|it| it.name == at.column)?.additivity = additivity;
        Some(model)
    }

    /// `figures` is given the actual and the plan, and says what is shown of them.
    fn query(
        &self,
        keys: &[Expr],
        figures: impl FnOnce([Output; 2]) -> Select,
    ) -> Result<Query, Halt> {
        self.require_whole_months(keys)?;
        let Side { table, .. } = self.sides[0];
        if self.is_one_table() {
            let select = figures(self.sides.map(|it| it.figure.clone().into()));
            return Ok(select
                .group_by(keys.iter().cloned())
                .keep(self.tests.clone())
                .on_table(&table.name));
        }
        let keys = self.with_currency(keys)?;
        let mut headers = Vec::<String>::new();
        let wanted = keys.iter().map(|it| self.finance.wording().header(it));
        for name in wanted.chain([self.finance.tell("Actual", &[]), self.finance.tell("Plan", &[])])
        {
            headers.push(table_name(&name, headers.iter().map(String::as_str)));
        }
        let (key_names, names) = headers.split_at(keys.len());
        let side = |nth: usize| {
            let Side { table, figure } = self.sides[nth];
            let own = |it: &Expr| self.on_side(it, nth);
            let figures = names.iter().enumerate().map(|(at, name)| {
                let zero = Expr::number(0.0);
                if at == nth { figure.clone().or_else(zero) } else { zero }.named(name)
            });
            let by = keys.iter().zip(key_names).map(|(key, name)| Ok(own(key)?.named(name)));
            let select = Select::of(figures)
                .group_by(by.collect::<Result<Vec<_>, Halt>>()?)
                .keep(self.tests.iter().map(own).collect::<Result<Vec<_>, _>>()?)
                .keep(
                    self.clocks
                        .iter()
                        .map(|(clocks, months)| qualified(&clocks[nth]).in_period(*months)),
                );
            Ok::<_, Halt>(select.on_table(&table.name))
        };
        let select = figures([0, 1].map(|it| Expr::column(&names[it]).sum().named(&names[it])));
        Ok(side(0)?
            .union(side(1)?)
            .pipe(select.group_by(key_names.iter().map(|it| Expr::column(it)))))
    }

    /// The column that a name means on either side.
    fn find(&self, name: &Name) -> Option<(ColumnRef, &'a ColumnModel)> {
        self.sides.iter().find_map(|it| self.finance.find(it.table, name))
    }

    fn is_date(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Name(name) if self.find(name).is_some_and(|it| it.1.kind.is_temporal()))
    }

    /// A key or a test, with one side's columns in place of the other's.
    fn on_side(&self, expr: &Expr, nth: usize) -> Result<Expr, Halt> {
        let Expr::Name(name) = expr else {
            let mut own = expr.clone();
            for part in own.parts_mut() {
                *part = self.on_side(part, nth)?;
            }
            return Ok(own);
        };
        let found =
            Vec::from_iter(self.sides.iter().filter_map(|it| self.finance.find(it.table, name)));
        let pair = match self.is_date(expr) {
            true => self.clocks.as_ref().map(|it| &it.0),
            false => self.shared.iter().find(|pair| found.iter().any(|it| pair.contains(&it.0))),
        };
        pair.map(|it| qualified(&it[nth])).ok_or_else(|| {
            let [actual, plan] = self.sides.map(|it| &*it.table.name);
            Halt::Declined(self.finance.tell(
                "{0} and {1} cannot be compared by {2}, which they do not both have.",
                &[plan, actual, &name.name],
            ))
        })
    }

    fn require_whole_months(&self, keys: &[Expr]) -> Result<(), Halt> {
        let is_finer = |key: &Expr| match key {
            Expr::Call(call) => matches!(call.function,
                Function::Row(RowFunction::Bucket(grain)) if ![Grain::Month, Grain::Quarter, Grain::Year].contains(&grain)),
            _ => self.is_date(key),
        };
        match keys.iter().any(is_finer) && !self.is_one_table()
            || self.periods().any(|it| !it.is_aligned(Grain::Month))
        {
            true => {
                Err(Halt::Declined(self.finance.tell("A plan is compared by whole months.", &[])))
            }
            false => Ok(()),
        }
    }

    fn periods(&self) -> impl Iterator<Item = Period> {
        let kept = self.tests.iter().filter_map(|it| it.kept_periods(self.finance.today));
        kept.filter(|it| self.is_date(it.0)).flat_map(|it| it.1)
    }

    /// The columns that tell either side's currencies apart.
    fn currencies(&self) -> Vec<ColumnRef> {
        let amounts = self.amounts(0).chain(self.amounts(1));
        amounts
            .filter_map(|(at, it)| Some(ColumnRef::new(at.table, it.currency.as_ref()?)))
            .collect()
    }

    fn with_currency(&self, keys: &[Expr]) -> Result<Vec<Expr>, Halt> {
        let Some(own) = self.currencies().first().map(qualified) else { return Ok(keys.to_vec()) };
        let currency = self.on_side(&own, 0).map_err(|_| {
            let [actual, plan] = self.sides.map(|it| &*it.table.name);
            Halt::Declined(self.finance.tell(
                "Only one of {0} and {1} tells currencies apart, so they cannot be compared.",
                &[plan, actual],
            ))
        })?;
        let is_key = keys.iter().any(|it| self.on_side(it, 0).as_ref() == Ok(&currency));
        Ok(keys.iter().cloned().chain((!is_key).then_some(currency)).collect())
    }

    /// The keys by which the gap can be taken apart.
    fn ways_to_explain(&self, keys: &[Expr]) -> Vec<Expr> {
        let (finance, table) = (self.finance, self.sides[0].table);
        let is_level = self.is_level(0) || self.is_level(1);
        let is_dated = |it: &Expr| it.walk().into_iter().any(|it| self.is_date(it));
        if !self.currencies().is_empty() || is_level && keys.iter().any(is_dated) {
            return Vec::new();
        }
        let own = finance.reach(table).flat_map(|table| {
            let labels = table
                .columns
                .iter()
                .filter(|it| it.kind == ColumnType::Text && it.role != Role::Identifier);
            labels.map(|it| ColumnRef::new(&table.name, &it.name))
        });
        let mut labels = match self.is_one_table() {
            true => Vec::from_iter(own),
            false => self.shared.iter().map(|it| it[0].clone()).collect(),
        };
        let tested = self.tests.iter().chain(self.sides.map(|it| it.figure)).flat_map(names);
        let tested = Vec::from_iter(tested.filter_map(|it| Some(self.find(it)?.0)));
        let size = |at: &ColumnRef| {
            let stats = &finance.catalog.column(at)?.stats;
            stats.distinct.filter(|it| {
                (2..=MOST_PARTS).contains(it) && stats.months.is_empty() && !stats.is_prose
            })
        };
        labels.retain(|it| size(it).is_some() && !tested.contains(it));
        labels.sort_by_key(size);
        let clock = match self.is_one_table() {
            true => finance.clock(table),
            false => self.clocks.as_ref().map(|(clocks, months)| (clocks[0].clone(), *months)),
        };
        let is_month = |it: Period| it.grain() == Some(Grain::Month);
        let months =
            clock.filter(|it| !is_level && !is_month(it.1) && !self.periods().any(is_month));
        let months = months.map(|it| qualified(&it.0).bucket(Grain::Month));
        labels.iter().take(MOST_BREAKDOWNS).map(qualified).chain(months).collect()
    }
}
