//! The figures of the whole table.

use asktab_query::Select;
use asktab_report::{Section, SectionKind};

use super::study::{Study, Written};
use crate::Database;

const MOST_FIGURES: usize = 9;

impl<D: Database> Study<'_, D> {
    pub async fn headline(&self) -> Written {
        let mut wanted = Vec::from_iter(self.meter.iter().flat_map(|it| self.energy_figures(it)));
        wanted.extend(
            self.outline
                .figures
                .iter()
                .map(|it| (self.name(it), it.figure.clone(), it.unit.clone())),
        );
        wanted.truncate(MOST_FIGURES);
        let select = Select::of(wanted.iter().map(|(name, figure, _)| figure.clone().named(name)));
        let row = self.row(self.over_rows(select)).await?;
        let tiles = wanted
            .into_iter()
            .zip(&row)
            .filter_map(|((name, _, unit), cell)| self.tile(name, cell, unit.as_deref()));
        let figures: Vec<_> = tiles.collect();
        for figure in figures.iter().take(2) {
            self.leading(self.voice.tells("{0}: {1}.", &[&figure.label, &figure.shown]));
        }
        let method = self.meter.as_ref().map(|it| self.energy_method(it));
        let section = self.section(
            SectionKind::Headline,
            self.voice.tell("Headline figures", &[]),
            method,
            [],
        )?;
        Ok(section.map(|it| Section { figures, ..it }))
    }
}
