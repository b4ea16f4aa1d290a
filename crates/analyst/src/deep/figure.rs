//! Takes a figure apart into what each row brings to it, so that a change can be traced to rows.

use asktab_protocol::Value;
use asktab_query::{Expr, Function, GroupFunction, RowFunction};
use asktab_semantic::{Aggregate, Operator};

/// A figure whose value for all rows follows from what each has.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Total {
    pub whole: Expr,
    /// A row's amount, or the thing that it has, where different things are counted.
    pub each: Expr,
    pub is_distinct: bool,
}

/// `scale * top / bottom`, or the top alone.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Figure {
    pub top: Total,
    pub bottom: Option<Total>,
    pub scale: f64,
    /// What a row must meet to be in either.
    pub tests: Vec<Expr>,
}

impl Figure {
    /// `None` where it cannot be put together from single rows, as a median cannot.
    pub fn of(figure: &Expr) -> Option<Self> {
        let mut figure = figure.clone();
        let shared = take_shared_tests(&mut figure);
        let mut parts = Self::split(&figure)?;
        parts.tests.extend(shared);
        Some(parts)
    }

    fn split(figure: &Expr) -> Option<Self> {
        if let Some(top) = Total::of(figure) {
            let is_amount = !matches!(top.each, Expr::Literal(_));
            let tests = Vec::from_iter(is_amount.then(|| top.each.clone().filled()));
            return Some(Self { top, bottom: None, scale: 1.0, tests });
        }
        let ratio = |top: &Expr, bottom: &Expr, scale, tests| {
            Some(Self { top: Total::of(top)?, bottom: Some(Total::of(bottom)?), scale, tests })
        };
        let rows = Expr::count_rows();
        match figure {
            Expr::Arithmetic(Operator::Divide, parts) => {
                ratio(&parts[0], &parts[1], 1.0, Vec::new())
            }
            Expr::Arithmetic(Operator::Times, parts) => {
                let ([Expr::Literal(factor), rest] | [rest, Expr::Literal(factor)]) = &**parts
                else {
                    return None;
                };
                let inner = Self::split(rest)?;
                Some(Self { scale: inner.scale * factor.as_f64()?, ..inner })
            }
            Expr::Call(call) if call.filter.is_none() => {
                match (call.function, &call.arguments[..], &call.per[..]) {
                    (Function::Group(GroupFunction::Value), [of], _) => Self::of(of),
                    (Function::Row(RowFunction::Percent), [top, bottom], _) => {
                        ratio(top, bottom, 100.0, Vec::new())
                    }
                    (Function::Group(GroupFunction::Rate), [test, rest @ ..], _) => {
                        let whole = rest.first().unwrap_or(&rows);
                        ratio(&whole.clone().among(test.clone()), whole, 100.0, Vec::new())
                    }
                    (Function::Group(GroupFunction::Of(Aggregate::Average)), [value], []) => {
                        let mut parts =
                            ratio(&value.clone().sum(), &rows, 1.0, vec![value.clone().filled()])?;
                        // The average of a percent is a percent, and its quotient would be a fraction.
                        parts.top.whole = parts.top.whole.apply(RowFunction::Number);
                        Some(parts)
                    }
                    (Function::Group(GroupFunction::Of(Aggregate::Average)), [total], [unit]) => {
                        let units = unit.clone().apply(GroupFunction::Count);
                        ratio(total, &units, 1.0, vec![unit.clone().filled()])
                            .filter(|it| !it.top.is_distinct)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub fn whole(&self) -> Expr {
        self.combined(|it| it.whole.clone())
    }

    /// The figure, with its top and bottom totalled in some way.
    pub fn combined(&self, total: impl Fn(&Total) -> Expr) -> Expr {
        match &self.bottom {
            Some(bottom) => self.scaled(total(&self.top) / total(bottom)),
            None => total(&self.top),
        }
    }

    pub fn scaled(&self, value: Expr) -> Expr {
        if self.scale == 1.0 { value } else { Expr::number(self.scale) * value }
    }

    /// Whether its parts add up to it.
    pub fn is_sum(&self) -> bool {
        self.bottom.is_none() && !self.top.is_distinct
    }
}

impl Total {
    fn of(figure: &Expr) -> Option<Self> {
        let summed = |part: &Expr| Self::of(part).filter(|it| !it.is_distinct).map(|it| it.each);
        let zero = || Expr::number(0.0);
        let (each, is_distinct) = match figure {
            Expr::Call(call)
                if let (Function::Group(GroupFunction::Value), [of], Some(test)) =
                    (call.function, &call.arguments[..], &call.filter) =>
            {
                (test.clone().choose(summed(of)?, zero()), false)
            }
            Expr::Call(call) if call.per.is_empty() => {
                let Function::Group(function) = call.function else { return None };
                let (value, is_distinct) = match (function, &call.arguments[..]) {
                    (GroupFunction::Count, [] | [Expr::Row(_)]) => (Expr::number(1.0), false),
                    (GroupFunction::Count, [thing]) => (thing.clone(), true),
                    (GroupFunction::Of(Aggregate::Sum), [amount]) => (amount.clone(), false),
                    _ => return None,
                };
                match call.filter.clone() {
                    None => (value, is_distinct),
                    Some(test) if is_distinct => {
                        (Expr::call(RowFunction::If, vec![test, value]), true)
                    }
                    Some(test) => (test.choose(value, zero()), false),
                }
            }
            Expr::Arithmetic(operator, parts) => {
                let sides = match (operator, &**parts) {
                    (Operator::Plus | Operator::Minus, [left, right]) => {
                        [summed(left)?.or_else(zero()), summed(right)?.or_else(zero())]
                    }
                    (Operator::Times, [factor @ Expr::Literal(_), total])
                    | (_, [total, factor @ Expr::Literal(_)]) => [summed(total)?, factor.clone()],
                    _ => return None,
                };
                (Expr::Arithmetic(*operator, Box::new(sides)), false)
            }
            _ => return None,
        };
        Some(Self { whole: figure.clone(), each, is_distinct })
    }

    /// A row's amount with no unit, in a type that its square fits.
    pub fn size(&self) -> Expr {
        self.each.clone().apply(RowFunction::Number) * Expr::Literal(Value::Float(1.0))
    }
}

/// The filters of the outermost aggregates.
fn filters(figure: &mut Expr) -> Vec<&mut Option<Expr>> {
    if !matches!(figure, Expr::Call(call) if matches!(call.function, Function::Group(_))) {
        return figure.parts_mut().into_iter().flat_map(filters).collect();
    }
    let Expr::Call(call) = figure else { return Vec::new() };
    vec![&mut call.filter]
}

/// Takes out the tests that every aggregate applies.
fn take_shared_tests(figure: &mut Expr) -> Vec<Expr> {
    let tests =
        |filter: &Option<Expr>| filter.clone().map(Expr::into_conjuncts).unwrap_or_default();
    let filters = filters(figure);
    let mut shared = filters.first().map(|it| tests(it)).unwrap_or_default();
    shared.retain(|test| filters.iter().all(|it| tests(it).contains(test)));
    for filter in filters {
        *filter = Expr::all(tests(filter).into_iter().filter(|it| !shared.contains(it)));
    }
    shared
}
