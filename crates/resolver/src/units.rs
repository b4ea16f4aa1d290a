//! The units of the figures that a table's outline lists.

use asktab_protocol::Catalog;

use crate::intent::{Measure, Operator, Quantity};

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
