//! Conditions on values, text, blanks and flags, and the ways to negate and combine them.

use super::Node::{self, *};
use super::{Parser, Problem, Step, node, penalty, reduce};
use crate::intent::{self, Condition, Dimension, TextTest};
use crate::lexicon::Keyword::*;
use crate::schema::{Field, Role};

impl<'a> Parser<'a> {
    /// "city is Astana", «в магазине Медеу», "the Electronics category".
    pub(super) fn value_with_column(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let (count, kept) = match nodes {
            [Key(By), Column(field), Values(it), after @ ..]
                if it.field == *field
                    && it.values.len() == 1
                    && !matches!(after, [Key(And | Or | Comma | Versus), Values(_), ..]) =>
            {
                (3, vec![Values(it.clone())])
            }
            [Key(By | Each | Per | Which | Count) | Number(_), Column(_), Key(Not), ..]
            | [Key(By | Each | Per), Column(_), ..] => return Some(Step::Keep(2)),
            [Column(field), rest @ ..] => {
                let links =
                    rest.iter().take_while(|it| matches!(it, Key(Equal | Not | By))).count();
                let Values(it) = rest.get(links).filter(|_| links <= 2)? else { return None };
                if it.field != *field {
                    return None;
                }
                let negations = rest[..links].iter().filter(|it| **it == Key(Not)).cloned();
                (links + 2, negations.chain([Values(it.clone())]).collect())
            }
            [Values(it), Column(field), ..] if it.field == *field => (2, vec![Values(it.clone())]),
            _ => return None,
        };
        self.penalty += penalty::NAMED_WITH_OWNER;
        Some(Step::Replace(count, kept))
    }

    /// The "with" of a comparison is dropped as filler, and some languages list with no word at all.
    pub(super) fn may_omit_and(&self) -> bool {
        self.setting.pack.mass_nouns
            || self.source.iter().any(|it| matches!(it, Key(Compare | Difference)))
    }

    pub(super) fn value_list(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let may_omit_link = self.may_omit_and();
        let (count, first, link, second) = match nodes {
            [Values(first), Key(link @ (And | Or | Comma | Versus)), Values(second), ..] => {
                (3, first, *link, second)
            }
            // "bought tea and bought coffee".
            [Values(first), Key(link @ (And | Or)), Hint(_), Values(second), ..] => {
                (4, first, *link, second)
            }
            [Values(first), Hint(_), Values(second), ..] if may_omit_link => {
                (3, first, And, second)
            }
            [Values(first), Values(second), ..] if may_omit_link => (2, first, And, second),
            _ => return None,
        };
        if first.field != second.field || second.values.iter().any(|it| first.values.contains(it)) {
            return None;
        }
        let values = [&first.values[..], &second.values].concat();
        reduce(count, Values(node::Values { field: first.field, values, apart: link != Or }))
    }

    pub(super) fn value_filter(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        match nodes {
            // "paid by card", «по Астане».
            [Key(By | Label), values @ Values(_), ..] => reduce(2, values.clone()),
            [Values(it), ..] => {
                let condition = Condition::OneOf(it.field.at.clone(), it.values.clone());
                let apart = it.apart.then(|| Dimension::plain(&it.field.at));
                reduce(1, Filter(node::Filter { condition, apart, denied: false }))
            }
            _ => None,
        }
    }

    pub(super) fn text_filter(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let blank = |field: &Field| Node::filter(Condition::Blank(field.at.clone()));
        match nodes {
            [Column(field), Key(Label), Key(Contains | StartsWith | EndsWith), ..] => {
                reduce(2, Column(field))
            }
            // "contain the letter w in their description".
            [
                test @ Key(Contains | StartsWith | EndsWith),
                text @ Quoted(_),
                column @ Column(_),
                ..,
            ] => {
                let Step::Replace(_, made) =
                    self.text_filter(&[column.clone(), test.clone(), text.clone()])?
                else {
                    return None;
                };
                Some(Step::Replace(3, made))
            }
            [
                noun @ Table(table),
                test @ Key(Contains | StartsWith | EndsWith),
                text @ Quoted(_),
                after @ ..,
            ]
            | [
                noun @ Table(table),
                Key(Label),
                test @ Key(Contains | StartsWith | EndsWith),
                text @ Quoted(_),
                after @ ..,
            ] if !matches!(after.first(), Some(Column(_))) => {
                let label = Column(self.scope.schema.label_of(table)?);
                let Step::Replace(_, made) =
                    self.text_filter(&[label, test.clone(), text.clone()])?
                else {
                    return None;
                };
                Some(Step::Replace(nodes.len() - after.len(), [vec![noun.clone()], made].concat()))
            }
            [Column(field), Key(Not), test @ Key(Contains | StartsWith | EndsWith | Blank), ..] => {
                Some(Step::Replace(3, vec![Key(Except), Column(field), test.clone()]))
            }
            [Column(field), Key(word), Quoted(text), ..]
                if !field.is_number() && field.role != Role::Moment =>
            {
                let test = match word {
                    Contains => TextTest::Contains,
                    StartsWith => TextTest::StartsWith,
                    EndsWith => TextTest::EndsWith,
                    _ => return None,
                };
                let filter = Node::filter(Condition::Text(field.at.clone(), test, text.clone()));
                // "customers starting with A" lists them.
                let is_other = |it: &Node| {
                    *it != Column(field)
                        && (it.is_noun()
                            || it.figure().is_some()
                            || matches!(it, Key(Count) | Hint(_)))
                };
                let subject = (!self.source.iter().any(is_other)).then_some(Column(field));
                Some(Step::Replace(3, subject.into_iter().chain([filter]).collect()))
            }
            [Column(_), Key(Blank), Column(field), ..] => {
                Some(Step::Replace(3, vec![nodes[0].clone(), blank(field)]))
            }
            [Key(Blank), Column(field), ..] | [Column(field), Key(Blank), ..] => {
                reduce(2, blank(field))
            }
            _ => None,
        }
    }

    /// A yes-or-no column named on its own means yes: "returned orders".
    pub(super) fn flag_filter(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let (count, field, truth) = match nodes {
            [Key(By | Each | Per | Average | Sum | Total), Column(_), ..] => {
                return Some(Step::Keep(2));
            }
            [Column(field), Key(Equal), Key(word @ (Yes | No)), ..] => (3, field, *word == Yes),
            [Column(_), Bound(..), ..] => return None,
            [Key(Not), Column(field), ..] => (2, field, false),
            [Column(field), ..] => (1, field, true),
            _ => return None,
        };
        let value = field.flag_value(truth).filter(|_| field.role == Role::Flag)?;
        reduce(count, Node::filter(Condition::OneOf(field.at.clone(), vec![value])))
    }

    pub(super) fn negation(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        match nodes {
            // It is unclear how far "not" reaches in "not Astana and Tea".
            [Key(Not | Except), Filter(_), Key(And | Or), Filter(next), ..]
                if matches!(next.condition, Condition::OneOf(..)) =>
            {
                self.fail(Problem::Unclear)
            }
            [Key(word @ (Not | Except)), Filter(filter), ..] => {
                let condition = filter.condition.clone().negated();
                reduce(2, Filter(node::Filter { condition, apart: None, denied: *word == Not }))
            }
            [Key(Not), Column(field), after @ ..]
                if !field.role.is_measure() && !matches!(after.first(), Some(Bound(..))) =>
            {
                let condition = Condition::Blank(field.at.clone());
                reduce(2, Filter(node::Filter { condition, apart: None, denied: true }))
            }
            // "with no discount": whichever of a blank and a zero the column has.
            [Key(Not), Column(field), after @ ..] if !matches!(after.first(), Some(Bound(..))) => {
                let zero = intent::Bound::Number(intent::Comparator::Equal, 0.0);
                let zero = Condition::Compare(intent::Quantity::Column(field.at.clone()), zero);
                let blank = Condition::Blank(field.at.clone());
                let condition = match field.range() {
                    _ if field.column.stats.blanks == 0 => zero,
                    Some((lowest, _)) if lowest > 0.0 => blank,
                    _ => Condition::Any(vec![zero, blank]),
                };
                reduce(2, Filter(node::Filter { condition, apart: None, denied: true }))
            }
            [Key(Not), Table(other), ..] if other.name != self.scope.table.name => {
                let links = self.scope.schema.catalog.links.iter();
                let links =
                    links.filter(|it| it.from.table == other.name && self.scope.owns(&it.to));
                // Between a link table and the subject, it is the subject that lacks something.
                let is_between =
                    self.first_table().is_some_and(|it| it.name != self.scope.table.name)
                        && self.scope.key_of(other).is_some();
                let link = self.forks.pick(links.filter(|_| !is_between))?;
                reduce(2, Node::filter(Condition::Unlinked(link.clone())))
            }
            _ => None,
        }
    }

    pub(super) fn alternative(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let condition = |node: &Node| match node {
            Filter(filter) if !filter.denied => Some(filter.condition.clone()),
            Comparison(figure, bound) => Some(Condition::Compare(
                figure.bare()?.quantity.clone(),
                intent::Bound::clone(bound),
            )),
            _ => None,
        };
        let is_condition = |node: &Node| matches!(node, Filter(_) | Comparison(..));
        match nodes {
            // "A and B or C" has two meanings.
            [first, Key(And), second, Key(Or), ..] | [_, Key(Or), first, Key(And), second, ..]
                if is_condition(first) && is_condition(second) =>
            {
                self.fail(Problem::Unclear)
            }
            [first, Key(Or), second, ..] => {
                reduce(3, Node::filter(Condition::Any(vec![condition(first)?, condition(second)?])))
            }
            _ => None,
        }
    }

    /// Moves filters and verbs out from between a word and its object: "average Astana revenue".
    pub(super) fn hoist(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        match nodes {
            // "how many kettles did customers buy" counts no customers.
            [Key(Count), Filter(filter), noun, ..]
                if self.is_person(noun)
                    && self.is_about_goods(&filter.condition)
                    && self.sells() =>
            {
                Some(Step::Replace(3, vec![Key(Count), nodes[1].clone()]))
            }
            _ => {
                let governs = |it: &Node| {
                    matches!(
                        it,
                        Key(Count | Distinct | Average | Median | Sum | Total) | Extreme(_)
                    )
                };
                let mut end = governs(&nodes[0]).then_some(1)?;
                while matches!(&nodes[end..], [Key(And | Comma), next, ..] if governs(next)) {
                    end += 2;
                }
                let [aside @ (Filter(_) | Hint(_)), object, ..] = &nodes[end..] else {
                    return None;
                };
                let moved = [std::slice::from_ref(aside), &nodes[..end]].concat();
                (!matches!(object, Key(And | Comma))).then_some(Step::Replace(end + 1, moved))
            }
        }
    }
}
