//! "How many": rows, different values, or units.

use super::Node::{self, *};
use super::{Parser, Problem, Step, node, penalty, reduce};
use crate::intent::{Dimension, Measure};
use crate::lexicon::Keyword::*;
use crate::lexicon::{CONCEPTS, Concept, ConceptRole};
use crate::schema::Figure::{Bare, Settled};
use crate::schema::{Field, Name, Operand, Role};

impl<'a> Parser<'a> {
    pub(super) fn count(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let sells = self.sells();
        let (count, measure) = match nodes {
            [Key(Sum | Total), Key(Count), ..]
            | [Key(Count), Key(Sum | Total | All | Count), ..] => {
                return reduce(2, Key(Count));
            }
            [Key(Total), noun @ (Column(_) | Table(_) | Key(Rows)), ..]
                if noun.is_noun() && noun.operand().is_none() =>
            {
                // "total sales" is their revenue before it is their number.
                self.penalty += if matches!(noun, Table(_)) { penalty::NO_MEASURE } else { 0 };
                let is_own = *noun == Table(self.scope.table);
                (2, if is_own { self.rows_or_amount()? } else { self.count_of(noun)? })
            }
            [Key(Total), ..] => return reduce(1, Key(Sum)),
            // "how many were hired in 2024" names the date that is meant.
            [Key(Count), Column(field), ..]
                if field.role == Role::Moment
                    && (self.clock == Some(field)
                        || self.source.iter().any(|it| matches!(it, Unit(_))))
                    && field.name.words.len() > 1 =>
            {
                return reduce(2, Key(Count));
            }
            // "how many prices are over 100" counts rows.
            [Key(Count), tested, Bound(..), ..]
                if tested.operand().is_some_and(|it| it.role != Role::Identifier) =>
            {
                return None;
            }
            // "by number of cylinders" and "average number of rooms" only name the column.
            [
                word @ Key(By | Each | Per | Average | Median | Distinct),
                Key(Count),
                Column(field),
                ..,
            ] if field.role == Role::Number && (field.is_discrete() || *word == Key(By)) => {
                return Some(Step::Replace(2, vec![word.clone()]));
            }
            [word, Key(Count), Column(field), ..]
                if matches!(
                    word,
                    Key(Average | Median) | Extreme(node::Extreme { word: Maximum | Minimum, .. })
                ) && matches!(field.role, Role::Number | Role::Count)
                    && !self.source.iter().any(|it| matches!(it, Key(Per | Which) | Unit(_))) =>
            {
                return Some(Step::Replace(2, vec![word.clone()]));
            }
            // "how many stores and cities" counts both.
            [Key(Count), rest @ ..] if let Some(spread) = self.count_each(rest) => {
                return Some(spread);
            }
            [Key(Count), Key(Distinct), Table(_), ..] => (3, self.count_of(&nodes[2])?),
            [Key(Count), Key(Distinct), noun, ..] | [Key(Distinct), Key(Count), noun, ..] => {
                (3, Measure::Distinct(self.dimension(noun)?))
            }
            // "how many products were sold" is left to the verb.
            [Key(Count), Column(field), ..]
                if sells && field.has_concept_role(ConceptRole::Goods) =>
            {
                return reduce(2, Key(Count));
            }
            [Key(Count), Column(field), ..]
                if field.role == Role::Count
                    || field.is_tally()
                    || (field.role == Role::Number && !field.is_discrete()) =>
            {
                (2, Operand::of(field).sum())
            }
            [Key(Count), noun, ..] => (2, self.count_of(noun)?),
            _ => return None,
        };
        reduce(count, Figure(Settled(measure)))
    }

    /// Counts the first of two listed nouns, and repeats the counting words before the second.
    fn count_each(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let distinct = usize::from(nodes.first() == Some(&Key(Distinct)));
        let [first, link @ Key(And | Comma), second, after @ ..] = &nodes[distinct..] else {
            return None;
        };
        let is_listed = first.is_noun()
            && second.is_noun()
            && !after.first().is_some_and(|it| it.figure().is_some() || *it == Key(Count));
        if !is_listed {
            return None;
        }
        if distinct == 0 && !self.setting.plurals.contains(second) {
            // The second may be a breakdown, but only another word can say so.
            let breaks_down = self.source.iter().any(|it| matches!(it, Key(By | Each | Per)));
            return if breaks_down { None } else { self.fail(Problem::Unclear) };
        }
        // Counted among the orders, customers would be only those who have ordered.
        if [first, second]
            .iter()
            .any(|it| matches!(it, Table(it) if it.name != self.scope.table.name))
        {
            return self.fail(Problem::NoJoin);
        }
        let mut spread = vec![Figure(Settled(self.count_of(first)?)), link.clone(), Key(Count)];
        spread.extend_from_slice(&nodes[..distinct]);
        Some(Step::Replace(distinct + 3, spread))
    }

    /// "Total donations" may be their number or their sum; "total orders" is their number.
    pub(super) fn rows_or_amount(&mut self) -> Option<Measure> {
        let name = Name::new(&self.scope.table.name);
        let may_be_money = ((name.mentions.is_empty() || name.mentions("request"))
            && self.source.contains(&Key(Total)))
            || name.mentions("payment");
        let rows = Table(self.scope.table);
        match self.scope.figure("amount") {
            Some(Bare(amount))
                if may_be_money
                    && self.source.contains(&rows)
                    && self.scope.has("amount")
                    && self.forks.either() =>
            {
                Some(amount.sum())
            }
            _ => self.count_of(&rows),
        }
    }

    /// Whether the table's own name, such as "sales", is also a word for its money.
    pub(super) fn is_sum_of_money(&self) -> bool {
        let name = self.scope.schema.name_of(self.scope.table);
        let is_money = |it: &(Concept, _)| CONCEPTS.role(it.0) == Some(ConceptRole::Money);
        name.mentions.iter().any(is_money)
            || (name.mentions.is_empty() && self.scope.has("expense"))
    }

    /// "receipt count".
    pub(super) fn trailing_count(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        match nodes {
            // "按门店和类型统计单数" counts rows for each pair.
            [Key(By | Each), first, Key(And | Comma), second, Key(Count), ..]
                if first.is_noun()
                    && matches!(second, Column(it) if it.role == Role::Label)
                    && self.setting.pack.noun_last =>
            {
                Some(Step::Keep(4))
            }
            [Key(By | Each | Per | Which), _, ..] => Some(Step::Keep(2)),
            [Key(Distinct), noun, Key(Count), ..] => {
                reduce(3, Figure(Settled(Measure::Distinct(self.dimension(noun)?))))
            }
            [noun @ (Column(_) | Table(_) | Key(Rows)), Key(Count), ..] => {
                reduce(2, Figure(Settled(self.count_of(noun)?)))
            }
            _ => None,
        }
    }

    /// Whether one of the table's things is one row of the table that is asked about.
    pub(super) fn is_one_row(&self, table: &asktab_protocol::Table) -> bool {
        table.name == self.scope.table.name
            && self.own_key(table).is_none_or(|it| it.column.stats.unique)
    }

    /// The column that numbers the table's things: `order_id` of `orders`.
    pub(super) fn own_key(&self, table: &asktab_protocol::Table) -> Option<&'a Field<'a>> {
        let name = Name::new(&table.name);
        let is_only_key = |it: &&Field| {
            it.role == Role::Identifier && it.at.table == table.name && it.column.stats.unique
        };
        let fields = || self.scope.fields.iter().copied();
        let named = fields().find(|field| {
            let core = field.name.words[field.name.core.clone()].iter().map(|it| &it.stem);
            field.role == Role::Identifier
                && field.at.table == table.name
                && (core.eq(name.words.iter().map(|it| &it.stem))
                    || field.name.concepts.iter().any(|it| name.is(it)))
        });
        named.or_else(|| fields().find(is_only_key))
    }

    pub(super) fn count_of(&mut self, noun: &Node<'a>) -> Option<Measure> {
        let distinct = |at| Measure::Distinct(Dimension::plain(at));
        match noun {
            Key(Rows) => Some(Measure::Rows),
            Table(table) if self.scope.table.name == table.name => {
                // A table of orders may have a row for each line of an order.
                let key = self.own_key(table).filter(|it| !it.column.stats.unique);
                Some(key.map_or(Measure::Rows, |key| distinct(&key.at)))
            }
            Table(table) => {
                self.scope.key_of(table).map(distinct).or_else(|| self.fail(Problem::NoJoin))
            }
            Column(field)
                if field.has_concept_role(ConceptRole::Event)
                    && field.role == Role::Label
                    && self.forks.either() =>
            {
                Some(Measure::Rows)
            }
            Column(field) if field.role == Role::Identifier => {
                let stats = &field.column.stats;
                let is_row = stats.unique && stats.blanks == 0 && self.scope.owns(&field.at);
                Some(if is_row { Measure::Rows } else { distinct(&field.at) })
            }
            // "orders" can name "Order Date", whose days are not what is to be counted.
            Column(field) if field.role == Role::Moment => None,
            Column(field) if !field.role.is_measure() => {
                self.penalty += penalty::LESSER_COLUMN;
                Some(Measure::Distinct(self.dimension(noun)?))
            }
            Unit(_) => Some(Measure::Distinct(self.dimension(noun)?)),
            _ => None,
        }
    }
}
