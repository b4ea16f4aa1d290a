//! Lowers an expression to SQL, and checks its types on the way.

use asktab_protocol::{ColumnType, Value};
use asktab_semantic::{Additivity, ColumnModel, Comparator, Operator, Role};
use asktab_sql::{literal_of, same_name};

use super::Compiler;
use super::scope::{Scope, Term};
use super::sql::{self, Sql};
use crate::diagnostic::Result;
use crate::{Call, Cause, Expr, Function, Name, RowFunction};

/// The most parts that one expression's SQL may have. Some functions repeat their arguments.
const MOST_PARTS: usize = 4_000;
const PERCENT: &str = "%";

pub fn is_percent(column: &ColumnModel) -> bool {
    column.unit.as_deref() == Some(PERCENT)
}

pub fn are_alike(one: ColumnType, other: ColumnType) -> bool {
    one == other || (one.is_temporal() && other.is_temporal())
}

pub fn require(term: Term, wanted: ColumnType, part: &Expr) -> Result<Term> {
    match term.column.kind {
        found if are_alike(found, wanted) => Ok(term),
        found => Err(Cause::WrongType { found, wanted }.at(part)),
    }
}

pub fn misused(call: &Call) -> crate::Diagnostic {
    Cause::Arguments { usage: call.function.usage() }.at(call)
}

/// An argument that must be a whole number within these bounds.
pub fn whole_argument(
    call: &Call,
    place: usize,
    bounds: std::ops::RangeInclusive<i64>,
) -> Result<i64> {
    match call.arguments.get(place) {
        Some(Expr::Literal(Value::Int(number))) if bounds.contains(number) => Ok(*number),
        _ => Err(misused(call)),
    }
}

impl Compiler<'_> {
    pub(super) fn lower(&mut self, scope: &mut Scope, expr: &Expr) -> Result<Term> {
        if let Some((_, term)) = scope.known.iter().find(|it| it.0 == *expr) {
            let mut term = term.clone();
            return self.spend(sql::size(&mut term.sql), expr).map(|()| term);
        }
        let mut term = match expr {
            Expr::Name(name) => self.column(scope, name)?,
            Expr::Literal(value) => literal(value),
            Expr::Period(when) => self.day(*when)?,
            Expr::Arithmetic(operator, parts) => self.arithmetic(scope, *operator, parts)?,
            Expr::Compare(comparator, parts) => {
                self.comparison(scope, &parts[0], *comparator, &parts[1])?
            }
            Expr::Between(parts) => self.between(scope, parts)?,
            Expr::In(subject, values) => self.membership(scope, subject, values)?,
            Expr::IsBlank(value) => {
                Term::new(sql::is_blank(self.lower(scope, value)?.sql), ColumnType::Boolean, false)
            }
            Expr::Not(denied) => {
                let Term { sql, column, .. } = self.lower_as(scope, denied, ColumnType::Boolean)?;
                Term::new(sql::not(sql, column.has_blanks), ColumnType::Boolean, false)
            }
            Expr::And(all) => self.junction(scope, all, sql::all)?,
            Expr::Or(any) => self.junction(scope, any, sql::any)?,
            Expr::InQuery(subject, query) => self.in_query(scope, expr, subject, query)?,
            Expr::Has(table, filter) => self.has(scope, expr, table, filter.as_deref())?,
            Expr::Lookup(query) => self.lookup(scope, expr, query)?,
            Expr::Call(call) if !call.function.signature().fits(call) => return Err(misused(call)),
            Expr::Call(call) => match call.function {
                Function::Row(function) => self.function(scope, function, call)?,
                Function::Window(function) => self.window(scope, function, call)?,
                Function::Group(_) => return Err(Cause::Misplaced.at(expr)),
            },
            Expr::Row(_) if !scope.reads_rows() => return Err(Cause::Ungrouped.at(expr)),
            Expr::Row(_) | Expr::Earlier(..) => return Err(Cause::Misplaced.at(expr)),
        };
        let size = sql::size(&mut term.sql);
        self.spend(size, expr)?;
        if size > MOST_PARTS { Err(Cause::TooLarge.at(expr)) } else { Ok(term) }
    }

    pub(super) fn lower_as(
        &mut self,
        scope: &mut Scope,
        expr: &Expr,
        kind: ColumnType,
    ) -> Result<Term> {
        require(self.lower(scope, expr)?, kind, expr)
    }

    pub(super) fn lower_each<'e>(
        &mut self,
        scope: &mut Scope,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Vec<Term>> {
        exprs.into_iter().map(|it| self.lower(scope, it)).collect()
    }

    fn column(&mut self, scope: &mut Scope, name: &Name) -> Result<Term> {
        if !scope.reads_rows() {
            // A key may be named again in another case, or without its table.
            let is_meant = |it: &&(Expr, Term)| {
                matches!(&it.0, Expr::Name(key) if same_name(&key.name, &name.name)
                    && (key.path.is_empty() || name.path.is_empty()))
            };
            let key = scope.known.iter().find(is_meant).map(|it| it.1.clone());
            return key.ok_or_else(|| {
                self.place(&scope.root, name).err().unwrap_or(Cause::Ungrouped.at(name))
            });
        }
        let place = self.place(&scope.root, name)?;
        scope.read(&place).map_err(|hop| Cause::ManyRows { table: hop.to.table.clone() }.at(name))
    }

    /// A percent counts as a fraction, as in `1 - Discount`. It stays a percentage where it is added
    /// to or taken from another, or a number above 1, as in `100 - Discount`.
    fn arithmetic(
        &mut self,
        scope: &mut Scope,
        operator: Operator,
        parts: &[Expr; 2],
    ) -> Result<Term> {
        let adds = matches!(operator, Operator::Plus | Operator::Minus);
        let left = self.lower(scope, &parts[0])?;
        let right = self.lower_as(scope, &parts[1], ColumnType::Number)?;
        if adds && left.column.kind.is_temporal() {
            let moved = sql::arithmetic(left.sql.clone(), operator, right.sql.clone());
            return Ok(Term::derived(moved, left.column.kind, &[&left, &right]));
        }
        let mut sides = [require(left, ColumnType::Number, &parts[0])?, right];
        let is_points = |(side, part): (&Term, &Expr)| {
            is_percent(&side.column)
                || matches!(part, Expr::Literal(it) if it.as_f64().is_some_and(|it| it.abs() > 1.0))
        };
        if !(adds && sides.iter().zip(parts).all(is_points)) {
            for side in sides.iter_mut().filter(|it| is_percent(&it.column)) {
                side.sql = sql::arithmetic(side.sql.clone(), Operator::Divide, sql::int(100));
                side.column.unit = None;
            }
        }
        let [left, right] = &sides;
        let sql = sql::arithmetic(left.sql.clone(), operator, right.sql.clone());
        let mut term = Term::derived(sql, ColumnType::Number, &[left, right]);
        let column = &mut term.column;
        // A constant often converts from one unit to another.
        if !parts.iter().any(|it| matches!(it, Expr::Literal(_))) {
            column.unit = operator.unit(sides.each_ref().map(|it| it.column.unit.clone()));
        }
        column.currency = left.column.currency.clone().or(right.column.currency.clone());
        column.has_blanks |= operator == Operator::Divide;
        let is_summed = |it: &Term| it.column.additivity == Additivity::Sum;
        if operator == Operator::Divide && !matches!(parts[1], Expr::Literal(_)) {
            column.role = Role::Rate;
        } else if sides.iter().any(is_summed) {
            column.additivity = Additivity::Sum;
        }
        Ok(term)
    }

    fn function(&mut self, scope: &mut Scope, function: RowFunction, call: &Call) -> Result<Term> {
        use ColumnType::{Boolean, Number, Text};
        let arguments = &call.arguments;
        let first = &arguments[0];
        Ok(match function {
            RowFunction::Bucket(grain) => self.bucket(scope, first, grain)?,
            RowFunction::FiscalYear | RowFunction::FiscalQuarter => {
                self.fiscal(scope, function, call)?
            }
            RowFunction::QuarterOfYear => {
                super::dates::part("quarter", &self.moment(scope, first)?)
            }
            RowFunction::MonthOfYear => super::dates::part("month", &self.moment(scope, first)?),
            RowFunction::DayOfMonth => {
                super::dates::part("day", &self.lower_as(scope, first, ColumnType::Date)?)
            }
            RowFunction::Time => {
                let moment = self.clock_time(scope, first)?;
                Term::derived(
                    sql::call("to_char", [moment.sql.clone(), sql::text("%H:%M")]),
                    Text,
                    &[&moment],
                )
            }
            RowFunction::Elapsed(unit) => self.elapsed(scope, unit, arguments)?,
            RowFunction::Band => band(self.lower_as(scope, first, Number)?, call)?,
            RowFunction::If => {
                let test = self.lower_as(scope, first, Boolean)?.sql;
                let then = self.lower(scope, &arguments[1])?;
                let otherwise =
                    arguments.get(2).map(|it| self.lower_as(scope, it, then.column.kind));
                let otherwise = otherwise.transpose()?;
                let has_blanks = otherwise.as_ref().is_none_or(|it| it.column.has_blanks);
                let sql = sql::case([(test, then.sql.clone())], otherwise.map(|it| it.sql));
                in_units_of(&then, sql, has_blanks || then.column.has_blanks)
            }
            RowFunction::Fill => {
                let value = self.lower(scope, first)?;
                let Term { sql, column, .. } =
                    self.lower_as(scope, &arguments[1], value.column.kind)?;
                in_units_of(
                    &value,
                    sql::call("coalesce", [value.sql.clone(), sql]),
                    column.has_blanks,
                )
            }
            RowFunction::Round | RowFunction::Abs => {
                let value = self.lower_as(scope, first, Number)?;
                let digits =
                    arguments.get(1).map(|_| whole_argument(call, 1, -15..=15)).transpose()?;
                let arguments = [value.sql.clone()].into_iter().chain(digits.map(sql::int));
                in_units_of(
                    &value,
                    sql::call(call.function.name(), arguments),
                    value.column.has_blanks,
                )
            }
            RowFunction::Percent => {
                let part = self.lower_as(scope, first, Number)?.sql;
                let whole = self.lower_as(scope, &arguments[1], Number)?.sql;
                let scaled =
                    sql::arithmetic(literal_of(&Value::Float(100.0)), Operator::Times, part);
                let mut term =
                    Term::new(sql::arithmetic(scaled, Operator::Divide, whole), Number, true);
                term.column.unit = Some(PERCENT.to_owned());
                term
            }
            RowFunction::Number => {
                let value = self.lower_as(scope, first, Number)?;
                Term::new(value.sql, Number, value.column.has_blanks)
            }
            RowFunction::Ln => {
                Term::new(sql::call("ln", [self.lower_as(scope, first, Number)?.sql]), Number, true)
            }
            RowFunction::StartOfHour => {
                let moment = self.clock_time(scope, first)?;
                let sql = sql::call("date_trunc", [sql::text("hour"), moment.sql.clone()]);
                Term::derived(sql, ColumnType::Datetime, &[&moment])
            }
            RowFunction::Length => {
                let value = self.lower_as(scope, first, Text)?;
                Term::derived(sql::call("character_length", [value.sql.clone()]), Number, &[&value])
            }
            RowFunction::Lower => {
                let value = self.lower_as(scope, first, Text)?;
                Term::derived(lower_case(&value), Text, &[&value])
            }
            RowFunction::Text => {
                let value = self.lower(scope, first)?;
                let sql = sql::cast(super::dates::label(&value), sqlparser::ast::DataType::Text);
                if value.column.kind == Text { value } else { Term::derived(sql, Text, &[&value]) }
            }
            RowFunction::AsOf => self.as_of(scope, call)?,
            RowFunction::Convert => {
                let Expr::Literal(Value::Text(currency)) = &arguments[2] else {
                    return Err(misused(call));
                };
                let amount = self.lower_as(scope, first, Number)?;
                let rate = self.lower_as(scope, &arguments[1], Number)?;
                let product =
                    sql::arithmetic(amount.sql.clone(), Operator::Times, rate.sql.clone());
                let mut term = Term::derived(product, Number, &[&amount, &rate]);
                term.column.unit = Some(currency.clone());
                term
            }
            RowFunction::Contains | RowFunction::Starts | RowFunction::Ends => {
                let (whole, part) = (
                    self.lower_as(scope, first, Text)?,
                    self.lower_as(scope, &arguments[1], Text)?,
                );
                let both = [lower_case(&whole), lower_case(&part)];
                let test = match function {
                    RowFunction::Starts => sql::call("starts_with", both),
                    RowFunction::Ends => sql::call("ends_with", both),
                    _ => sql::compare(sql::call("strpos", both), Comparator::Greater, sql::int(0)),
                };
                Term::derived(test, Boolean, &[&whole, &part])
            }
        })
    }
}

fn literal(value: &Value) -> Term {
    let kind = match value {
        Value::Bool(_) => ColumnType::Boolean,
        Value::Int(_) | Value::Float(_) => ColumnType::Number,
        Value::Text(_) | Value::Null => ColumnType::Text,
    };
    Term::new(literal_of(value), kind, *value == Value::Null)
}

fn lower_case(text: &Term) -> Sql {
    sql::call("lower", [text.sql.clone()])
}

/// Another value of the same kind, unit and currency.
pub fn in_units_of(model: &Term, sql: Sql, has_blanks: bool) -> Term {
    let ColumnModel { kind, unit, currency, .. } = model.column.clone();
    Term::like(sql, &ColumnModel { kind, unit, currency, has_blanks, ..ColumnModel::default() })
}

/// One number is a width, and gives each band's start. Several are edges, and give labels.
fn band(value: Term, call: &Call) -> Result<Term> {
    let number = |it: &Expr| if let Expr::Literal(value) = it { value.as_f64() } else { None };
    let numbers = call.arguments[1..].iter().map(number).collect::<Option<Vec<_>>>();
    let numbers =
        numbers.filter(|all| all.is_sorted_by(|a, b| a < b)).ok_or_else(|| misused(call))?;
    let constant = |number: f64| match Expr::number(number) {
        Expr::Literal(value) => literal_of(&value),
        _ => sql::null(),
    };
    if let [width] = numbers[..] {
        if width <= 0.0 {
            return Err(misused(call));
        }
        // Rounded, since 0.3 / 0.1 is a little under 3.
        let tidy =
            |it| if width.fract() == 0.0 { it } else { sql::call("round", [it, sql::int(9)]) };
        let steps = sql::call(
            "floor",
            [tidy(sql::arithmetic(value.sql.clone(), Operator::Divide, constant(width)))],
        );
        let start = tidy(sql::arithmetic(steps, Operator::Times, constant(width)));
        return Ok(in_units_of(&value, start, value.column.has_blanks));
    }
    let (lowest, highest) = (numbers[0], numbers[numbers.len() - 1]);
    let inner = numbers.windows(2).map(|pair| format!("{}–{}", pair[0], pair[1]));
    let labels = Vec::from_iter(
        [format!("< {lowest}")].into_iter().chain(inner).chain([format!("≥ {highest}")]),
    );
    let bounds =
        numbers.iter().map(|it| (Comparator::Less, *it)).chain([(Comparator::AtLeast, highest)]);
    let arms = bounds.zip(&labels).map(|((comparator, edge), label)| {
        (sql::compare(value.sql.clone(), comparator, constant(edge)), sql::text(label))
    });
    let term = Term::derived(sql::case(arms, None), ColumnType::Text, &[&value]);
    Ok(Term { labels, ..term })
}
