//! A level set against its plan: both are taken at the end of the period, and neither is added up over it.

use asktab_protocol::Language;

use super::last::{last_is_taken, not_added, take_last};
use crate::closing::view::View;
use crate::intent::{Condition, Grain, Intent, Period};

/// How a view of plan and actual holds the level of this name.
pub enum PlannedLevel {
    InEveryRow(String),
    AtMonthEnds(String),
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
                let month = last.and_then(|it| Period::bucket(Grain::Month, it, 0));
                let month = month.ok_or_else(|| not_added(level, language))?;
                intent.filters.push(Condition::During(clock, month));
            }
        }
        view.notes.push(last_is_taken(level, language));
        Ok(())
    }
}
