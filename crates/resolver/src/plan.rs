//! A question that was understood, ready to run.

use asktab_protocol::{Catalog, ChartKind, Language, ResultSet};
use asktab_query::{Request, Task};

use crate::grammar::Reading;
use crate::intent::{Intent, Measure, Operator, Order, Quantity, Shape};
use crate::lexicon::Pack;
use crate::schema::Schema;
use crate::{sql, wording};

#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub intent: Intent,
    pub request: Request,
    pub sql: String,
    pub language: Language,
    /// How the question was read: "sum of Revenue, City is Astana, March 2026".
    pub reading: String,
    pub assumptions: Vec<String>,
    /// Those that are about its words, and not about its figures.
    pub(crate) own_assumptions: Vec<String>,
    /// Only where the question asks for a kind of chart, or implies one.
    pub chart: Option<ChartKind>,
    /// One for each column of the result.
    pub units: Vec<Option<String>>,
    /// The rows to draw, where they are not the answer: the runners-up beside "which is highest",
    /// or the points behind a correlation.
    pub chart_sql: Option<String>,
    /// What a reader of the sentence alone must not miss.
    caveat: Option<String>,
    /// Whether its rows are told each by itself, as those of several currencies must be.
    has_unlike_rows: bool,
}

const RANKING_LENGTH: u32 = 8;

impl Plan {
    pub(crate) fn new(reading: Reading, schema: &Schema, pack: &Pack) -> Self {
        let Reading { intent, chart, assumptions: assumed, .. } = reading;
        let catalog = schema.catalog;
        let mut assumptions = Vec::new();
        for note in assumed.iter().cloned().chain(wording::assumptions(&intent, schema, pack)) {
            if !assumptions.contains(&note) {
                assumptions.push(note);
            }
        }
        let drawn = ranking(&intent)
            .map(|it| (it, ChartKind::Bar))
            .or_else(|| Some((points(&intent)?, ChartKind::Scatter)));
        let compares = |it: &Measure| matches!(it, Measure::Change { .. } | Measure::Where(..));
        let caveat = wording::coverage(&intent, schema, pack)
            .filter(|_| intent.measures.iter().any(compares));
        assumptions.retain(|note| Some(note) != caveat.as_ref());
        Self {
            request: Request {
                task: chart.map_or(Task::Answer, Task::Chart),
                query: crate::request::query(&intent, schema, pack),
            },
            caveat,
            has_unlike_rows: false,
            own_assumptions: assumed,
            sql: sql::write(&intent, schema, pack),
            language: pack.language,
            reading: wording::reading(&intent, catalog.tables.len() > 1, pack),
            assumptions,
            chart: chart.or_else(|| implied_chart(&intent)).or(drawn.as_ref().map(|it| it.1)),
            units: units(&intent, catalog),
            chart_sql: drawn.map(|(drawn, _)| sql::write(&drawn, schema, pack)),
            intent,
        }
    }

    pub(crate) fn with_unlike_rows(self, has_unlike_rows: bool) -> Self {
        Self { has_unlike_rows, ..self }
    }

    /// The answer, in the question's language, from the result of [`Plan::sql`].
    pub fn sentence(&self, result: &ResultSet) -> String {
        let sentence = wording::sentence(
            &self.intent,
            &self.units,
            result,
            self.has_unlike_rows,
            Pack::of(self.language),
        );
        [sentence].into_iter().chain(self.caveat.clone()).collect::<Vec<_>>().join(" ")
    }
}

fn ranking(intent: &Intent) -> Option<Intent> {
    let order = intent.order.as_ref().filter(|it| it.limit == Some(1) && it.within.is_empty())?;
    let order = Some(Order { limit: Some(RANKING_LENGTH), ..order.clone() });
    (intent.shape == Shape::Groups).then(|| Intent { order, ..intent.clone() })
}

fn points(intent: &Intent) -> Option<Intent> {
    let [Measure::Correlation(left, right)] = &intent.measures[..] else { return None };
    let measures = [left, right].map(|it| Measure::Cell(it.clone())).into();
    let is_plain = intent.order.is_none() && intent.thresholds.is_empty();
    is_plain.then(|| Intent { shape: Shape::Rows, measures, ..intent.clone() })
}

fn implied_chart(intent: &Intent) -> Option<ChartKind> {
    let is_whole = intent.order.as_ref().is_none_or(|order| order.limit.is_none());
    match (&intent.dimensions[..], &intent.measures[..]) {
        ([first, ..], [Measure::Rows]) if first.band.is_some() && intent.order.is_none() => {
            Some(ChartKind::Histogram)
        }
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
    let mut units = labels;
    for measure in &intent.measures {
        units.push(measure_unit(measure, catalog));
        // A change is followed by its amount.
        if let Measure::Change { of, .. } = measure {
            units.push(measure_unit(of, catalog));
        }
    }
    units
}

fn named_unit(name: &str, catalog: &Catalog) -> Option<String> {
    let mut measures = catalog.tables.iter().flat_map(|table| &table.measures);
    measures.find(|measure| measure.name == name)?.unit.clone()
}

pub(crate) fn measure_unit(measure: &Measure, catalog: &Catalog) -> Option<String> {
    let units = |parts: &[Measure; 2]| parts.each_ref().map(|part| measure_unit(part, catalog));
    match measure {
        Measure::Rows | Measure::Distinct(_) | Measure::Correlation(..) => None,
        Measure::Cell(quantity) | Measure::Of(_, quantity) => quantity_unit(quantity, catalog),
        Measure::Ratio { percent: true, .. }
        | Measure::Share { .. }
        | Measure::ShareWhere(..)
        | Measure::Change { .. } => Some("%".to_owned()),
        Measure::Ratio { parts, .. } => Operator::Divide.unit(units(parts)),
        Measure::Combined { name: Some(name), .. } => named_unit(name, catalog),
        Measure::Combined { operator, parts, .. } => operator.unit(units(parts)),
        Measure::AveragePer(of, _) | Measure::Running(of) | Measure::Where(of, _) => {
            measure_unit(of, catalog)
        }
    }
}

fn quantity_unit(quantity: &Quantity, catalog: &Catalog) -> Option<String> {
    let is_constant = |part: &Quantity| matches!(part, Quantity::Constant(_));
    match quantity {
        Quantity::Column(at) => catalog.column(at)?.unit.clone(),
        Quantity::Derived { concept: Some(name), .. }
            if let Some(unit) = named_unit(name, catalog) =>
        {
            Some(unit)
        }
        // A constant often converts from one unit to another.
        Quantity::Derived { operator, parts, .. } if !parts.iter().any(is_constant) => {
            operator.unit(parts.each_ref().map(|part| quantity_unit(part, catalog)))
        }
        Quantity::Derived { .. } | Quantity::Constant(_) => None,
    }
}
