//! Figures that a table has as columns, or can work out from them.

use super::{Field, Name, Role, Scope};
use crate::intent::{Aggregate, Dimension, Measure, Operator, Quantity};
use crate::lexicon::{CONCEPTS, Form, Formula};

#[derive(Debug, Clone, PartialEq)]
pub struct Operand {
    pub quantity: Quantity,
    pub role: Role,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Figure {
    /// Named without saying how it is aggregated.
    Bare(Operand),
    Settled(Measure),
}

impl Operand {
    pub fn of(field: &Field) -> Self {
        Self { quantity: Quantity::Column(field.at.clone()), role: field.role }
    }

    pub fn sum(&self) -> Measure {
        Measure::Of(Aggregate::Sum, self.quantity.clone())
    }
}

impl Figure {
    pub fn bare(&self) -> Option<&Operand> {
        match self {
            Self::Bare(operand) => Some(operand),
            Self::Settled(_) => None,
        }
    }
}

impl<'a> Scope<'a> {
    /// The one column of numbers that has the concept, or else what a formula gives.
    pub fn figure(&self, concept: &str) -> Option<Figure> {
        self.figure_avoiding(concept, &[])
    }

    fn figure_avoiding(&self, concept: &str, pending: &[&str]) -> Option<Figure> {
        if pending.contains(&concept) {
            return None;
        }
        let is_named = |name: &Name| name.is(concept) && name.core.len() == name.words.len();
        if let Some((_, figure)) = self.measures.iter().find(|(name, _)| is_named(name)) {
            return Some(figure.clone());
        }
        if self.has(concept) || self.only(concept).is_some() {
            let field = self.only(concept).filter(|field| field.role.is_measure())?;
            return Some(Figure::Bare(Operand::of(field)));
        }
        let pending = [pending, &[concept]].concat();
        (CONCEPTS.formulas.iter())
            .filter(|formula| formula.concept == concept && self.suits(formula))
            .find_map(|formula| self.work_out(formula, &pending))
    }

    /// The column with the concept, this table's own before those that it looks up.
    fn only(&self, concept: &str) -> Option<&'a Field<'a>> {
        let mut fields: Vec<_> = self.fields.iter().filter(|it| it.name.is(concept)).collect();
        if fields.is_empty() && concept == "quantity" {
            fields.extend(self.fields.iter().filter(|it| it.name.head() == Some(concept)));
        }
        if fields.iter().any(|field| self.owns(&field.at)) {
            fields.retain(|field| self.owns(&field.at));
        }
        if let [field] = fields[..] { Some(field) } else { None }
    }

    fn suits(&self, formula: &Formula) -> bool {
        let mentioned = |concept: &String| {
            let mut own = self.fields.iter().filter(|field| self.owns(&field.at));
            // A column of one kind of expense makes no table of expenses.
            own.any(|field| {
                let is_aside =
                    field.name.is("amount") || (concept == "expense" && field.role == Role::Money);
                (field.name.mentions(concept) && !is_aside) || field.name.is(concept)
            }) || self.schema.name_of(self.table).mentions(concept)
        };
        // "Net Revenue" is a better guess at revenue than any formula.
        let has_a_kind = self.fields.iter().any(|field| {
            field.role == Role::Money
                && field.name.head() == Some(&formula.concept)
                && !field.name.mentions("discount")
                && !field.name.mentions("plan")
        });
        (formula.with_any.is_empty() || formula.with_any.iter().any(mentioned))
            && !formula.without.iter().any(mentioned)
            && !has_a_kind
    }

    fn work_out(&self, formula: &Formula, pending: &[&str]) -> Option<Figure> {
        let concept = Some(formula.concept.clone());
        let part =
            |at: usize| self.figure_avoiding(formula.parts.get(at)?, pending)?.bare().cloned();
        let amount = |at| part(at).filter(|it| it.role.is_amount() && !self.may_be_per_unit(it));
        let derived = |operator, parts: [Operand; 2]| {
            let parts = Box::new(parts.map(|part| part.quantity));
            let quantity = Quantity::Derived { concept: concept.clone(), operator, parts };
            Figure::Bare(Operand { quantity, role: Role::Money })
        };
        let ratio = |parts, percent| {
            let (concept, parts) = (concept.clone(), Box::new(parts));
            Figure::Settled(Measure::Ratio { concept, parts, percent })
        };
        Some(match formula.form {
            Form::Same => Figure::Bare(part(0)?),
            Form::Product => derived(Operator::Times, [part(0)?, part(1)?]),
            Form::Difference => {
                let for_all_units = || {
                    let parts = Box::new([
                        part(1)?.quantity,
                        self.figure("quantity")?.bare()?.quantity.clone(),
                    ]);
                    let quantity =
                        Quantity::Derived { concept: None, operator: Operator::Times, parts };
                    Some(Operand { quantity, role: Role::Money }).filter(|_| self.has("cost"))
                };
                derived(Operator::Minus, [amount(0)?, amount(1).or_else(for_all_units)?])
            }
            Form::Percent => ratio([amount(0)?.sum(), amount(1)?.sum()], true),
            Form::PerDistinct => {
                let key = self.only(formula.parts.get(1)?).filter(|it| !it.role.is_measure())?;
                ratio([amount(0)?.sum(), Measure::Distinct(Dimension::plain(&key.at))], false)
            }
        })
    }

    /// An amount that never passes the highest price, though rows hold several units, may be the
    /// amount for one unit. So is any amount that is looked up in another table.
    fn may_be_per_unit(&self, amount: &Operand) -> bool {
        let Quantity::Column(at) = &amount.quantity else { return false };
        let highest = |field: Option<&Field>| Some(field?.range()?.1);
        let tops = [self.field(at), self.only("price"), self.only("quantity")].map(highest);
        let [Some(amount), Some(price), Some(units)] = tops else { return !self.owns(at) };
        !self.owns(at) || (amount <= price && units > 1.0)
    }
}
