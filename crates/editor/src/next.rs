//! Requests that a person may want after this one.

use asktab_query::{Comparison, Expr, Function, Request, RowFunction, Span, Task, When};
use asktab_semantic::{Grain, Role};

use crate::filters::recent_periods;
use crate::slots::{NEW, Slot, conjuncts};
use crate::{Action, Editor, Entry};

const MOST_STEPS: usize = 3;
const GROUPS: std::ops::RangeInclusive<u64> = 2..=30;

impl Editor<'_> {
    /// A breakdown, a comparison and a why, each with its label.
    pub fn next_steps(&self) -> Vec<(String, Request)> {
        let Request { task, query } = self.request;
        let (select, date) = (&query.select, self.root().and_then(|it| it.main_date.as_deref()));
        let [figure] = &select.items[..] else { return Vec::new() };
        if !matches!(task, Task::Answer | Task::Chart(_))
            || !figure.expr.aggregates()
            || !query.steps.is_empty()
        {
            return Vec::new();
        }
        let read = select.by.iter().map(|it| &it.expr).chain(&select.filter).chain([&figure.expr]);
        let read =
            Vec::from_iter(read.flat_map(Expr::walk).filter_map(|it| Some(self.field(it)?.at)));
        let label = self.fields("").into_iter().find(|it| {
            it.model.role == Role::Label
                && !it.model.is_unique
                && !read.contains(&it.at)
                && it.column.and_then(|it| it.stats.distinct).is_some_and(|it| GROUPS.contains(&it))
        });
        let plain = Request::from(query.clone());
        let by = |key: Expr| {
            let slot = Slot::Key(if select.by.len() < 2 && select.cut.is_none() { NEW } else { 0 });
            let label = self.tell("Break it down by {0}", &[&self.figure_text(key.clone())]);
            Entry::running(label, slot.filled(&plain, key))
        };
        let grains = select.by.iter().map(|it| it.expr.clone()).chain(conjuncts(&select.filter));
        let grain = grains.rev().find_map(|it| it.walk().into_iter().find_map(grain_of));
        let comparison = match grain {
            Some(grain) => {
                let growth = Expr::Earlier(
                    Comparison::Growth,
                    figure.expr.clone().into(),
                    Span { count: 1, grain },
                );
                let label = self.tell("Compare with the period before", &[]);
                Some(Entry::running(label, Slot::Item(NEW).filled(&plain, growth)))
            }
            None => date.map(|it| by(Expr::column(it).bucket(Grain::Month))),
        };
        let why = self
            .tasks()
            .into_iter()
            .next()
            .map(|it| Entry { label: self.tell("Why did it change?", &[]), ..it });
        let steps = label.map(|it| by(it.name)).into_iter().chain(comparison).chain(why);
        let steps = steps.filter_map(|Entry { label, action, .. }| match action {
            Action::Run(it) if self.wording().compile(&it.query).is_ok() => Some((label, *it)),
            _ => None,
        });
        steps.take(MOST_STEPS).collect()
    }

    /// Where a period such as "last month" lies after the data, the request as it would have been then.
    pub fn counted_from_end(&self) -> Option<Request> {
        let root = self.root()?;
        let last = root.column(root.main_date.as_ref()?)?.coverage?.last_day()?;
        let (mut request, mut tests, mut is_late) = (self.request.clone(), Vec::new(), false);
        for mut test in conjuncts(&request.query.select.filter) {
            let date = test.parts().first().copied()?.clone();
            // A reader may have worked the period out already.
            let is_meant = |when: &When| {
                let fixed = when.period(self.today).map(|it| date.clone().in_period(it));
                [fixed, Some(date.clone().one_of(vec![Expr::Period(*when)]))]
                    .contains(&Some(test.clone()))
            };
            if let Some(when) = recent_periods().into_iter().find(is_meant) {
                is_late |= when.period(self.today)?.start > Some(last);
                // Data that ends with a month has that month as its last whole one.
                let then = if let When::Last(_) = when { last.succ_opt()? } else { last };
                test = date.in_period(when.period(then)?);
            }
            tests.push(test);
        }
        request.query.select.filter = Expr::all(tests);
        is_late.then_some(request)
    }
}

fn grain_of(expr: &Expr) -> Option<Grain> {
    match expr {
        Expr::Period(When::Fixed(grain, _) | When::This(grain) | When::Last(grain)) => Some(*grain),
        Expr::Call(call) if let Function::Row(RowFunction::Bucket(grain)) = call.function => {
            Some(grain)
        }
        _ => None,
    }
}
