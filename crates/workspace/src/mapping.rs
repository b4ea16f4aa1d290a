//! Fits a link's query to the receiver's tables, whose names and headers may differ.

use asktab_analyst::{Recipe, Source};
use asktab_protocol::{Catalog, Column, Field, Need, Table};
use asktab_sql::{quote_name, with_stand_ins};

use crate::Permalink;

/// What stands in for each of a link's needs, in their order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mapping(pub Vec<StandIn>);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct StandIn {
    pub table: Option<String>,
    /// One for each needed column.
    pub columns: Vec<Option<String>>,
}

pub fn can_stand_in(column: &Column, needed: &Field) -> bool {
    column.kind == needed.kind || (column.kind.is_temporal() && needed.kind.is_temporal())
}

impl StandIn {
    /// Pairs the columns that have the same name, whatever its case, and a fitting type.
    pub fn by_names(need: &Need, table: &Table) -> Self {
        let namesake = |needed: &Field| {
            let mut fitting = table.columns.iter().filter(|column| can_stand_in(column, needed));
            fitting
                .find(|it| it.name.to_lowercase() == needed.name.to_lowercase())
                .map(|it| it.name.clone())
        };
        Self {
            table: Some(table.name.clone()),
            columns: need.columns.iter().map(namesake).collect(),
        }
    }

    /// Between tables that fit equally well, the person chooses.
    fn guess(need: &Need, catalog: &Catalog) -> Self {
        let score = |it: &Self| {
            (it.columns.iter().flatten().count(), it.table.as_ref() == Some(&need.table))
        };
        let mut all: Vec<Self> =
            catalog.tables.iter().map(|table| Self::by_names(need, table)).collect();
        all.sort_by_key(score);
        let best = all.pop().filter(|best| all.last().is_none_or(|next| score(next) < score(best)));
        best.unwrap_or(Self { table: None, columns: vec![None; need.columns.len()] })
    }
}

impl Mapping {
    pub fn guess(needs: &[Need], catalog: &Catalog) -> Self {
        Self(needs.iter().map(|need| StandIn::guess(need, catalog)).collect())
    }

    pub fn is_complete(&self) -> bool {
        self.0.iter().all(|it| it.table.is_some() && it.columns.iter().all(Option::is_some))
    }

    /// What stands in for one of the link's tables, or for a column of it.
    pub(crate) fn name(&self, needs: &[Need], table: &str, column: Option<&str>) -> Option<String> {
        let (need, stand_in) = needs.iter().zip(&self.0).find(|it| it.0.table == table)?;
        let Some(column) = column else { return stand_in.table.clone() };
        need.columns.iter().zip(&stand_in.columns).find(|it| it.0.name == column)?.1.clone()
    }

    /// `None` while anything lacks a stand-in. A table that differs is read through a subquery
    /// that gives it the sender's names, so that the rest stays as it was sent.
    pub fn recipe(&self, link: &Permalink) -> Option<Recipe> {
        let mut renamed = Vec::new();
        for (need, stand_in) in link.needs.iter().zip(&self.0) {
            let table = stand_in.table.as_ref()?;
            let own: Vec<&String> =
                stand_in.columns.iter().map(Option::as_ref).collect::<Option<_>>()?;
            let pairs = || own.iter().zip(&need.columns).map(|(own, needed)| (*own, &needed.name));
            if *table == need.table && pairs().all(|(own, needed)| own == needed) {
                continue;
            }
            let list: Vec<_> = pairs()
                .map(|(own, needed)| format!("{} AS {}", quote_name(own), quote_name(needed)))
                .collect();
            let list = if list.is_empty() { "*".to_owned() } else { list.join(", ") };
            renamed
                .push((need.table.as_str(), format!("SELECT {list} FROM {}", quote_name(table))));
        }
        let fitted = |sql: &String| with_stand_ins(sql, &renamed).ok();
        let mut analysis = link.analysis.clone();
        analysis
            .iter_mut()
            .for_each(|it| it.rename(&|table, column| self.name(&link.needs, table, column)));
        Some(Recipe {
            question: link.question.clone(),
            language: link.language,
            source: Some(Source::Link),
            request: link
                .query
                .as_ref()
                .filter(|_| renamed.is_empty())
                .and_then(|it| it.parse().ok()),
            sql: fitted(&link.sql)?,
            chart_sql: link.chart_sql.as_ref().and_then(fitted),
            chart: link.chart.clone(),
            analysis,
            reading: link.reading.clone(),
            units: link.percents.iter().map(|it| it.then(|| "%".to_owned())).collect(),
            ..Recipe::default()
        })
    }
}
