//! Tests of a figure against a number, a range, an average or another figure.

use super::Node::{self, *};
use super::figures::direction;
use super::{Parser, Problem, Step, reduce};
use crate::intent::{self, Comparator, Grain, Measure, Quantity};
use crate::lexicon::Keyword::{self, *};
use crate::schema::{self, Role};

fn comparator(word: Keyword) -> Option<Comparator> {
    Some(match word {
        Equal => Comparator::Equal,
        Greater => Comparator::Greater,
        Less => Comparator::Less,
        AtLeast | OrMore => Comparator::AtLeast,
        AtMost | OrLess => Comparator::AtMost,
        _ => return None,
    })
}

/// Whether the node names the column that is aggregated, as its unit does in "over 30 kg".
fn is_part_of(figure: &schema::Figure, node: &Node) -> bool {
    matches!((figure, node), (schema::Figure::Settled(measure), Column(field)) if measure.columns() == [&field.at])
}

impl<'a> Parser<'a> {
    pub(super) fn bound(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let bound = |count: usize, bound| {
            let is_percent = nodes[..count].iter().any(|node| matches!(node, Percent(_)));
            reduce(count, Bound(bound, is_percent))
        };
        let between = |count, low: &Node, high: &Node| {
            let (low, high) = (low.number()?, high.number()?);
            // In "from 1 to 2 million" the scale may be meant for both.
            let is_clear = low <= high && (low <= 0.0 || high < 1000.0 * low);
            bound(count, is_clear.then_some(intent::Bound::Between(low, high))?)
        };
        match nodes {
            [Key(Between | From | Since), low, Key(And | To | Dash), high, ..]
            | [Key(AtLeast), low, Key(AtMost), high, ..] => between(4, low, high),
            [low @ Number(_), Key(To | Dash), high, ..] => between(3, low, high),
            [number, Key(word @ (OrMore | OrLess)), ..] => {
                bound(2, intent::Bound::Number(comparator(*word)?, number.number()?))
            }
            [Key(Equal), Number(_), Key(OrMore | OrLess), ..] => Some(Step::Replace(1, Vec::new())),
            [Key(word), Key(Average), ..] if *word != Equal => {
                bound(2, intent::Bound::Average(comparator(*word)?))
            }
            [Key(word), number, ..] if let Some(number) = number.number() => {
                bound(2, intent::Bound::Number(comparator(*word)?, number))
            }
            // "20岁以上".
            [Number(number), Column(field), Key(word @ (OrMore | OrLess)), ..]
                if field.role.is_measure() =>
            {
                let bound = intent::Bound::Number(comparator(*word)?, *number);
                Some(Step::Replace(3, vec![Column(field), Bound(bound, false)]))
            }
            [Number(number), noun, Key(word @ (OrMore | OrLess)), ..] if noun.is_noun() => {
                let bound = intent::Bound::Number(comparator(*word)?, *number);
                Some(Step::Replace(3, vec![Bound(bound, false), noun.clone()]))
            }
            // "above age 30", "a greater weight than 10".
            [Key(word @ (Greater | Less)), Column(field), Number(number), after @ ..]
                if field.role.is_measure()
                    && !matches!(after.first(), Some(Key(To | Dash | OrMore | OrLess))) =>
            {
                let bound = intent::Bound::Number(comparator(*word)?, *number);
                Some(Step::Replace(3, vec![Column(field), Bound(bound, false)]))
            }
            // "more leads than average".
            [Key(word @ (Greater | Less)), figure, Key(Average), after @ ..]
                if figure.figure().is_some()
                    && after.first().is_none_or(|it| it.figure().is_none()) =>
            {
                Some(Step::Replace(
                    3,
                    vec![figure.clone(), Bound(intent::Bound::Average(comparator(*word)?), false)],
                ))
            }
            [Key(word @ (Greater | Less | AtLeast | AtMost)), other, ..] => {
                let other = other.operand().filter(|it| it.role.is_measure())?;
                bound(2, intent::Bound::Quantity(comparator(*word)?, other.quantity))
            }
            // A number alone tests only a label or a column of few values: "4 cylinders".
            [
                Key(Top | Bottom | Best | Worst | Which | Last | Past) | Ordinal(1),
                Number(_),
                ..,
            ] => Some(Step::Keep(2)),
            [Column(field), Number(number), after @ ..]
            | [Number(number), Column(field), after @ ..] => {
                let is_label = matches!(field.role, Role::Identifier | Role::Year)
                    && nodes[0] == Column(field);
                let is_category =
                    field.is_discrete() && !field.role.is_amount() && field.role.is_measure();
                let is_limit = after.first().is_some_and(|next| {
                    let Key(word) = next else { return false };
                    direction(*word).is_some() || matches!(word, To | Dash | OrMore | OrLess)
                });
                let equal = Bound(intent::Bound::Number(Comparator::Equal, *number), false);
                let is_foreign = (*number >= 1800.0 || is_category)
                    && field.range().is_some_and(|(low, high)| !(low..=high).contains(number));
                (field.is_number() && (is_label || is_category) && !is_limit && !is_foreign)
                    .then(|| Step::Replace(2, vec![Column(field), equal]))
            }
            _ => None,
        }
    }

    pub(super) fn comparison(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let tested = |node: &Node| {
            let operand = node.operand().filter(|it| it.role != Role::Moment);
            node.figure().or(operand.map(schema::Figure::Bare))
        };
        let counts = |node: &Node| node.operand().is_some_and(|it| it.role == Role::Count);
        let is_tally = |node: &Node| {
            matches!(node, Figure(schema::Figure::Settled(Measure::Rows | Measure::Distinct(_))))
        };
        let is_key = |node: &Node| matches!(node, Column(it) if it.role == Role::Identifier);
        let is_countable =
            |node: &Node| node.figure().is_some() || (node.is_noun() && !matches!(node, Unit(_)));
        let (count, figure, bound, is_percent) = match nodes {
            // "which grades have over 4 students".
            [Key(Which), Column(field), Bound(..), noun, ..]
                if field.is_discrete() && noun.is_noun() =>
            {
                return Some(Step::Keep(2));
            }
            // "of order 7 status" names an order, and counts nothing.
            [
                key @ Column(field),
                Bound(bound @ intent::Bound::Number(Comparator::Equal, _), false),
                ..,
            ] if is_key(key) && !self.source.contains(&Key(Equal)) => {
                (2, schema::Figure::Bare(schema::Operand::of(field)), bound.clone(), false)
            }
            [Key(By), subject, Bound(..), ..]
                if tested(subject).is_some()
                    && !self
                        .source
                        .iter()
                        .any(|it| matches!(it, Key(word) if direction(*word).is_some())) =>
            {
                return Some(Step::Replace(1, Vec::new()));
            }
            // "门店的订单超过30笔".
            [counted, Bound(bound, false), after @ ..]
                if self.setting.pack.mass_nouns
                    && (matches!(counted, Table(_)) || is_key(counted))
                    && self.source.iter().find(|it| it.is_noun()) != Some(counted)
                    && !after.first().is_some_and(is_countable) =>
            {
                (2, schema::Figure::Settled(self.count_of(counted)?), bound.clone(), false)
            }
            // "earn more than 100k".
            [Hint(operand), Bound(bound, false), after @ ..]
                if operand.role == Role::Level
                    || (operand.role == Role::Money
                        && !after.first().is_some_and(is_countable)) =>
            {
                (2, schema::Figure::Bare(operand.clone()), bound.clone(), false)
            }
            // "the receipts and totals above 500" lists the totals too.
            [
                Column(listed),
                Key(And),
                Column(field),
                Bound(bound @ intent::Bound::Number(..), false),
            ] if !listed.role.is_measure() && field.role.is_measure() => {
                let test =
                    Comparison(schema::Figure::Bare(schema::Operand::of(field)), bound.clone());
                return Some(Step::Replace(4, [&nodes[..3], &[test]].concat()));
            }
            [subject, Key(Not), Bound(intent::Bound::Number(comparator, number), percent), ..]
                if let Some(figure) = tested(subject) =>
            {
                (3, figure, intent::Bound::Number(comparator.opposite(), *number), *percent)
            }
            [Key(Not), Bound(intent::Bound::Number(comparator, number), percent), ..] => {
                return reduce(
                    2,
                    Bound(intent::Bound::Number(comparator.opposite(), *number), *percent),
                );
            }
            // "revenue where over 5 units": the number belongs to the noun after it.
            [subject, Bound(..), object, after @ ..]
                if (counts(object) && !counts(subject)
                    || (is_tally(subject) || is_key(subject)) && is_countable(object))
                    && !matches!(after.first(), Some(Bound(..))) =>
            {
                return None;
            }
            [subject, Bound(bound, percent), after @ ..] if let Some(figure) = tested(subject) => {
                let is_age = matches!(subject, Column(field) if field.name.is("age"));
                match after {
                    [Unit(Grain::Year), ..] if is_age => (3, figure, bound.clone(), *percent),
                    [unit, ..] if unit == subject || is_part_of(&figure, unit) => {
                        (3, figure, bound.clone(), *percent)
                    }
                    // "longer than 2 hours", on a column that may be in minutes.
                    [Unit(_), ..] => return self.fail(Problem::Unclear),
                    // "over 10 and under 20".
                    [Key(And), second @ Bound(..), ..] => {
                        let first = Comparison(
                            figure.clone(),
                            self.rescale(&figure, bound.clone(), *percent)?,
                        );
                        return Some(Step::Replace(
                            4,
                            vec![first, subject.clone(), second.clone()],
                        ));
                    }
                    _ => (2, figure, bound.clone(), *percent),
                }
            }
            [Bound(bound, percent), object, ..] => {
                let counted = || self.count_of(object).map(schema::Figure::Settled);
                let figure = object.figure().or_else(counted)?;
                (2, figure, bound.clone(), *percent)
            }
            _ => return None,
        };
        let bound = self.rescale(&figure, bound, is_percent)?;
        // "over 100 in total".
        if let (Some(operand), Some(Aggregate(intent::Aggregate::Sum))) =
            (figure.bare(), nodes.get(count))
        {
            return reduce(count + 1, Comparison(schema::Figure::Settled(operand.sum()), bound));
        }
        reduce(count, Comparison(figure, bound))
    }

    /// Puts a percentage on the scale of the figure, which may hold 10% as 10 or as 0.1.
    fn rescale(
        &self,
        figure: &schema::Figure,
        bound: intent::Bound,
        is_percent: bool,
    ) -> Option<intent::Bound> {
        let quantity = match figure {
            _ if !is_percent => return Some(bound),
            schema::Figure::Settled(Measure::Ratio { percent: true, .. }) => return Some(bound),
            schema::Figure::Settled(Measure::Of(_, quantity)) => quantity,
            schema::Figure::Settled(_) => return None,
            schema::Figure::Bare(operand) => &operand.quantity,
        };
        let Quantity::Column(at) = quantity else { return None };
        let field = self.scope.field(at).filter(|field| !field.role.is_amount())?;
        let divisor = match field.range()? {
            _ if field.column.unit.as_deref() == Some("%") => 1.0,
            (_, ..=1.0) => 100.0,
            (_, ..=100.0) => 1.0,
            _ => return None,
        };
        match bound {
            intent::Bound::Number(comparator, number) => {
                Some(intent::Bound::Number(comparator, number / divisor))
            }
            intent::Bound::Between(low, high) => {
                Some(intent::Bound::Between(low / divisor, high / divisor))
            }
            _ => None,
        }
    }
}
