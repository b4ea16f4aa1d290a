//! What a profile says of one table.

use std::collections::BTreeMap;

use asktab_protocol::{Meaning, NamedMeasure, Rollup, Table};
use asktab_sql::quote_name;
use asktab_text::{fold, words};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableWords {
    pub description: Option<String>,
    /// The month in which its fiscal year starts, from 1.
    pub fiscal_start: Option<u32>,
    /// For `*`: the columns without which a table is not of this kind.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub columns: BTreeMap<String, ColumnWords>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub measures: BTreeMap<String, MeasureWords>,
    #[serde(skip_serializing_if = "Meaning::is_empty")]
    pub meaning: Meaning,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ColumnWords {
    pub description: Option<String>,
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub synonyms: Vec<String>,
    pub rollup: Option<Rollup>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeasureWords {
    pub formula: String,
    pub unit: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub synonyms: Vec<String>,
}

impl TableWords {
    /// These words under the table's own headers, which may be synonyms of the names here. None if
    /// the table lacks a column that is needed.
    pub(super) fn fitted(&self, table: &Table) -> Option<Self> {
        let key =
            |name: &str| words(&fold(name)).into_iter().map(|it| it.folded).collect::<String>();
        let header = |name: &String| {
            let synonyms = self.columns.get(name).into_iter().flat_map(|it| &it.synonyms);
            let mut names = [name].into_iter().chain(synonyms).map(|it| key(it));
            names
                .find_map(|name| Some(&table.columns.iter().find(|it| key(&it.name) == name)?.name))
        };
        self.needs.iter().try_for_each(|name| header(name).map(drop))?;
        let mut fitted = Self { needs: Vec::new(), columns: BTreeMap::new(), ..self.clone() };
        for (name, column) in &self.columns {
            let Some(header) = header(name) else { continue };
            fitted.columns.entry(header.clone()).or_insert_with(|| column.clone());
            for measure in fitted.measures.values_mut() {
                measure.formula = measure.formula.replace(&quote_name(name), &quote_name(header));
            }
        }
        let faulty: Vec<_> = fitted.faults(table).map(|(name, _)| name).collect();
        fitted.measures.retain(|name, _| !faulty.contains(name));
        Some(fitted)
    }

    fn named_measures(&self) -> impl Iterator<Item = NamedMeasure> {
        self.measures.clone().into_iter().map(|(name, MeasureWords { formula, unit, synonyms })| {
            NamedMeasure { name, formula, unit, synonyms }
        })
    }

    /// All that a model may be told of them.
    pub(super) fn texts(&self) -> Vec<String> {
        let columns =
            self.columns.values().flat_map(|it| it.description.iter().chain(&it.synonyms));
        let prose = self.description.iter().chain(&self.rules).chain(columns).cloned();
        prose.chain(self.named_measures().map(|it| as_rule(&it))).collect()
    }

    /// The measures that cannot be worked out on this table, each with the reason.
    pub fn faults(&self, table: &Table) -> impl Iterator<Item = (String, String)> {
        self.named_measures()
            .filter_map(|it| asktab_resolver::measure_fault(&it, table).map(|why| (it.name, why)))
    }

    pub(super) fn lay_over(&self, table: &mut Table) {
        table.description = self.description.clone().or(table.description.take());
        table.fiscal_start = self.fiscal_start.filter(|it| (1..=12).contains(it));
        table.rules.clone_from(&self.rules);
        table.meaning.clone_from(&self.meaning);
        let works = |it: &NamedMeasure| asktab_resolver::measure_fault(it, table).is_none();
        table.measures = self.named_measures().filter(works).collect();
        table.rules.extend(table.measures.iter().map(as_rule));
        for column in &mut table.columns {
            let Some(words) = self.columns.get(&column.name) else { continue };
            column.description = words.description.clone().or(column.description.take());
            column.synonyms.clone_from(&words.synonyms);
            column.unit = words.unit.clone().or(column.unit.take());
            column.rollup = words.rollup;
        }
    }
}

/// A measure as a model is told of it.
fn as_rule(NamedMeasure { name, formula, unit, .. }: &NamedMeasure) -> String {
    let unit = unit.as_ref().map(|unit| format!(", in {unit}")).unwrap_or_default();
    format!("{name} = {formula}{unit}")
}
