//! What stands beside a single figure: its recent course, and its change on the period before.

use asktab_query::{Comparison, Expr, Query, Request, Select, Span, Task, When};
use asktab_semantic::{Comparator, Grain, Period};

use crate::Planner;

const POINTS: i32 = 12;

#[derive(Debug, Clone, PartialEq)]
pub struct Trend {
    /// A period and the figure, in order.
    pub course: Query,
    /// One percentage.
    pub growth: Query,
    /// The period that `growth` is of, in words.
    pub period: String,
}

impl Planner<'_> {
    /// It is of the request's own period, or else of `shared`, or else of the data's last month.
    /// `request` does not hold the test for `shared`.
    pub fn trend(&self, request: &Request, shared: Option<When>) -> Option<Trend> {
        let Query { table, select: Select { items, by, filter, having: None, .. }, steps } =
            &request.query
        else {
            return None;
        };
        let ([figure], [], [], Task::Answer) = (&items[..], &by[..], &steps[..], request.task)
        else {
            return None;
        };
        let root = self.root(&request.query).filter(|_| figure.expr.aggregates())?;
        let ((owner, name), date) = (self.clock(root)?, self.date(root)?);
        let is_date = |it: &&Expr| matches!(it, Expr::Name(own) if own.name == name);
        let is_dated = |it: &Expr| it.walk().iter().any(is_date);
        let (dated, others): (Vec<_>, Vec<_>) =
            filter.iter().cloned().flat_map(Expr::into_conjuncts).partition(is_dated);
        let when = match (&dated[..], shared) {
            _ if is_dated(&figure.expr) => return None,
            ([], Some(when)) => when,
            ([], None) => {
                let last = owner.column(name)?.coverage?.last_day()?;
                When::Fixed(Grain::Month, Grain::Month.floor(last)?)
            }
            ([Expr::Compare(Comparator::Equal, sides)], None)
                if let Expr::Period(when) = sides[1] =>
            {
                when
            }
            _ => return None,
        };
        let span = match when {
            When::Fixed(grain, _) | When::This(grain) | When::Last(grain) => {
                Span { count: 1, grain }
            }
            When::Past(span) => span,
            When::Next(_) | When::Coming(_) => return None,
        };
        let period = when.period(self.today)?;
        let start = span.grain.shift(span.grain.floor(period.last_day()?)?, 1 - POINTS)?;
        let recent = Period { start: period.start.min(Some(start)), ..period };
        let query = |select: Select, test: Expr| {
            let select = select.keep(others.iter().cloned().chain([test]));
            Some(Query { table: table.clone(), select, steps: Vec::new() })
                .filter(|it| self.compiles(it))
        };
        let course = Select::of([figure.expr.clone()]).group_by([date.clone().bucket(span.grain)]);
        let growth = Expr::Earlier(Comparison::Growth, figure.expr.clone().into(), span);
        Some(Trend {
            course: query(course, date.clone().in_period(recent))?,
            growth: query(Select::of([growth]), self.during(date, when)?)?,
            period: self.wording().period(when),
        })
    }
}
