//! A profile's measure as a figure of the grammar.

use asktab_protocol::{ColumnRef, NamedMeasure, Table};
use asktab_semantic::formula::{self, Formula};

use super::{Figure, Operand, Role};
use crate::intent::{Dimension, Measure, Quantity};

/// A formula with no aggregate is a figure of each row, which is added up unless asked otherwise.
pub fn read(measure: &NamedMeasure, table: &Table) -> Result<Figure, String> {
    let mut read = figure(&formula::read(&measure.formula, table)?, &table.name);
    if let Measure::Combined { name, .. } | Measure::Cell(Quantity::Derived { concept: name, .. }) =
        &mut read
    {
        *name = Some(measure.name.clone());
    }
    Ok(match read {
        Measure::Cell(quantity) => Figure::Bare(Operand { quantity, role: Role::Count }),
        settled => Figure::Settled(settled),
    })
}

fn figure(formula: &Formula, table: &str) -> Measure {
    let at = |column: &String| ColumnRef::new(table, column);
    match formula {
        Formula::Column(name) => Measure::Cell(Quantity::Column(at(name))),
        Formula::Number(number) => Measure::Cell(Quantity::Constant(*number)),
        Formula::Rows => Measure::Rows,
        Formula::Distinct(name) => Measure::Distinct(Dimension::plain(&at(name))),
        Formula::Aggregate(aggregate, of) => match figure(of, table) {
            Measure::Cell(quantity) => Measure::Of(*aggregate, quantity),
            aggregated => aggregated,
        },
        Formula::Arithmetic(operator, parts) => {
            let operator = *operator;
            match parts.each_ref().map(|part| figure(part, table)) {
                [Measure::Cell(left), Measure::Cell(right)] => {
                    let parts = Box::new([left, right]);
                    Measure::Cell(Quantity::Derived { concept: None, operator, parts })
                }
                parts => Measure::Combined { name: None, operator, parts: Box::new(parts) },
            }
        }
    }
}
