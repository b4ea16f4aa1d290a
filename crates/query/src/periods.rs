//! Tests that keep several periods, and the periods that a test keeps.

use asktab_protocol::Value;
use asktab_semantic::{Comparator, Period};
use chrono::NaiveDate;

use crate::Expr;

impl Expr {
    /// The test that a date is in any of the periods, if there are any.
    pub fn in_periods(self, periods: &[Period]) -> Option<Self> {
        let tests = Vec::from_iter(periods.iter().map(|it| self.clone().in_period(*it)));
        let single = |test: &Self| match test {
            Self::Compare(Comparator::Equal, parts) => Some(parts[1].clone()),
            _ => None,
        };
        match tests.iter().map(single).collect::<Option<Vec<_>>>() {
            Some(values) if !values.is_empty() => Some(self.one_of(values)),
            _ => Self::any(tests),
        }
    }

    /// Where this test only keeps some periods: what it tests, and those. A number may be a year, so
    /// the caller must see that it is a date that is tested.
    pub fn kept_periods(&self, today: NaiveDate) -> Option<(&Self, Vec<Period>)> {
        let period = |it: &Self| match it {
            Self::Period(when) => when.period(today),
            Self::Literal(Value::Int(year)) => Period::parse(&year.to_string()),
            _ => None,
        };
        Some(match self {
            Self::Compare(comparator, parts) => {
                let Period { start, end } = period(&parts[1])?;
                let (start, end) = match comparator {
                    Comparator::Equal => (start, end),
                    Comparator::Greater => (end, None),
                    Comparator::AtLeast => (start, None),
                    Comparator::Less => (None, start),
                    Comparator::AtMost => (None, end),
                    Comparator::Unequal => return None,
                };
                (&parts[0], vec![Period { start, end }])
            }
            Self::Between(parts) => {
                let (start, end) = (period(&parts[1])?.start, period(&parts[2])?.end);
                (&parts[0], vec![Period { start, end }])
            }
            Self::In(subject, values) => {
                (&**subject, values.iter().map(period).collect::<Option<_>>()?)
            }
            Self::Or(any) => {
                let each = any.iter().map(|it| it.kept_periods(today));
                let each = each.collect::<Option<Vec<_>>>()?;
                let subject = each.first()?.0;
                each.iter().all(|it| it.0 == subject).then_some(())?;
                (subject, each.into_iter().flat_map(|it| it.1).collect())
            }
            _ => return None,
        })
    }
}
