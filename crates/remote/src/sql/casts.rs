//! Values of each type: as constants, converted, and on their way back.

use datafusion::arrow::datatypes::{DataType, TimeUnit};
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::Expr;

use super::select::BLANK;
use super::{Scope, Writer};
use crate::address::Protocol::Postgres;

pub(super) const MICROS_IN_DAY: i64 = 86_400_000_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Blank,
    Truth,
    Whole,
    Float,
    Text,
    Date,
    Moment,
    /// On a server it is a number of microseconds. This is how many its own unit has.
    Span(f64),
}

impl Kind {
    fn type_name(self) -> &'static str {
        match self {
            Self::Truth => "@truth",
            Self::Whole => "@int",
            Self::Float | Self::Span(_) => "@float",
            Self::Blank | Self::Text => "@text",
            Self::Date => "date",
            Self::Moment => "@moment",
        }
    }

    /// The texts that a TRY_CAST takes, since two of the servers have none.
    fn pattern(self) -> &'static str {
        match self {
            Self::Whole => "^ *[-+]?[0-9]{1,18} *$",
            Self::Float => "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$",
            _ => "^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])([ T][0-9:.]+)?$",
        }
    }
}

/// In brackets where negative, since `--` starts a comment.
pub(super) fn whole(number: i64) -> String {
    if number < 0 { format!("({number})") } else { number.to_string() }
}

impl Writer<'_> {
    pub(super) fn kind(&self, own: &DataType) -> Result<Kind> {
        Ok(match own {
            DataType::Null => Kind::Blank,
            DataType::Boolean => Kind::Truth,
            DataType::Date32 => Kind::Date,
            DataType::Timestamp(..) => Kind::Moment,
            DataType::Duration(TimeUnit::Second) => Kind::Span(1e6),
            DataType::Duration(TimeUnit::Millisecond) => Kind::Span(1e3),
            DataType::Duration(TimeUnit::Microsecond) => Kind::Span(1.0),
            DataType::Duration(_) | DataType::Interval(_) => Kind::Span(1e-3),
            _ if own.is_integer() => Kind::Whole,
            _ if own.is_numeric() => Kind::Float,
            _ if own.is_string() => Kind::Text,
            _ => return self.lacks(format!("a value of the type {own}")),
        })
    }

    /// Written plainly, it would be a decimal.
    pub(super) fn float(&self, number: f64) -> String {
        let sql = match (format!("{number:?}"), self.is(Postgres)) {
            _ if !number.is_finite() => return self.blank(Kind::Float),
            (digits, true) => format!("{digits}::float8"),
            (digits, false) if digits.contains('e') => digits,
            (digits, false) => format!("{}e0", digits.trim_end_matches(".0")),
        };
        if number.is_sign_negative() { format!("({sql})") } else { sql }
    }

    pub(super) fn blank(&self, kind: Kind) -> String {
        match kind {
            Kind::Blank => BLANK.to_owned(),
            kind => self.cast_as(BLANK, kind),
        }
    }

    fn cast_as(&self, sql: &str, kind: Kind) -> String {
        self.fill(&format!("CAST($0 AS {})", kind.type_name()), &[sql])
    }

    pub(super) fn literal(&self, value: &ScalarValue) -> Result<String> {
        let kind = self.kind(&value.data_type())?;
        let number = |value: &ScalarValue| f64::try_from(value.cast_to(&DataType::Float64)?);
        Ok(match (kind, value) {
            _ if value.is_null() => self.blank(kind),
            (Kind::Blank | Kind::Truth, _) => value.to_string().to_uppercase(),
            (Kind::Whole, _) => whole(value.cast_to(&DataType::Int64)?.try_into()?),
            (Kind::Float, _) => self.float(number(value)?),
            (Kind::Text, _) => self.product.text(&value.to_string()),
            (Kind::Date | Kind::Moment, _) => self.date_literal(value, kind)?,
            (_, ScalarValue::IntervalMonthDayNano(Some(span))) if span.months == 0 => self
                .float(f64::from(span.days) * MICROS_IN_DAY as f64 + span.nanoseconds as f64 / 1e3),
            _ if matches!(value.data_type(), DataType::Interval(_)) => {
                return self.lacks("this interval");
            }
            (Kind::Span(unit), _) => self.float(unit * number(&value.cast_to(&DataType::Int64)?)?),
        })
    }

    pub(super) fn cast(
        &mut self,
        expr: &Expr,
        to: &DataType,
        is_tried: bool,
        scope: Scope,
    ) -> Result<String> {
        let (from, to) = (self.kind(&scope.type_of(expr)?)?, self.kind(to)?);
        let sql = self.expr(expr, scope)?;
        if !is_tried || from != Kind::Text || matches!(to, Kind::Text | Kind::Truth) {
            return self.convert(&sql, from, to);
        }
        let fits = self.call("matches", &[&sql, &self.product.text(to.pattern())])?;
        self.convert(&format!("CASE WHEN {fits} THEN {sql} END"), from, to)
    }

    pub(super) fn convert(&self, sql: &str, from: Kind, to: Kind) -> Result<String> {
        use Kind::{Blank, Date, Float, Moment, Span, Text, Truth, Whole};
        let fill = |template: &str| self.fill(template, &[sql]);
        Ok(match (from, to) {
            _ if from == to => sql.to_owned(),
            (Span(_), Span(_)) => sql.to_owned(),
            (Blank, _) | (_, Blank) => self.blank(to),
            (Truth, Text) => fill("CASE WHEN $0 THEN 'true' WHEN NOT $0 THEN 'false' END"),
            (Truth, Whole | Float) => self.convert(&fill("CASE WHEN $0 THEN 1 WHEN NOT $0 THEN 0 END"), Whole, to)?,
            (Whole | Float, Truth) => fill("($0 <> 0)"),
            (Text, Truth) => fill(
                "CASE WHEN lower($0) IN ('true', 't', 'yes', 'y', 'on', '1') THEN TRUE WHEN lower($0) IN ('false', 'f', 'no', 'n', 'off', '0') THEN FALSE END",
            ),
            (Float, Whole) => self.cast_as(&self.call("whole part", &[sql])?, Whole),
            (Float, Text) => self.fill(
                "CASE WHEN $0 = floor($0) AND abs($0) < 1e15 THEN concat(CAST(CAST($0 AS @int) AS @text), '.0') WHEN $0 IS NOT NULL THEN $1 END",
                &[sql, &self.call("float as text", &[self.cast_as(sql, Float)])?],
            ),
            (Text, Moment) => fill("CAST(replace($0, 'T', ' ') AS @moment)"),
            (Text, Date) => self.cast_as(&self.convert(sql, Text, Moment)?, Date),
            (Whole | Float, Span(unit)) => format!("({sql} * {})", self.float(unit)),
            (Span(unit), Whole | Float) => self.convert(&format!("({sql} / {})", self.float(unit)), Float, to)?,
            (Whole, Float | Text) | (Text, Whole | Float) | (Date, Text | Moment) | (Moment, Date) => self.cast_as(sql, to),
            _ => return self.lacks("this CAST"),
        })
    }

    /// PostgreSQL's driver is given only text. The time between two moments is in days.
    pub(super) fn output(&self, sql: &str, own: &DataType) -> Result<String> {
        let sql = match self.kind(own)? {
            Kind::Span(_) if matches!(own, DataType::Interval(_)) => {
                return self.lacks("an interval as a result");
            }
            Kind::Span(_) => &format!("({sql} / {})", self.float(MICROS_IN_DAY as f64)),
            _ => sql,
        };
        Ok(if self.is(Postgres) { format!("{sql}::text") } else { sql.to_owned() })
    }
}
