//! Numbers whose column goes unsaid: "order 1005", "orders over 500".

use super::Node::{self, *};
use super::{Parser, Step, reduce};
use crate::intent::{self, Comparator, Condition, Quantity};
use crate::lexicon::Keyword::*;
use crate::lexicon::{CONCEPTS, ConceptRole};
use crate::schema::{Name, Role};

impl<'a> Parser<'a> {
    /// "order 1005".
    pub(super) fn numbered_row(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let [noun @ Table(table), Number(number), after @ ..] = nodes else { return None };
        let key = self.own_key(table).filter(|it| self.scope.field(&it.at).is_some())?;
        let (lowest, highest) = key.range()?;
        let is_key = after.is_empty()
            && (lowest..=highest).contains(number)
            && number.fract() == 0.0
            && !self.setting.plurals.contains(noun);
        let equal = intent::Bound::Number(Comparator::Equal, *number);
        let filter = Node::filter(Condition::Compare(Quantity::Column(key.at.clone()), equal));
        if !is_key {
            None
        } else if self.scope.owns(&key.at) {
            Some(Step::Replace(2, vec![noun.clone(), filter]))
        } else {
            reduce(2, filter)
        }
    }

    /// "How many orders had a discount" asks for those where it is above zero.
    pub(super) fn having_some(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let (noun, field, after) = match nodes {
            [Key(Count), noun, Column(field), after @ ..] => (noun, field, after),
            [Column(field), Key(Count), noun, after @ ..] if self.setting.pack.noun_last => {
                (noun, field, after)
            }
            _ => return None,
        };
        let is_optional = field.role.is_measure()
            && field.role != Role::Count
            && !field.name.mentions("stock")
            && field.range()?.0 == 0.0;
        let is_last =
            after.iter().all(|it| matches!(it, Filter(_) | Key(By | Each | Per)) || it.is_noun());
        let some = intent::Bound::Number(Comparator::Greater, 0.0);
        let filter = Node::filter(Condition::Compare(Quantity::Column(field.at.clone()), some));
        (noun.is_noun() && is_optional && is_last)
            .then(|| Step::Replace(3, vec![filter, Key(Count), noun.clone()]))
    }

    /// "The average donation" is the mean of its amount.
    pub(super) fn average_row(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let [word @ Key(Average | Median), noun @ Table(table), after @ ..] = nodes else {
            return None;
        };
        let is_one_row = self.is_one_row(table)
            && !self.setting.plurals.contains(noun)
            && self.scope.has("amount")
            && self.scope.schema.label_of(table).is_none();
        if !is_one_row
            || after.iter().any(|it| it.figure().is_some() || matches!(it, Key(Count | Per)))
        {
            return None;
        }
        let amount = self.default_figure().ok()?;
        Some(Step::Replace(2, vec![word.clone(), Figure(amount)]))
    }

    /// "Orders over 500" tests their amount, unless they are counted for something else, as in
    /// "stores with a number of orders over 500".
    pub(super) fn implied_amount(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let (noun, bound, after) = match nodes {
            // "above the average order".
            [noun, bound @ Bound(intent::Bound::Average(_), _), again, after @ ..]
                if again == noun =>
            {
                (noun, bound, after)
            }
            [noun, bound @ Bound(_, false), after @ ..] => (noun, bound, after),
            [bound @ Bound(_, false), noun, after @ ..]
                if self.setting.pack.noun_last
                    && self.source.iter().all(|it| it.operand().is_none()) =>
            {
                (noun, bound, after)
            }
            _ => return None,
        };
        let is_deal = match noun {
            Table(table) if table.name == self.scope.table.name => {
                self.scope.has("receipt")
                    || Name::new(&table.name).mentions.iter().any(|(concept, _)| {
                        ["receipt", "payment", "booking", "sale"].contains(concept)
                            || CONCEPTS.role(concept) == Some(ConceptRole::Money)
                    })
            }
            Column(field) => field.name.is("receipt") && !field.role.is_measure(),
            _ => false,
        };
        let is_subject = self.source.iter().find(|it| it.is_noun()) == Some(noun)
            && !self.source.iter().any(|it| matches!(it, Key(Who | Where | When)));
        let has_object = after.first().is_some_and(|it| it.is_noun() || it.figure().is_some());
        if !is_deal || !is_subject || has_object {
            return None;
        }
        let amount = self.default_figure().ok()?;
        Some(Step::Replace(
            nodes.len() - after.len(),
            vec![noun.clone(), Figure(amount), bound.clone()],
        ))
    }
}
