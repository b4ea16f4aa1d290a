//! Tests as phrases, and the periods that they keep.

use asktab_protocol::Value;
use asktab_query::{Expr, Function, RowFunction, When};
use asktab_semantic::{Comparator, Grain, Period, Role};

use crate::expressions::Binding;
use crate::scope::Scope;

/// A shorter value, such as "Y", means nothing without its column. One Chinese character is enough.
const LEAST_TELLING_BYTES: usize = 3;

/// The list that names the numbers which this function gives.
pub fn value_names(expr: &Expr) -> Option<&'static str> {
    let Expr::Call(call) = expr else { return None };
    match call.function {
        Function::Row(RowFunction::Bucket(Grain::Weekday)) => Some("calendar.weekdays"),
        Function::Row(RowFunction::MonthOfYear) => Some("calendar.months"),
        _ => None,
    }
}

/// The subject of a test and the values that it may equal.
fn equality(test: &Expr) -> Option<(&Expr, &[Expr])> {
    match test {
        Expr::Compare(Comparator::Equal, parts) => Some((&parts[0], &parts[1..])),
        Expr::In(subject, values) => Some((subject, values)),
        _ => None,
    }
}

/// The message for dates that compare so with another.
fn time_bound(comparator: Comparator) -> Option<&'static str> {
    match comparator {
        Comparator::Greater => Some("period.after"),
        Comparator::AtLeast => Some("period.since"),
        Comparator::Less => Some("period.before"),
        Comparator::AtMost => Some("period.until"),
        Comparator::Equal | Comparator::Unequal => None,
    }
}

impl Scope<'_> {
    /// `None` for what is no simple test, or has no denial of its own.
    pub fn test(&self, test: &Expr, is_denied: bool) -> Option<String> {
        let id = |name: &str| format!("test.{name}{}", if is_denied { "_not" } else { "" });
        let say = |name: &str, subject: &Expr, values: &[&str]| {
            let subject = self.within(subject, Binding::Sum);
            self.say(&id(name), &[&[subject.as_str()][..], values].concat())
        };
        if let Some((subject, period)) = self.timing(test) {
            return Some(say("dated", subject, &[&period]));
        }
        Some(match test {
            Expr::Compare(comparator, parts)
                if let Some(bound) =
                    time_bound(*comparator).filter(|_| self.is_date(&parts[0])) =>
            {
                say(
                    "dated",
                    &parts[0],
                    &[&self.say(bound, &[&self.within(&parts[1], Binding::Sum)])],
                )
            }
            Expr::Compare(comparator, parts) => {
                let name = match comparator {
                    Comparator::Equal => "is",
                    _ if is_denied => return None,
                    Comparator::Unequal => "is_not",
                    Comparator::Greater => "above",
                    Comparator::AtLeast => "at_least",
                    Comparator::Less => "below",
                    Comparator::AtMost => "at_most",
                };
                say(name, &parts[0], &[&self.compared(&parts[0], &parts[1])])
            }
            Expr::Between(parts) => {
                let [subject, low, high] = &**parts;
                say(
                    "between",
                    subject,
                    &[&self.compared(subject, low), &self.compared(subject, high)],
                )
            }
            Expr::In(subject, values) => {
                let values = values.iter().map(|it| self.compared(subject, it));
                let last = if is_denied { "join.and" } else { "join.or" };
                say("one_of", subject, &[&self.messages.list(last, values)])
            }
            Expr::InQuery(subject, query) => say("among", subject, &[&self.line(query)]),
            Expr::IsBlank(subject) => say("blank", subject, &[]),
            Expr::Has(table, None) => self.say(&id("has"), &[table]),
            Expr::Has(table, Some(filter)) => {
                self.say("test.has_where", &[&self.say(&id("has"), &[table]), &self.text(filter)])
            }
            Expr::Call(call) if is_denied => match (call.function, &call.arguments[..]) {
                (
                    Function::Row(RowFunction::Contains | RowFunction::Starts | RowFunction::Ends),
                    [whole, part],
                ) => say(call.function.name(), whole, &[&self.within(part, Binding::Noun)]),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// A value as its subject has it: Monday for 1, an id with no separators, a percent with its sign.
    fn compared(&self, subject: &Expr, value: &Expr) -> String {
        let (text, column) = (self.within(value, Binding::Sum), self.column(subject));
        match value {
            Expr::Literal(Value::Int(number)) if let Some(list) = value_names(subject) => {
                u32::try_from(*number)
                    .ok()
                    .and_then(|it| self.messages.nth(list, it))
                    .unwrap_or(text)
            }
            Expr::Literal(Value::Int(id))
                if column.is_some_and(|it| it.role == Role::Identifier) =>
            {
                id.to_string()
            }
            Expr::Literal(Value::Int(_) | Value::Float(_))
                if column.is_some_and(|it| it.unit.as_deref() == Some("%")) =>
            {
                text + "%"
            }
            _ => text,
        }
    }

    /// The rows that a test picks, as a header would call them: "York", for `Store = 'York'`.
    pub fn segment(&self, test: &Expr) -> String {
        if !self.messages.is_short() {
            return self.text(test);
        }
        let Some((subject, values)) = equality(test) else {
            return self.period(test).unwrap_or_else(|| self.text(test));
        };
        let is_flag = self.column(subject).is_some_and(|it| it.role == Role::Flag);
        let label = |value: &Expr| match value {
            Expr::Literal(Value::Text(text)) if !is_flag && text.len() >= LEAST_TELLING_BYTES => {
                Some(text.clone())
            }
            _ if self.is_implied_date(subject) => {
                Some(self.messages.when(self.when(subject, value)?, self.wording.today))
            }
            _ => None,
        };
        let labels = values.iter().map(label).collect::<Option<Vec<_>>>();
        labels.map_or_else(|| self.text(test), |it| self.messages.list("join.or", it))
    }

    /// "in March 2026", where the test only bounds a column of dates.
    pub fn period(&self, test: &Expr) -> Option<String> {
        let (subject, period) = self.timing(test).filter(|it| matches!(it.0, Expr::Name(_)))?;
        Some(match self.is_implied_date(subject) {
            true => period,
            false => self.say("period.by", &[&period, &self.text(subject)]),
        })
    }

    /// A number that a date is compared with is a year.
    fn when(&self, subject: &Expr, value: &Expr) -> Option<When> {
        match value {
            Expr::Period(when) => Some(*when),
            Expr::Literal(Value::Int(year)) if self.is_date(subject) => {
                Some(When::Fixed(Grain::Year, Period::parse(&year.to_string())?.start?))
            }
            _ => None,
        }
    }

    fn timing<'e>(&self, test: &'e Expr) -> Option<(&'e Expr, String)> {
        let name = |when: When| self.messages.when(when, self.wording.today);
        if let Some((subject, values)) = equality(test) {
            let during = |value: &Expr| {
                Some(match self.when(subject, value)? {
                    when @ When::Fixed(grain, _) => self.messages.during(grain, &name(when)),
                    when @ (When::Past(_) | When::Coming(_)) => {
                        self.say("period.in", &[&name(when)])
                    }
                    when @ (When::This(_) | When::Last(_) | When::Next(_)) => name(when),
                })
            };
            let periods = values.iter().map(during).collect::<Option<Vec<_>>>()?;
            return Some((subject, self.messages.list("join.or", periods)));
        }
        match test {
            Expr::Compare(comparator, parts) => {
                let id = time_bound(*comparator)?;
                Some((&parts[0], self.say(id, &[&name(self.when(&parts[0], &parts[1])?)])))
            }
            Expr::Between(parts) => {
                let [subject, first, last] = &**parts;
                let (first, last) = (self.when(subject, first)?, self.when(subject, last)?);
                Some((subject, self.say("period.between", &[&name(first), &name(last)])))
            }
            _ => None,
        }
    }
}
