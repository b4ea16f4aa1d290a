//! A question that was understood, ready to run.

use asktab_protocol::{Catalog, ChartKind, Language, ResultSet};

use crate::grammar::Reading;
use crate::intent::{Intent, Measure, Operator, Order, Quantity, Shape};
use crate::lexicon::Pack;
use crate::schema::Schema;
use crate::{sql, wording};

#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub intent: Intent,
    pub sql: String,
    pub language: Language,
    /// How the question was read: "sum of Revenue, City is Astana, March 2026".
    pub reading: String,
    pub assumptions: Vec<String>,
    /// Only where the question asks for a kind of chart, or implies one.
    pub chart: Option<ChartKind>,
    /// One for each column of the result.
    pub units: Vec<Option<String>>,
    /// For "which is highest": the same query with the runners-up, to draw the leader among them.
    pub ranking_sql: Option<String>,
}

const RANKING_LENGTH: u32 = 8;

impl Plan {
    pub(crate) fn new(reading: Reading, schema: &Schema, pack: &Pack) -> Self {
        let Reading { intent, chart, assumptions: assumed, .. } = reading;
        let catalog = schema.catalog;
        let mut assumptions = Vec::new();
        for note in assumed.into_iter().chain(wording::assumptions(&intent, schema, pack)) {
            if !assumptions.contains(&note) {
                assumptions.push(note);
            }
        }
        Self {
            sql: sql::write(&intent, schema, pack),
            language: pack.language,
            reading: wording::reading(&intent, catalog.tables.len() > 1, pack),
            assumptions,
            chart: chart.or_else(|| implied_chart(&intent)),
            units: units(&intent, catalog),
            ranking_sql: ranking(&intent).map(|ranking| sql::write(&ranking, schema, pack)),
            intent,
        }
    }

    /// The answer, in the question's language, from the result of [`Plan::sql`].
    pub fn sentence(&self, result: &ResultSet) -> String {
        wording::sentence(&self.intent, &self.units, result, Pack::of(self.language))
    }
}

fn ranking(intent: &Intent) -> Option<Intent> {
    let order = intent.order.as_ref().filter(|it| it.limit == Some(1) && it.within.is_empty())?;
    let order = Some(Order { limit: Some(RANKING_LENGTH), ..order.clone() });
    (intent.shape == Shape::Groups).then(|| Intent { order, ..intent.clone() })
}

fn implied_chart(intent: &Intent) -> Option<ChartKind> {
    let is_whole = intent.order.as_ref().is_none_or(|order| order.limit.is_none());
    match (&intent.dimensions[..], &intent.measures[..]) {
        ([only], [Measure::Share { of, .. }])
            if only.grain.is_none() && of.is_additive() && is_whole =>
        {
            Some(ChartKind::Pie)
        }
        ([], [Measure::Cell(_), Measure::Cell(_)]) if is_whole => Some(ChartKind::Scatter),
        _ => None,
    }
}

fn units(intent: &Intent, catalog: &Catalog) -> Vec<Option<String>> {
    let labels = match intent.shape {
        Shape::GroupCount => return vec![None],
        Shape::WholeRows => {
            let columns = catalog.table(&intent.table).into_iter().flat_map(|table| &table.columns);
            columns.map(|column| column.unit.clone()).collect()
        }
        Shape::Groups | Shape::Rows => vec![None; intent.dimensions.len()],
    };
    labels.into_iter().chain(intent.measures.iter().map(|it| measure_unit(it, catalog))).collect()
}

fn measure_unit(measure: &Measure, catalog: &Catalog) -> Option<String> {
    match measure {
        Measure::Rows | Measure::Distinct(_) | Measure::Correlation(..) => None,
        Measure::Cell(quantity) | Measure::Of(_, quantity) => quantity_unit(quantity, catalog),
        Measure::Ratio { percent: true, .. }
        | Measure::Share { .. }
        | Measure::ShareWhere(..)
        | Measure::Change { .. } => Some("%".to_owned()),
        Measure::Ratio { parts, .. } => {
            measure_unit(&parts[0], catalog).filter(|_| measure_unit(&parts[1], catalog).is_none())
        }
        Measure::AveragePer(of, _) | Measure::Running(of) => measure_unit(of, catalog),
    }
}

fn quantity_unit(quantity: &Quantity, catalog: &Catalog) -> Option<String> {
    match quantity {
        Quantity::Column(at) => catalog.column(at)?.unit.clone(),
        Quantity::Derived { operator, parts, .. } => {
            let [left, right] = parts.each_ref().map(|part| quantity_unit(part, catalog));
            let keeps = if *operator == Operator::Minus { left == right } else { right.is_none() };
            left.filter(|_| keeps)
        }
    }
}
