//! ABC classes: items from the largest down, cut where their running share passes two limits.

use asktab_protocol::{ChartKind, Value};
use asktab_query::{Expr, Function, Query, RowFunction, Select, WindowFunction};
use asktab_semantic::Comparator::{AtMost, Equal, Greater};

use crate::job::Telling;
use crate::options::Options;
use crate::{Finance, Halt, Job, option};

const USUAL_LIMITS: [u32; 2] = [80, 95];
const CLASSES: [&str; 3] = ["A", "B", "C"];
const EXAMPLE: &str = "abc: sum(Revenue), 70 as a, 90 as b, 'A' as class by Product";

impl Finance<'_> {
    pub fn abc(&self, query: &Query) -> Result<Job, Halt> {
        let known = [option::LIMITS[0], option::LIMITS[1], option::CLASS, option::SIZES];
        let misshapen = || self.misshapen(EXAMPLE);
        let (options, figures) = Options::of(query, &known).ok_or_else(misshapen)?;
        let Select { by, filter, having: None, cut: None, .. } = &query.select else {
            return Err(misshapen());
        };
        let ([figure], [item]) = (&figures[..], &by[..]) else {
            return Err(Halt::Declined(
                self.tell("Name the one thing to rank, such as products or customers.", &[]),
            ));
        };
        let [a, b] =
            [0, 1].map(|it| Some(options.count(option::LIMITS[it])?.unwrap_or(USUAL_LIMITS[it])));
        let (a, b) = a.zip(b).filter(|(a, b)| a < b && *b <= 100).ok_or_else(misshapen)?;
        let kept = Vec::from_iter(options.all(option::CLASS).cloned());
        if !kept.iter().all(|it| CLASSES.map(Value::from).contains(it)) {
            return Err(misshapen());
        }

        let table = self.home(query, figure)?;
        let totals = Select::of([(*figure).clone().named("figure")])
            .group_by([item.expr.clone().named("item")])
            .keep(filter.clone())
            .on_table(&table.name);
        self.require_one_currency(&totals, table)?;
        let [name, value] = [&item.expr, figure].map(|it| self.wording().header(it));
        let [item, figure, share, running, class] =
            ["item", "figure", "share", "running", "class"].map(Expr::column);
        let sizes = options.is_on(option::SIZES);
        let last = match sizes {
            true => Select::of([
                Expr::count_rows().named(self.tell("Count", &[])),
                figure.sum().named(&value),
                share.sum().named(self.tell("Share", &[])),
            ])
            .group_by([class.clone().named(self.tell("Class", &[]))])
            .sort_up(class.clone()),
            false => Select::of([
                item.named(&name),
                figure.named(&value),
                share.named(self.tell("Share", &[])),
                running.named(self.tell("Running share", &[])),
                class.clone().named(self.tell("Class", &[])),
            ])
            .sort_down(Expr::column(&value))
            .sort_up(Expr::column(&name)),
        };
        let only = (!kept.is_empty())
            .then(|| class.one_of(kept.iter().cloned().map(Expr::Literal).collect()));
        let mut classed = totals.pipe(shares()).pipe(classes([a, b])).pipe(last.keep(only));
        classed.steps.extend(query.steps.clone());
        let title = self.tell("ABC analysis of {0} by {1}", &[&name, &value]);
        let parts = [title].into_iter().chain(kept.iter().map(Value::to_string));
        Ok(Job {
            query: classed,
            reading: self.reading(parts, &table.name, filter.as_slice()),
            notes: vec![self.tell("From the largest down, class A runs while the running share is at most {0}%, and B to {1}%. The largest is always A.", &[&a.to_string(), &b.to_string()])],
            chart: Some(ChartKind::Bar),
            telling: if sizes || !query.steps.is_empty() { Telling::All } else { Telling::Tally(4) },
            ..Job::default()
        })
    }
}

/// An item whose figure is below zero has no share.
fn shares() -> Select {
    let [item, figure] = ["item", "figure"].map(Expr::column);
    let part = Expr::compare(figure.clone(), Greater, Expr::number(0.0))
        .choose(figure.clone(), Expr::number(0.0));
    let whole = Expr::Lookup(Box::new(Query {
        select: Select::of([part.clone().sum()]),
        ..Query::default()
    }));
    let of_whole = |it: Expr| Expr::call(RowFunction::Percent, vec![it, whole.clone()]);
    Select::of([
        item.clone().into(),
        figure.clone().into(),
        of_whole(part.clone()).named("share"),
        of_whole(part.apply(Function::Window(WindowFunction::Running))).named("running"),
    ])
    .sort_down(figure)
    .sort_up(item)
}

fn classes([a, b]: [u32; 2]) -> Select {
    let [share, running] = ["share", "running"].map(Expr::column);
    let is_within = |limit: u32| {
        let rounded = Expr::call(RowFunction::Round, vec![running.clone(), Expr::number(9.0)]);
        Expr::compare(rounded, AtMost, Expr::number(limit.into()))
    };
    let is_first = Expr::compare(running.clone(), Equal, share);
    let [first, second, third] = CLASSES.map(Expr::literal);
    let class =
        Expr::Or(vec![is_within(a), is_first]).choose(first, is_within(b).choose(second, third));
    Select::of([Expr::Row(Vec::new()).into(), class.named("class")])
}
