//! Names the periods of an answer that the data covers only in part.

use asktab_protocol::{ColumnType, Value};
use asktab_query::{Expr, Function, Query, RowFunction};
use asktab_resolver::say;
use asktab_semantic::{Grain, Period};
use asktab_text::format_value;
use asktab_wording::period_name;
use chrono::NaiveDate;

use super::Setting;

pub(super) struct Shortfall {
    pub text: String,
    /// Whether the query sets periods against each other, so that the figures may mislead.
    pub is_compared: bool,
}

fn bucketed(key: &Expr) -> Option<(&Expr, Grain)> {
    let Expr::Call(call) = key else { return None };
    let Function::Row(RowFunction::Bucket(grain)) = call.function else { return None };
    Some((call.arguments.first()?, grain)).filter(|_| grain.is_calendar())
}

pub(super) fn shortfall(query: &Query, setting: &Setting, today: NaiveDate) -> Option<Shortfall> {
    let (select, language) = (&query.select, setting.language);
    let coverage = |date: &Expr| {
        let Expr::Name(name) = date else { return None };
        let named =
            name.path.last().or(query.table.as_ref()).and_then(|it| setting.model.table(it));
        let mut tables = named.into_iter().chain(&setting.model.tables);
        tables.find_map(|it| it.column(&name.name)).filter(|it| it.kind.is_temporal())?.coverage
    };
    let parts = Vec::from_iter(select.items.iter().flat_map(|it| it.expr.walk()));
    let calls =
        || parts.iter().filter_map(|it| if let Expr::Call(call) = it { Some(call) } else { None });
    let dated = |tests: Vec<Expr>| {
        let tests = Vec::from_iter(tests.into_iter().flat_map(Expr::into_conjuncts));
        let kept = tests.iter().filter_map(|it| it.kept_periods(today));
        Vec::from_iter(kept.filter_map(|(date, periods)| Some((coverage(date)?, periods))))
    };
    let compared = dated(calls().filter_map(|it| it.filter.clone()).collect());
    let tests = [dated(Vec::from_iter(select.filter.clone())), compared.clone()].concat();
    let mut keys = select.by.iter().map(|it| &it.expr).chain(calls().flat_map(|it| &it.per));
    let timeline = keys.find_map(bucketed);
    let data = tests.first().map(|it| it.0).or_else(|| coverage(timeline?.0))?;
    let day =
        |it: NaiveDate| format_value(&Value::Text(it.to_string()), ColumnType::Date, language);
    let [first, last] = [data.start?, data.last_day()?].map(day);

    let periods = Vec::from_iter(tests.into_iter().filter(|it| it.0 == data).flat_map(|it| it.1));
    let is_shown =
        |period: &Period| periods.is_empty() || periods.iter().any(|it| it.overlaps(*period));
    let is_compared = !compared.is_empty();
    if !is_shown(&data) {
        return Some(Shortfall {
            text: say(language, "not_covered", &[&first, &last]),
            is_compared,
        });
    }
    let sticks_out = |period: &Period| {
        period.start.is_some_and(|it| Some(it) < data.start)
            || period.end.is_some_and(|it| Some(it) > data.end)
    };
    let grain = timeline.map(|it| it.1).filter(|it| *it != Grain::Day);
    let edges =
        [data.start, data.last_day()].into_iter().filter_map(|day| Period::bucket(grain?, day?, 0));
    let mut partial = Vec::from_iter(edges.filter(is_shown).filter(sticks_out));
    if partial.is_empty() {
        partial.extend(periods.iter().copied().filter(sticks_out));
    }
    partial.sort_by_key(|it| it.start);
    partial.dedup();
    let names = partial.into_iter().map(|it| period_name(it, language));
    let names = names.reduce(|all, next| say(language, "and", &[&all, &next]))?;
    Some(Shortfall { text: say(language, "partly_covered", &[&first, &last, &names]), is_compared })
}
