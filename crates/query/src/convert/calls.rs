//! Converts functions, and the ways in which SQLite takes dates apart.

use asktab_protocol::{ColumnType, Value};
use asktab_semantic::{Aggregate, Grain, Operator};
use sqlparser::ast::{
    self, BinaryOperator, FunctionArg, FunctionArgExpr, FunctionArguments, WindowType,
};

use super::exprs::{applied, is_number};
use super::sources::Sources;
use super::{Converter, Result, Typed, unconverted};
use crate::{Call, Expr, Function, GroupFunction, Query, RowFunction, Select, WindowFunction};

fn measure(
    function: impl Into<Function>,
    arguments: Vec<Expr>,
    per: Vec<Expr>,
    filter: Option<Expr>,
) -> Expr {
    Expr::Call(Box::new(Call { function: function.into(), arguments, per, filter }))
}

/// The test and the value of `if(test, value)`, or of `if(test, value, 0)` where zeros add nothing.
fn conditional(expr: &Expr, skips_zeros: bool) -> Option<(Expr, Expr)> {
    match expr {
        Expr::Call(call) if call.function == RowFunction::If.into() => match &call.arguments[..] {
            [test, value] => Some((test.clone(), value.clone())),
            [test, value, zero] if skips_zeros && is_number(zero, 0.0) => {
                Some((test.clone(), value.clone()))
            }
            _ => None,
        },
        Expr::Arithmetic(Operator::Times, parts) if skips_zeros => {
            let (test, one) = conditional(&parts[1], true)?;
            is_number(&one, 1.0).then(|| (test, parts[0].clone()))
        }
        _ => None,
    }
}

fn aggregated(aggregate: Aggregate, value: Expr) -> Expr {
    let is_sum = aggregate == Aggregate::Sum;
    match conditional(&value, is_sum) {
        Some((test, one)) if is_sum && is_number(&one, 1.0) => {
            measure(GroupFunction::Count, Vec::new(), Vec::new(), Some(test))
        }
        Some((test, value)) => measure(aggregate, vec![value], Vec::new(), Some(test)),
        None => Expr::call(aggregate, vec![value]),
    }
}

/// A subquery that gives one value. With no table around it, it is a figure with its own filter.
pub fn one_value(query: Query, sources: &Sources) -> Expr {
    let Select { items, by, filter, .. } = &query.select;
    if let ([item], [], [], None, None) =
        (&items[..], &by[..], &query.steps[..], &sources.root, &sources.before)
        && let Expr::Call(call) = &item.expr
        && call.function.usage().contains(" where ")
    {
        let filter = Expr::all(call.filter.iter().chain(filter).cloned());
        return measure(call.function, call.arguments.clone(), Vec::new(), filter);
    }
    // With keys, braces would look the row's own group up.
    let whole = || Select { items: super::outputs([super::passed(0)]), ..Select::default() };
    Expr::Lookup(Box::new(if by.is_empty() || !query.steps.is_empty() {
        query
    } else {
        query.then(whole())
    }))
}

fn of_date(function: RowFunction, date: Expr) -> Typed {
    let kind = match function {
        RowFunction::Bucket(Grain::Quarter | Grain::Month | Grain::Week | Grain::Day) => {
            ColumnType::Date
        }
        RowFunction::Time => ColumnType::Text,
        _ => ColumnType::Number,
    };
    Typed::new(Expr::call(function, vec![date]), kind)
}

fn formatted(format: &str) -> Option<RowFunction> {
    Some(match format {
        "%Y" => RowFunction::Bucket(Grain::Year),
        "%Y-%m" => RowFunction::Bucket(Grain::Month),
        "%Y-%W" => RowFunction::Bucket(Grain::Week),
        "%Y-%m-%d" => RowFunction::Bucket(Grain::Day),
        "%w" => RowFunction::Bucket(Grain::Weekday),
        "%H" => RowFunction::Bucket(Grain::Hour),
        "%m" => RowFunction::MonthOfYear,
        "%d" => RowFunction::DayOfMonth,
        "%H:%M" => RowFunction::Time,
        _ => return None,
    })
}

/// A unit of `date_part`, or else of `date_trunc`.
fn dated(unit: &str, is_part: bool) -> Option<RowFunction> {
    Some(match (unit, is_part) {
        ("year", true) => RowFunction::Bucket(Grain::Year),
        ("quarter", true) => RowFunction::QuarterOfYear,
        ("month", true) => RowFunction::MonthOfYear,
        ("day", true) => RowFunction::DayOfMonth,
        ("isodow", true) => RowFunction::Bucket(Grain::Weekday),
        ("hour", true) => RowFunction::Bucket(Grain::Hour),
        ("quarter", false) => RowFunction::Bucket(Grain::Quarter),
        ("month", false) => RowFunction::Bucket(Grain::Month),
        ("week", false) => RowFunction::Bucket(Grain::Week),
        ("day", false) => RowFunction::Bucket(Grain::Day),
        _ => return None,
    })
}

impl Converter {
    pub(super) fn call(&mut self, call: &ast::Function, sources: &Sources) -> Result<Typed> {
        let failed = || unconverted(call);
        if let Some(test) = call.filter.as_ref().filter(|_| call.over.is_none()) {
            let whole = self.call(&ast::Function { filter: None, ..call.clone() }, sources)?;
            return Ok(Typed::new(whole.expr.among(self.test(test, sources)?), whole.kind));
        }
        let FunctionArguments::List(list) = &call.args else { return Err(failed()) };
        let written = Vec::from_iter(list.args.iter().filter_map(|it| match it {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
            _ => None,
        }));
        let arguments =
            written.iter().map(|it| self.expr(it, sources)).collect::<Result<Vec<_>>>()?;
        let name = call.name.to_string().to_lowercase();
        let is_distinct = list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct);
        if call.filter.is_some()
            || (is_distinct && !["count", "min", "max"].contains(&name.as_str()))
        {
            return Err(failed());
        }
        if let Some(window) = &call.over {
            let WindowType::WindowSpec(window) = window else { return Err(failed()) };
            return self
                .window(&name, arguments, window, sources)?
                .map(Typed::number)
                .ok_or_else(failed);
        }
        let exprs = Vec::from_iter(arguments.iter().map(|it| it.expr.clone()));
        let of = |function: RowFunction| {
            Typed::new(Expr::call(function, exprs.clone()), arguments[0].kind)
        };
        Ok(match (name.as_str(), &arguments[..]) {
            ("count", []) => Typed::number(Expr::call(GroupFunction::Count, Vec::new())),
            ("count", [value]) => {
                let (test, counted) = conditional(&value.expr, false).unzip();
                let counted = counted.unwrap_or(value.expr.clone());
                let column = self.column(written[0], sources).transpose()?;
                let is_filled = matches!(counted, Expr::Literal(_))
                    || column.is_some_and(|it| !it.1.has_blanks);
                let filled = (!is_filled && !is_distinct)
                    .then(|| Expr::IsBlank(Box::new(counted.clone())).negated());
                let route = self.route_of(&counted, sources);
                let many = route
                    .last()
                    .filter(|_| route.iter().any(|it| it.fans_out()))
                    .map(|it| Expr::Row(vec![it.to.table.clone()]));
                let arguments = Vec::from_iter(if is_distinct { Some(counted) } else { many });
                Typed::number(measure(
                    GroupFunction::Count,
                    arguments,
                    Vec::new(),
                    Expr::all(test.into_iter().chain(filled)),
                ))
            }
            ("sum" | "total", [value]) => {
                Typed::number(aggregated(Aggregate::Sum, value.clone().counted()))
            }
            ("avg", [value]) => {
                Typed::number(aggregated(Aggregate::Average, value.clone().counted()))
            }
            ("median", [value]) => Typed::number(aggregated(Aggregate::Median, value.expr.clone())),
            ("min", [value]) => {
                Typed::new(aggregated(Aggregate::Minimum, value.expr.clone()), value.kind)
            }
            ("max", [value]) => {
                Typed::new(aggregated(Aggregate::Maximum, value.expr.clone()), value.kind)
            }
            ("abs", [_]) => of(RowFunction::Abs),
            ("round", [_] | [_, _]) => of(RowFunction::Round),
            ("lower", [_]) => of(RowFunction::Lower),
            ("coalesce" | "ifnull", [_, _]) => of(RowFunction::Fill),
            ("length", [_]) => Typed::number(of(RowFunction::Length).expr),
            ("iif", [_, value, _]) => Typed::new(of(RowFunction::If).expr, value.kind),
            ("year", [date]) => of_date(RowFunction::Bucket(Grain::Year), date.expr.clone()),
            (
                "date_part" | "date_trunc",
                [Typed { expr: Expr::Literal(Value::Text(unit)), .. }, date],
            ) => of_date(dated(unit, name == "date_part").ok_or_else(failed)?, date.expr.clone()),
            ("julianday" | "datetime" | "str_to_date", [date, ..])
            | ("date", [date @ Typed { kind: ColumnType::Date, .. }]) => date.clone(),
            ("date", [date]) => of_date(RowFunction::Bucket(Grain::Day), date.expr.clone()),
            ("strftime", [Typed { expr: Expr::Literal(Value::Text(format)), .. }, date])
            | ("to_char", [date, Typed { expr: Expr::Literal(Value::Text(format)), .. }]) => {
                let of = applied(&date.expr).filter(|it| it.0 == RowFunction::Bucket(Grain::Day));
                of_date(
                    formatted(format).ok_or_else(failed)?,
                    of.map_or(&date.expr, |it| it.1).clone(),
                )
            }
            _ => return Err(failed()),
        })
    }

    fn window(
        &mut self,
        name: &str,
        arguments: Vec<Typed>,
        window: &ast::WindowSpec,
        sources: &Sources,
    ) -> Result<Option<Expr>> {
        let per = window
            .partition_by
            .iter()
            .map(|it| self.test(it, sources))
            .collect::<Result<Vec<_>>>()?;
        let figure = arguments.into_iter().next().map(|it| it.expr).filter(Expr::aggregates);
        Ok(match (name, figure, &window.order_by[..]) {
            _ if window.window_frame.is_some() => None,
            ("sum", Some(figure), []) => {
                Some(measure(GroupFunction::Overall, vec![figure], per, None))
            }
            ("sum", Some(figure), _) => {
                Some(Expr::call(Function::Window(WindowFunction::Running), vec![figure]))
            }
            ("rank" | "row_number", None, [key]) => {
                let mut ranked = self.expr(&key.expr, sources)?;
                if key.options.sort != Some(ast::OrderBySort::Desc) {
                    ranked.expr =
                        Expr::arithmetic(Expr::number(-1.0), Operator::Times, ranked.expr);
                }
                Some(measure(Function::Window(WindowFunction::Rank), vec![ranked.expr], per, None))
            }
            _ => None,
        })
    }

    /// `substr` of a date in ISO form.
    pub(super) fn part_of_date(&mut self, whole: &ast::Expr, sources: &Sources) -> Result<Typed> {
        let ast::Expr::Substring {
            expr,
            substring_from: Some(from),
            substring_for: Some(length),
            ..
        } = whole
        else {
            return Err(unconverted(whole));
        };
        let date = self.expr(expr, sources)?;
        let (from, length) = (super::whole(from)? as usize, super::whole(length)? as usize);
        let format = match (from, length) {
            (1, 4) => "%Y",
            (1, 7) => "%Y-%m",
            (1, 10) => "%Y-%m-%d",
            (6, 2) => "%m",
            (12, 2) => "%H",
            _ => "",
        };
        let function = formatted(format).filter(|_| date.kind.is_temporal());
        Ok(of_date(function.ok_or_else(|| unconverted(whole))?, date.expr))
    }

    /// Three pieces of one column of dates, which put a day-first text in ISO form, are that column.
    /// A year joined to a quarter's number is that quarter.
    pub(super) fn joined_date(&mut self, whole: &ast::Expr, sources: &Sources) -> Result<Typed> {
        let (mut rest, mut cut) = (whole, Vec::new());
        while let ast::Expr::BinaryOp { left, op: BinaryOperator::StringConcat, right } = rest {
            cut.push(&**right);
            rest = left;
        }
        if let [number, ast::Expr::Value(_)] = cut[..]
            && let (year, number) = (self.test(rest, sources)?, self.test(number, sources)?)
            && let Some((RowFunction::Bucket(Grain::Year), date)) = applied(&year)
            && applied(&number) == Some((RowFunction::QuarterOfYear, date))
        {
            return Ok(of_date(RowFunction::Bucket(Grain::Quarter), date.clone()));
        }
        let pieces = Vec::from_iter(cut.into_iter().chain([rest]).filter_map(|it| match it {
            ast::Expr::Substring { expr, .. } => Some(expr),
            _ => None,
        }));
        match pieces[..] {
            [day, month, year] if day == month && day == year => Some(self.expr(day, sources)?),
            _ => None,
        }
        .filter(|it| it.kind.is_temporal())
        .ok_or_else(|| unconverted(whole))
    }
}
