//! What a person should know before trusting a figure.

use super::names::{combination, day_name, formula, period_name};
use super::{capitalised, dimension_name, listed, measure_name, quantity_name};
use crate::intent::{Condition, Grain, Intent, Measure, Period, Quantity};
use crate::lexicon::Pack;
use crate::schema::{Role, Schema};

/// The formulas that were used, and the periods that the data covers only in part.
pub fn assumptions(intent: &Intent, schema: &Schema, pack: &Pack) -> Vec<String> {
    let mut notes = Vec::new();
    for measure in intent.all_measures().flat_map(Measure::parts) {
        match measure {
            Measure::Ratio { concept: Some(concept), parts, percent } => {
                let [top, bottom] = parts.each_ref().map(|part| measure_name(part, pack));
                let scale = if *percent { " × 100" } else { "" };
                notes.push(format!("{} = {top} / {bottom}{scale}", pack.concept_name(concept)));
            }
            Measure::Combined { name: Some(name), operator, parts } => {
                notes.push(format!("{name} = {}", combination(*operator, parts, pack)));
            }
            Measure::AveragePer(_, per) => {
                notes.push(pack.say("only_present", &[&dimension_name(per, pack)]))
            }
            _ => {}
        }
    }
    let tested = intent.filters.iter().filter_map(|filter| match filter {
        Condition::Compare(quantity, _) => Some(quantity),
        _ => None,
    });
    for quantity in intent.all_measures().flat_map(Measure::quantities).chain(tested) {
        explain(quantity, schema, pack, &mut notes);
    }
    notes.extend(coverage(intent, schema, pack));
    notes
}

fn explain(quantity: &Quantity, schema: &Schema, pack: &Pack, notes: &mut Vec<String>) {
    let Quantity::Derived { concept, operator, parts } = quantity else { return };
    if concept.is_some() {
        notes.push(format!(
            "{} = {}",
            quantity_name(quantity, pack),
            formula(*operator, parts, pack)
        ));
    }
    for part in parts.iter() {
        explain(part, schema, pack, notes);
        if let Quantity::Column(at) = part
            && schema.field(at).is_some_and(|field| field.column.stats.blanks > 0)
        {
            notes.push(pack.say("blanks_left_out", &[&at.column]));
        }
    }
}

/// Names the periods of the answer that the data covers only in part.
pub fn coverage(intent: &Intent, schema: &Schema, pack: &Pack) -> Option<String> {
    let compared = intent.measures.iter().filter_map(|measure| match measure {
        Measure::Where(_, condition) => Some(condition),
        _ => None,
    });
    let filters: Vec<_> =
        intent.filters.iter().chain(compared).filter(|it| !it.periods().is_empty()).collect();
    let averaged_over = intent.measures.iter().find_map(|measure| match measure {
        Measure::AveragePer(_, per) if per.grain.is_some() => Some(per),
        _ => None,
    });
    let timeline = intent.timeline().or(averaged_over);
    let clock = filters.first().map(|it| it.columns()[0]).or(timeline.map(|it| &it.column))?;
    let data = schema.field(clock).filter(|field| field.role == Role::Moment)?.coverage()?;
    let [first, last] = [data.start?, data.last_day()?].map(|it| day_name(it, pack));
    let periods: Vec<_> = filters.iter().flat_map(|it| it.periods()).collect();
    let shown = |period: Period| periods.is_empty() || periods.iter().any(|it| it.overlaps(period));
    if !shown(data) {
        return Some(pack.say("not_covered", &[&first, &last]));
    }
    let sticks_out = |period: &Period| {
        period.start.is_some_and(|it| Some(it) < data.start)
            || period.end.is_some_and(|it| Some(it) > data.end)
    };
    let grain = timeline.and_then(|it| it.grain).filter(|it| *it != Grain::Day);
    let is_change = intent.measures.iter().any(|it| matches!(it, Measure::Change { .. }));
    let edges =
        [data.start, data.last_day()].into_iter().filter_map(|day| Period::bucket(grain?, day?, 0));
    let is_base = |period: Period| {
        let next = grain.zip(period.end).and_then(|(grain, end)| Period::bucket(grain, end, 0));
        is_change && next.is_some_and(shown)
    };
    let mut partial: Vec<_> =
        edges.filter(|it| shown(*it) || is_base(*it)).filter(sticks_out).collect();
    if partial.is_empty() {
        partial.extend(periods.iter().copied().filter(sticks_out));
    }
    partial.dedup();
    let names: Vec<_> = partial.into_iter().map(|it| period_name(it, pack)).collect();
    let names = capitalised(&listed(&names, "and", pack));
    (!names.is_empty()).then(|| pack.say("partly_covered", &[&first, &last, &names]))
}
