//! A level set against its plan: both are taken at the end of the period, and neither is added up over it.

use asktab_protocol::Language;

use super::last::{not_added, summed_levels, take_last};
use crate::closing::cues::tell;
use crate::closing::view::View;
use crate::intent::{Aggregate, Condition, Grain, Intent, Measure, Period, Quantity};

/// How a view of plan and actual holds the level of this name.
pub enum PlannedLevel {
    InEveryRow(String),
    AtMonthEnds(String),
}

/// The level in a figure, where adding the figure up would add that up over time.
pub fn level_in(figure: &Quantity, view: &View) -> Option<String> {
    let measures = vec![Measure::Of(Aggregate::Sum, figure.clone())];
    summed_levels(&Intent { measures, ..Intent::default() }, view).first().map(|it| it.name.clone())
}

impl PlannedLevel {
    /// Leaves the intent one moment for each row of its answer.
    pub fn settle(
        &self,
        intent: &mut Intent,
        view: &mut View,
        language: Language,
    ) -> Result<(), String> {
        let (Self::InEveryRow(level) | Self::AtMonthEnds(level)) = self;
        let grain = intent.timeline().and_then(|it| it.grain);
        let periods = Vec::from_iter(intent.filters.iter().flat_map(Condition::periods));
        if grain.map_or(periods.len() > 1, |it| !it.is_calendar()) {
            return Err(not_added(level, language));
        }
        if let Self::InEveryRow(_) = self {
            take_last(intent, view, level, language);
            return Ok(());
        }
        match (grain, view.clock()) {
            (Some(Grain::Month), _) | (_, None) => {}
            (Some(_), _) => return Err(not_added(level, language)),
            (None, Some((clock, months))) => {
                let last = periods.iter().chain([&months]).filter_map(|it| it.last_day()).min();
                let start = last.and_then(|it| Grain::Month.floor(it));
                let end = start.and_then(|it| Grain::Month.shift(it, 1));
                intent.filters.push(Condition::During(clock, Period { start, end }));
            }
        }
        let note = "{0} is not added up over time: its last value is taken.";
        view.notes.push(tell(language, note, &[level]));
        Ok(())
    }
}
