//! What is measured: aggregates, ratios, and the words that ask for an extreme.

use super::Node::{self, *};
use super::{Parser, Problem, Step, node, reduce};
use crate::intent::{self, Measure, Operator, Quantity};
use crate::lexicon::Keyword::{self, *};
use crate::schema::Figure::{Bare, Settled};
use crate::schema::{Operand, Role};
use crate::wording::quantity_name;

/// Whether the word asks for the greatest, if it asks for an extreme at all.
pub(super) fn direction(word: Keyword) -> Option<bool> {
    match word {
        Maximum | Highest | Most | Top | Best | Commonest | Latest => Some(true),
        Minimum | Lowest | Fewest | Bottom | Worst | Rarest | Earliest => Some(false),
        _ => None,
    }
}

pub(super) fn aggregate_of(node: &Node) -> Option<intent::Aggregate> {
    Some(match node {
        Key(Sum) => intent::Aggregate::Sum,
        Key(Average) => intent::Aggregate::Average,
        Key(Median) => intent::Aggregate::Median,
        Key(Deviation) => intent::Aggregate::Deviation,
        Aggregate(aggregate) => *aggregate,
        Extreme(
            it @ node::Extreme {
                word: Maximum | Minimum | Highest | Lowest,
                limit: None,
                by: None,
                ..
            },
        ) => it.aggregate(),
        _ => return None,
    })
}

impl node::Extreme {
    pub(super) fn aggregate(&self) -> intent::Aggregate {
        if self.descending { intent::Aggregate::Maximum } else { intent::Aggregate::Minimum }
    }
}

fn limit(number: f64) -> Option<u32> {
    (number.fract() == 0.0 && (1.0..=1e6).contains(&number) && !(1900.0..2100.0).contains(&number))
        .then_some(number as u32)
}

impl<'a> Parser<'a> {
    pub(super) fn extreme(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let word_of = |node: &Node| match *node {
            Key(Last) if self.setting.pack.noun_last => None,
            Key(Last | Past) => Some(Latest),
            Ordinal(1) if !self.setting.pack.numbered_months => Some(Earliest),
            Key(word) => direction(word).map(|_| word),
            _ => None,
        };
        let (mut count, word, limit) = match nodes {
            [Ordinal(rank @ 1..=99), Key(Percentile), ..] => {
                return reduce(2, Aggregate(intent::Aggregate::Percentile(*rank as u8)));
            }
            [Number(number), word, ..] if let Some(word) = word_of(word) => {
                (2, word, Some(limit(*number)?))
            }
            [Number(number), noun, ..] if noun.is_noun() => {
                return reduce(1, Limit(limit(*number)?));
            }
            // «самые дорогие 5».
            [word, hint @ Hint(_), Number(number), after @ ..] if word_of(word).is_some() => {
                let Step::Replace(_, made) =
                    self.extreme(&[word.clone(), Number(*number), hint.clone()])?
                else {
                    return None;
                };
                return Some(Step::Replace(nodes.len() - after.len(), made))
                    .filter(|_| !matches!(word, Key(Most | Fewest)));
            }
            [word, Key(Dash), Number(number), ..] => (3, word_of(word)?, Some(limit(*number)?)),
            // «топ -5» is «топ-5».
            [word, Number(number), ..] => (2, word_of(word)?, Some(limit(number.abs())?)),
            [word, ..] => (1, word_of(word)?, None),
            [] => return None,
        };
        let by = match (word, nodes.get(count)) {
            (Commonest | Rarest, _) => Some(Settled(Measure::Rows)),
            (Latest | Earliest, next) => {
                let named = next
                    .and_then(Node::operand)
                    .filter(|it| matches!(it.role, Role::Moment | Role::Year));
                count += usize::from(named.is_some());
                Some(Bare(named.or_else(|| self.clock().map(Operand::of))?))
            }
            // "the cheapest nightly rate" names its own figure.
            (Highest | Lowest, Some(Hint(_))) if self.names_figure_beside(word) => {
                count += 1;
                None
            }
            (_, Some(Hint(operand))) if !matches!(word, Most | Fewest) => {
                count += 1;
                Some(Bare(operand.clone()))
            }
            _ => None,
        };
        reduce(count, Extreme(node::Extreme { word, descending: direction(word)?, limit, by }))
    }

    fn names_figure_beside(&self, word: Keyword) -> bool {
        let is_price = |node: &Node| {
            node.operand().is_some_and(|it| matches!(it.role, Role::Rate | Role::Level))
        };
        self.source.windows(3).any(|it| match it {
            [Key(own), Hint(_), figure] => {
                *own == word
                    && !self.setting.pack.mass_nouns
                    && is_price(figure)
                    && !self.source.iter().any(Node::is_noun)
            }
            [figure, Key(own), Hint(_)] => {
                *own == word && self.setting.pack.mass_nouns && is_price(figure)
            }
            _ => false,
        })
    }

    pub(super) fn arithmetic(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let measure = |node: &Node| node.operand().filter(|it| it.role.is_measure());
        match nodes {
            [left, Key(Minus), right, ..]
            | [Key(Difference), left, Key(And | Versus), right, ..] => {
                let count = if nodes[0] == Key(Difference) { 4 } else { 3 };
                if let [Figure(Settled(left)), Figure(Settled(right))] = [left, right] {
                    let parts = Box::new([left.clone(), right.clone()]);
                    return reduce(
                        count,
                        Figure(Settled(Measure::Combined {
                            name: None,
                            operator: Operator::Minus,
                            parts,
                        })),
                    );
                }
                let (left, right) = (measure(left)?, measure(right)?);
                let role = (left.role == right.role).then_some(left.role)?;
                let parts = Box::new([left.quantity, right.quantity]);
                let quantity =
                    Quantity::Derived { concept: None, operator: Operator::Minus, parts };
                reduce(count, Figure(Bare(Operand { quantity, role })))
            }
            [left, Key(Plus), right, ..] => {
                let (left, right) = (measure(left)?, measure(right)?);
                let role = if right.role.is_amount() && left.role != Role::Rate {
                    right.role
                } else {
                    (left.role == right.role).then_some(left.role)?
                };
                let parts = Box::new([left.quantity, right.quantity]);
                reduce(
                    3,
                    Figure(Bare(Operand {
                        quantity: Quantity::Derived {
                            concept: None,
                            operator: Operator::Plus,
                            parts,
                        },
                        role,
                    })),
                )
            }
            [left, Key(Times), right, ..] => {
                let parts = Box::new([measure(left)?.quantity, measure(right)?.quantity]);
                let quantity =
                    Quantity::Derived { concept: None, operator: Operator::Times, parts };
                reduce(3, Figure(Bare(Operand { quantity, role: Role::Money })))
            }
            [Key(Correlation), left, Key(And | Versus), right, ..]
            | [left, Key(And), right, Key(Correlation), ..] => reduce(
                4,
                Figure(Settled(Measure::Correlation(
                    measure(left)?.quantity,
                    measure(right)?.quantity,
                ))),
            ),
            [Key(Correlation), left, right, ..] | [left, Key(Correlation), right, ..] => reduce(
                3,
                Figure(Settled(Measure::Correlation(
                    measure(left)?.quantity,
                    measure(right)?.quantity,
                ))),
            ),
            _ => None,
        }
    }

    /// "average price", "min, max and average price", "total revenue and cost".
    pub(super) fn aggregate(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let (mut aggregates, mut count) = (vec![aggregate_of(&nodes[0])?], 1);
        while let [Key(And | Comma), next, ..] = &nodes[count..]
            && let Some(aggregate) = aggregate_of(next)
        {
            aggregates.push(aggregate);
            count += 2;
        }
        let first = match (&nodes[0], nodes.get(count)) {
            // Alone, "highest" may ask for a ranking; the outline decides.
            (Extreme(it), next) if count == 1 => {
                let is_time = |operand: &Operand| matches!(operand.role, Role::Moment | Role::Year);
                let operand = next?
                    .operand()
                    .filter(|operand| is_time(operand) && matches!(it.word, Maximum | Minimum))?;
                return reduce(2, Extreme(node::Extreme { by: Some(Bare(operand)), ..it.clone() }));
            }
            // «средняя сумма продаж».
            (Key(Average | Median), Some(Key(Sum)))
                if nodes
                    .get(2)
                    .and_then(Node::operand)
                    .is_some_and(|it| it.role == Role::Money) =>
            {
                return reduce(2, nodes[0].clone());
            }
            // "overall average", «общая сумма».
            (Key(Sum), Some(next @ Key(Sum | Average | Median))) if count == 1 => {
                return reduce(2, next.clone());
            }
            (Key(Sum | Average), Some(ratio @ Figure(Settled(Measure::Ratio { .. }))))
                if count == 1 =>
            {
                return reduce(2, ratio.clone());
            }
            (_, Some(next)) if let Some(operand) = next.operand() => operand,
            _ => {
                let each = aggregates.into_iter().flat_map(|it| [Key(And), Aggregate(it)]);
                return Some(Step::Replace(count, each.skip(1).collect()));
            }
        };
        let mut operands = vec![first];
        count += 1;
        while let [Key(And | Comma | Versus), next, after @ ..] = &nodes[count..]
            && let Some(Bare(operand)) = next.figure()
            && !matches!(after.first(), Some(Bound(..)))
        {
            operands.push(operand);
            count += 2;
        }
        let mut figures = Vec::new();
        for operand in &operands {
            for &aggregate in &aggregates {
                let measure =
                    self.aggregated(aggregate, operand).map_or_else(|it| self.fail(it), Some)?;
                figures.extend([Key(And), Figure(Settled(measure))]);
            }
        }
        Some(Step::Replace(count, figures.split_off(1)))
    }

    pub(super) fn aggregated(
        &self,
        aggregate: intent::Aggregate,
        operand: &Operand,
    ) -> Result<Measure, Problem> {
        use intent::Aggregate::{Maximum, Minimum, Sum};
        // "The total price" may be a loose way to say something else, and "the sum of" is not.
        let is_named =
            self.source.iter().any(|it| matches!(it, Key(Keyword::Sum) | Behind(Keyword::Sum)));
        match (aggregate, operand.role) {
            (Sum, Role::Rate | Role::Year) if is_named => Ok(operand.sum()),
            (Sum, Role::Rate | Role::Identifier | Role::Year | Role::Moment) => {
                Err(Problem::NotSummable(quantity_name(&operand.quantity, self.setting.pack)))
            }
            (Minimum | Maximum, _) => Ok(Measure::Of(aggregate, operand.quantity.clone())),
            (_, Role::Identifier | Role::Moment) => Err(Problem::Unclear),
            _ => Ok(Measure::Of(aggregate, operand.quantity.clone())),
        }
    }

    /// "revenue per unit", "ratio of cost to revenue": one total over another.
    pub(super) fn ratio(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let total = |node: &Node| match node.figure()? {
            Bare(operand) => {
                let is_tally = matches!(node, Column(it) if it.is_tally() && !it.is_discrete());
                (operand.role.is_amount() || is_tally).then(|| operand.sum())
            }
            Settled(measure) => measure.is_total().then_some(measure),
        };
        let (count, top, bottom) = match nodes {
            [Key(Ratio), top, Key(To | And | Divided), bottom, ..]
            | [top, Key(To), bottom, Key(Ratio), ..] => (4, top, bottom),
            // "cost as a percentage of revenue", «доля себестоимости в выручке».
            [top, Key(Share), bottom, after @ ..] | [Key(Share), top, bottom, after @ ..]
                if total(top).is_some() && total(bottom).is_some() =>
            {
                // "Online orders as a share of all orders".
                if total(top) == total(bottom) {
                    let count = 3 + usize::from(after.first() == Some(&Key(Share)));
                    return Some(Step::Replace(count, vec![Key(Share), top.clone()]));
                }
                let is_whole = |node: &Node| {
                    total(node) == self.scope.figure("amount").and_then(|it| total(&Figure(it)))
                };
                let (top, bottom) = if is_whole(top) { (bottom, top) } else { (top, bottom) };
                let parts = Box::new([total(top)?, total(bottom)?]);
                let count = 3 + usize::from(after.first() == Some(&Key(Share)));
                return reduce(
                    count,
                    Figure(Settled(Measure::Ratio { concept: None, parts, percent: true })),
                );
            }
            // "average revenue per unit" is the same ratio.
            [
                Figure(Settled(Measure::Of(intent::Aggregate::Average, Quantity::Column(at)))),
                Key(Per),
                unit,
                ..,
            ] => {
                return self.ratio(&[Column(self.scope.field(at)?), Key(Per), unit.clone()]);
            }
            [top, Key(Per | Divided), bottom, ..] => (3, top, bottom),
            _ => return None,
        };
        let parts = Box::new([total(top)?, total(bottom)?]);
        reduce(count, Figure(Settled(Measure::Ratio { concept: None, parts, percent: false })))
    }
}
