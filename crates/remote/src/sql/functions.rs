//! Calls of scalar functions: those that a template cannot give by itself.

use datafusion::arrow::datatypes::DataType;
use datafusion::error::Result;
use datafusion::logical_expr::Expr;
use datafusion::logical_expr::expr::ScalarFunction;

use super::calendar::EPOCH;
use super::casts::{Kind, MICROS_IN_DAY};
use super::select::clause;
use super::{Scope, Writer};
use crate::address::Protocol::{MySql, Postgres};

/// As in the engine: 1.005 is stored a hair below itself, and still rounds up.
const HAIR: f64 = 1.0 + 2.0 * f64::EPSILON;

impl Writer<'_> {
    pub(super) fn function(
        &mut self,
        call: &ScalarFunction,
        gives: &DataType,
        scope: Scope,
    ) -> Result<String> {
        let (name, sql) = (call.name(), self.each(&call.args, scope)?);
        let kinds = call.args.iter().map(|it| self.kind(&scope.type_of(it)?));
        let kinds = kinds.collect::<Result<Vec<_>>>()?;
        let text_at = |at: usize| call.args.get(at).map_or(Ok(None), |it| self.constant_text(it));
        let (first_text, second_text) = (text_at(0)?, text_at(1)?);
        Ok(match (name, &call.args[..], &sql[..]) {
            ("coalesce" | "greatest" | "least", _, [only]) => only.clone(),
            ("coalesce", ..) => format!("coalesce({})", sql.join(", ")),
            ("greatest" | "least", ..) => self.extreme(name, &call.args, scope)?,
            ("concat", ..) => format!("concat_ws('', {})", sql.join(", ")),
            ("concat_ws", ..) => format!("concat_ws({})", sql.join(", ")),
            ("round" | "trunc", [_, digits @ ..], [value, ..]) => {
                self.rounded(name, value, self.kind(gives)?, digits.first(), scope)?
            }
            ("div", ..) if kinds[0] == Kind::Whole => self.call("quotient", &sql)?,
            ("div", ..) => {
                let exact = format!("({} * {})", self.call("divide/2", &sql)?, self.float(HAIR));
                self.convert(&exact, Kind::Float, Kind::Whole)?
            }
            ("substr", _, [text, start, length @ ..]) => self.part(text, start, length.first())?,
            ("btrim" | "ltrim" | "rtrim", ..)
                if self.is(MySql)
                    && second_text.as_ref().is_some_and(|it| it.chars().count() == 1) =>
            {
                let side = match name {
                    "ltrim" => "LEADING",
                    "rtrim" => "TRAILING",
                    _ => "BOTH",
                };
                format!("trim({side} {} FROM {})", sql[1], sql[0])
            }
            ("regexp_like", [text, pattern], _) => self.matches(text, pattern, false, scope)?,
            ("regexp_like", [text, pattern, _], _) if text_at(2)?.as_deref() == Some("i") => {
                self.matches(text, pattern, true, scope)?
            }
            ("date_part", _, [_, of]) => {
                self.date_part(&first_text.unwrap_or_default(), of, kinds[1])?
            }
            ("to_char", _, [of, _])
                if let Some(format) = second_text
                    && matches!(kinds[0], Kind::Date | Kind::Moment) =>
            {
                self.date_text(of, &format)?
            }
            ("to_date", _, [of]) => self.convert(of, kinds[0], Kind::Date)?,
            ("to_timestamp_seconds" | "to_timestamp_micros", _, [of]) => {
                let unit = if name.ends_with("seconds") { 1e6 } else { 1.0 };
                match kinds[0] {
                    Kind::Whole => {
                        let micros = self.convert(of, Kind::Whole, Kind::Span(unit))?;
                        self.call("plus micros", &[EPOCH, &micros])?
                    }
                    kind if unit == 1.0 => self.convert(of, kind, Kind::Moment)?,
                    kind => {
                        self.call("start of second", &[self.convert(of, kind, Kind::Moment)?])?
                    }
                }
            }
            _ => self.call(&format!("{name}/{}", sql.len()), &sql)?,
        })
    }

    /// Blanks are passed over, which only PostgreSQL does by itself.
    fn extreme(&mut self, name: &str, values: &[Expr], scope: Scope) -> Result<String> {
        let values =
            values.iter().map(|it| self.in_order(it, scope)).collect::<Result<Vec<_>>>()?;
        let all = values.join(", ");
        Ok(match self.is(Postgres) {
            true => format!("{name}({all})"),
            false => format!(
                "{name}({})",
                clause("", values.iter().map(|it| format!("coalesce({it}, {all})")), ", ")
            ),
        })
    }

    /// The servers round a float's half to the even number, or as it is stored.
    fn rounded(
        &mut self,
        name: &str,
        value: &str,
        kind: Kind,
        digits: Option<&Expr>,
        scope: Scope,
    ) -> Result<String> {
        let digits = digits.map_or(Ok("0".to_owned()), |it| self.expr(it, scope))?;
        let (scale, is_down) = match digits.trim_matches(['(', ')']).parse::<i32>() {
            Ok(0..) if kind == Kind::Whole => return Ok(value.to_owned()),
            Ok(digits) => (self.float(10_f64.powi(digits.clamp(-300, 300).abs())), digits < 0),
            Err(_) => (self.fill("power(CAST(10 AS @float), $0)", &[digits]), false),
        };
        let (there, back) = if is_down { ("/", "*") } else { ("*", "/") };
        let half = if name == "round" { format!(" + {}", self.float(0.5)) } else { String::new() };
        let sql = self.fill(
            &format!(
                "CASE WHEN abs($0) {there} $1 >= 1e16 THEN $0 ELSE sign($0) * floor(abs($0) {there} $1 * CASE WHEN abs($0) {there} $1 < 1e12 THEN $2 ELSE 1 END{half}) {back} $1 + 0 END"
            ),
            &[value, &scale, &self.float(HAIR)],
        );
        self.convert(&sql, Kind::Float, kind)
    }

    /// A negative start counts from the end, and a negative length backwards.
    fn part(&self, text: &str, start: &str, length: Option<&String>) -> Result<String> {
        let length = length
            .cloned()
            .unwrap_or_else(|| self.fill("(@length($0) + abs($1) + 1)", &[text, start]));
        if start.parse::<u32>().is_ok_and(|it| it > 0) && length.parse::<u16>().is_ok() {
            return self.call("part", &[text, start, &length]);
        }
        let first =
            self.fill("CASE WHEN $1 < 0 THEN @length($0) + $1 ELSE $1 - 1 END", &[text, start]);
        let [low, high] = ["least", "greatest"]
            .map(|it| format!("greatest({it}({first}, {first} + {length}), 0)"));
        let part = self.call("part", &[text, &format!("{low} + 1"), &format!("{high} - {low}")])?;
        Ok(format!("CASE WHEN {start} + {length} IS NOT NULL THEN {part} END"))
    }

    pub(super) fn date_part(&self, unit: &str, of: &str, kind: Kind) -> Result<String> {
        let micros = match kind {
            Kind::Span(_) => of.to_owned(),
            Kind::Date | Kind::Moment if unit != "epoch" => return self.call(unit, &[of]),
            _ => self.call("micros between", &[&self.convert(of, kind, Kind::Moment)?, EPOCH])?,
        };
        let length = match unit {
            "epoch" => return Ok(format!("({micros} / {})", self.float(1e6))),
            "second" => 1e6,
            "minute" => 60e6,
            "hour" => 3600e6,
            "day" => MICROS_IN_DAY as f64,
            _ => return self.lacks(format!("the {unit} of a duration")),
        };
        self.convert(&micros, Kind::Span(length), Kind::Whole)
    }
}
