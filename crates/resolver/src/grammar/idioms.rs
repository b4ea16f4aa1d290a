//! Turns of phrase that are restated in the terms that the other rules read.

use asktab_protocol::Value;

use super::Node::{self, *};
use super::{Outcome, Parser, Problem, Step, reduce};
use crate::intent::{Condition, Grain};
use crate::lexicon::Keyword::*;
use crate::schema::Role;

impl<'a> Parser<'a> {
    pub(super) fn idiom(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        match nodes {
            // "grade 9 or 10".
            [Column(field), Number(first), Key(Or), Number(second), after @ ..]
                if field.is_discrete() && !after.first().is_some_and(Node::is_noun) =>
            {
                let values = [first, second].map(|it| Value::Float(*it)).into();
                reduce(4, Node::filter(Condition::OneOf(field.at.clone(), values)))
            }
            // "how many kinds of dish".
            [Key(Count), Key(Kind), noun, ..] if noun.is_noun() => {
                Some(Step::Replace(2, vec![Key(Count), Key(Distinct)]))
            }
            // «во втором квартале по сравнению с первым».
            [Key(Versus), ordinal @ Ordinal(1..=4), after @ ..]
                if after.is_empty() && self.source.contains(&Unit(Grain::Quarter)) =>
            {
                Some(Step::Replace(2, vec![Key(Versus), ordinal.clone(), Unit(Grain::Quarter)]))
            }
            // «в сумме больше 2 млн».
            [Key(Sum), Key(Greater | Less | AtLeast | AtMost), Number(_), after @ ..]
                if !after.iter().any(Node::is_noun)
                    && self
                        .source
                        .iter()
                        .all(|it| it.figure().is_none() && !matches!(it, Hint(_) | Table(_)))
                    && let Ok(amount) = self.default_figure() =>
            {
                Some(Step::Replace(1, vec![Key(Sum), Figure(amount)]))
            }
            // "The most expensive order" is that of the largest amount, whatever one unit costs.
            [word @ Key(Highest | Lowest), Hint(price), rows @ Table(table), ..]
            | [rows @ Table(table), word @ Key(Highest | Lowest), Hint(price), ..]
                if price.role == Role::Rate
                    && table.name == self.scope.table.name
                    && self.scope.has("receipt")
                    && self.scope.has("quantity")
                    && let Some(crate::schema::Figure::Bare(amount)) =
                        self.scope.figure("amount") =>
            {
                let mut said = vec![word.clone(), Hint(amount)];
                said.insert(if nodes[0] == *rows { 0 } else { 2 }, rows.clone());
                Some(Step::Replace(3, said))
            }
            // "the difference, 2026 minus 2025".
            [first @ Year(later), Key(Minus), rest @ ..]
                if self.source.contains(&Key(Difference))
                    && rest.iter().any(|it| matches!(it, Year(earlier) if earlier < later)) =>
            {
                Some(Step::Replace(2, vec![first.clone(), Key(And)]))
            }
            // "By how many dollars".
            [Key(By), Key(Count), Key(Currency), ..] => reduce(3, Key(HowMuch)),
            // «на сколько выручка Алматы больше, чем Астаны».
            [Key(Greater), Values(_) | Year(_) | Month(_), ..]
                if self.source.contains(&Key(HowMuch))
                    && self
                        .source
                        .iter()
                        .filter(|it| {
                            std::mem::discriminant(*it) == std::mem::discriminant(&nodes[1])
                        })
                        .count()
                        == 2 =>
            {
                Some(Step::Replace(1, vec![Key(Difference), Key(Comma)]))
            }
            [Table(table), Key(Magnitude), ..] if table.name == self.scope.table.name => {
                reduce(2, Figure(self.scope.figure("amount")?))
            }
            [first @ Values(_), Key(Both), Key(And), second @ Values(_), ..]
            | [first @ Values(_), Key(Both), Key(Comma), second @ Values(_), ..] => {
                Some(Step::Replace(4, vec![Key(Both), first.clone(), Key(And), second.clone()]))
            }
            [Key(Both)] if self.source.iter().filter(|it| **it == Key(Both)).count() > 1 => {
                Some(Step::Replace(1, Vec::new()))
            }
            // «и кофе, и десерт».
            [Values(_) | Year(_) | Month(_), Key(And), ..] => Some(Step::Keep(2)),
            [Key(And), first @ Values(_), Key(Comma), Key(And), second @ Values(_), ..]
            | [Key(And), first @ Values(_), Key(And), second @ Values(_), ..]
                if self.source.first() != Some(&Key(And)) =>
            {
                let count = if nodes[2] == Key(Comma) { 5 } else { 4 };
                Some(Step::Replace(count, vec![Key(Both), first.clone(), Key(And), second.clone()]))
            }
            // "by spend".
            [Key(By), Hint(operand), after @ ..]
                if operand.role == Role::Money
                    && after.first().is_none_or(|it| matches!(it, Key(Comma | And))) =>
            {
                Some(Step::Replace(
                    2,
                    vec![Key(By), Figure(crate::schema::Figure::Bare(operand.clone()))],
                ))
            }
            _ => None,
        }
    }

    /// "Sales in units" are the quantity, whatever else "sales" may mean.
    pub(super) fn in_units(&self, nodes: &mut Vec<Node<'a>>) -> Outcome<()> {
        let Some(at) = nodes.iter().position(|node| *node == Key(InUnits)) else { return Ok(()) };
        let units = Figure(self.scope.figure("quantity").ok_or(Problem::NoMeasure)?);
        let is_sales = |node: &Node| {
            node.figure().is_some_and(|it| {
                Some(&it) == self.scope.figure("revenue").as_ref() || units.figure() == Some(it)
            })
        };
        match nodes.iter().position(is_sales) {
            Some(sales) => {
                nodes[sales] = units;
                nodes.remove(at);
            }
            None => nodes[at] = units,
        }
        Ok(())
    }
}
