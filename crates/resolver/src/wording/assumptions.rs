//! What a person should know before trusting a figure.

use super::names::{day_name, formula};
use super::{dimension_name, measure_name, quantity_name};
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

fn coverage(intent: &Intent, schema: &Schema, pack: &Pack) -> Option<String> {
    let filter = intent.filters.iter().find(|filter| !filter.periods().is_empty());
    let averaged_over = intent.measures.iter().find_map(|measure| match measure {
        Measure::AveragePer(_, per) if per.grain.is_some() => Some(per),
        _ => None,
    });
    let timeline = intent.timeline().or(averaged_over);
    let clock = filter.map(|it| it.columns()[0]).or(timeline.map(|it| &it.column))?;
    let data = schema.field(clock).filter(|field| field.role == Role::Moment)?.coverage()?;
    let periods = filter.map(Condition::periods).unwrap_or_default();
    let shown = |period: Period| periods.is_empty() || periods.iter().any(|it| it.overlaps(period));
    let sticks_out = |period: &Period| {
        period.start.is_some_and(|it| Some(it) < data.start)
            || period.end.is_some_and(|it| Some(it) > data.end)
    };
    let grain = timeline.and_then(|it| it.grain).filter(|it| *it != Grain::Day);
    let is_change = intent.measures.iter().any(|it| matches!(it, Measure::Change { .. }));
    let edges =
        [data.start, data.last_day()].into_iter().filter_map(|day| Period::bucket(grain?, day?, 0));
    let template = if !shown(data) {
        "not_covered"
    } else if edges
        .filter(|it| is_change || shown(*it))
        .chain(periods.iter().copied())
        .any(|it| sticks_out(&it))
    {
        if is_change { "partly_compared" } else { "partly_covered" }
    } else {
        return None;
    };
    Some(pack.say(template, &[&day_name(data.start?, pack), &day_name(data.last_day()?, pack)]))
}
