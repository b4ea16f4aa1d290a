//! Reads requests for customers by the month of their first purchase.

use asktab_finance::option;
use asktab_protocol::Table;
use asktab_query::{Expr, Task};

use super::cues::{Asked, Cue};
use super::retail::{column_for, sales};
use super::slots::Slots;
use super::view::View;
use super::{Closing, Outcome, switch};
use crate::intent::{Dimension, Grain, Intent, Measure};
use crate::lexicon::{ConceptRole, Pack};
use crate::schema::Name;

const CUSTOMERS: [&str; 4] = ["customer", "guest", "party", "people"];

pub fn cohorts(mut asked: Asked) -> Option<Outcome> {
    // "When was the first order?" is about no customers.
    let is_of_customers = || CUSTOMERS.iter().any(|it| Name::new(asked.text).mentions(it));
    let is_named = asked.has(Cue::Cohort)
        || asked.spans(Cue::Retention).any(|it| it.len() > 8)
        || asked.has(Cue::Debut) && (asked.has(Cue::Retention) || is_of_customers());
    let table = is_named.then(|| {
        sales(&asked, |it| {
            it.clock().is_some() && column_for(it, &CUSTOMERS, ConceptRole::Person).is_some()
        })
    })??;
    let spoken = asked.clone();
    asked.take(&[Cue::Cohort, Cue::Debut, Cue::Retention, Cue::Following]);
    Some(Outcome {
        read: job(&spoken, asked, table),
        yields: !spoken.has_any(&[Cue::Retention, Cue::Cohort, Cue::Debut]),
    })
}

fn job(spoken: &Asked, mut asked: Asked, table: &Table) -> Result<Closing, String> {
    let (view, pack) = (View::dated(table, &asked, None), Pack::of(asked.language));
    let unclear = || pack.say("unclear", &[]);
    let customer = column_for(&view, &CUSTOMERS, ConceptRole::Person).ok_or_else(unclear)?;
    let dated = Slots::of_own(&asked, &view).dated;
    // "Month 1" and "after 3 months" count from the cohort's own month.
    let offset = asked
        .numbers()
        .into_iter()
        .find(|it| it.0 <= 60 && dated.iter().all(|span| !span.contains(&it.1.start)));
    asked.taken.extend(offset.iter().map(|it| it.1.clone()));
    let mut slots = Slots::allowing_change(&asked, &view);
    slots.check(&asked)?;
    slots.dimensions.retain(|it| it.grain != Some(Grain::Month) && it.column != customer);
    if !slots.dimensions.is_empty() || slots.extreme.is_some() || !slots.figures.is_empty() {
        return Err(unclear());
    }
    if slots.periods.iter().any(|it| !it.is_aligned(Grain::Month)) || slots.periods.len() > 2 {
        return Err(unclear());
    }
    let intent = Intent {
        table: table.name.clone(),
        measures: vec![Measure::Distinct(Dimension::plain(&customer))],
        filters: slots.filters,
        ..Intent::default()
    };
    let offset = offset.map(|it| it.0).or(spoken.has(Cue::Following).then_some(1));
    let option = match offset {
        Some(months) => Some(Expr::number(months.into()).named(option::MONTHS)),
        None => (!spoken.has(Cue::Retention)).then(|| switch(option::SIZES)),
    };
    Ok(view.task(Task::Cohorts, &intent, &asked, |it| it.select.items.extend(option)).into())
}
