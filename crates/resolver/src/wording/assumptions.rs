//! What a person should know before trusting a figure.

use super::names::{combination, formula};
use super::{dimension_name, measure_name, quantity_name};
use crate::intent::{Condition, Intent, Measure, Quantity};
use crate::lexicon::Pack;
use crate::schema::Schema;

/// The formulas that were used.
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
