//! Nouns, and the phrases that make them breakdowns or sort keys.

use super::Node::{self, *};
use super::{Parser, Problem, Step, penalty, reduce};
use crate::intent::{Dimension, Grain};
use crate::lexicon::Keyword::*;
use crate::schema::Role;

impl<'a> Parser<'a> {
    /// Joins words that name one thing: "store name", "customer's city", "month of Ship Date".
    pub(super) fn noun_phrase(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        match nodes {
            [Key(Label), Column(field), ..] | [Column(field), Key(Label), ..]
                if field.role == Role::Label =>
            {
                reduce(2, Column(field))
            }
            // "each type of pet".
            [Key(Kind), Table(table), ..] | [Table(table), Key(Kind), ..] => {
                let mut kinds = self
                    .scope
                    .fields
                    .iter()
                    .filter(|it| it.at.table == table.name && it.name.head() == Some("type"));
                reduce(2, Column(kinds.next().filter(|_| kinds.next().is_none())?))
            }
            [Key(Label), Table(table), ..] | [Table(table), Key(Label), ..] => {
                reduce(2, Column(self.scope.schema.label_of(table)?))
            }
            // "the name and theme of each concert".
            [Key(Label), Key(And | Comma), ..]
            | [Key(Label)]
            | [Key(Label), Key(Each | All | Highest | Lowest | Most | Fewest | Sort), ..] => {
                let table_of =
                    |node: &Node<'a>| if let Table(table) = node { Some(*table) } else { None };
                let catalog = self.scope.schema.catalog;
                let column_of = |node: &Node<'a>| {
                    let Column(field) = node else { return None };
                    let link = catalog
                        .links
                        .iter()
                        .find(|link| link.from == field.at && !field.column.stats.unique);
                    link.map_or(Some(field.table), |link| catalog.table(&link.to.table))
                };
                let counts = nodes
                    .iter()
                    .position(|it| matches!(it, Key(Count | Most | Fewest) | Bound(..)))
                    .unwrap_or(nodes.len());
                let earlier = || {
                    self.source
                        .iter()
                        .find_map(|it| table_of(it).or(column_of(it)))
                        .filter(|_| self.source.first() != Some(&Key(Count)))
                };
                let owner = nodes[..counts].iter().find_map(table_of).or_else(earlier)?;
                reduce(
                    1,
                    Column(
                        self.scope.schema.label_of(owner).filter(|it| it.name.mentions("name"))?,
                    ),
                )
            }
            [Key(Count | Which | Most | Fewest) | Number(_), Table(_), ..] => Some(Step::Keep(2)),
            [Table(table), Column(field), ..] | [Column(field), Table(table), ..]
                if field.at.table == table.name && !self.scope.owns(&field.at) =>
            {
                self.penalty += penalty::NAMED_WITH_OWNER;
                reduce(2, Column(field))
            }
            [Unit(grain), Column(field), ..] | [Column(field), Unit(grain), ..]
                if field.role == Role::Moment =>
            {
                reduce(2, Unit(*grain))
            }
            _ => None,
        }
    }

    /// Marks what is sorted by: "sort stores by revenue", «по убыванию выручки».
    pub(super) fn sort_key(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        match nodes {
            [Key(Sort), Key(By), word @ Key(Ascending | Descending), ..] => {
                Some(Step::Replace(3, vec![word.clone(), SortKey]))
            }
            [Key(Sort), rest @ ..] => {
                let by = rest.iter().position(|node| *node == Key(By))?;
                let marked = [&rest[..by], &[SortKey]].concat();
                Some(Step::Replace(by + 2, marked))
            }
            [word @ Key(Ascending | Descending), key, ..]
                if key.figure().is_some() || key.is_noun() =>
            {
                Some(Step::Replace(2, vec![word.clone(), SortKey, key.clone()]))
            }
            _ => None,
        }
    }

    pub(super) fn group(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        match nodes {
            [Key(By), Key(word @ (By | Each | Per)), ..] => reduce(2, Key(*word)),
            [Key(By), Key(All), ..] => reduce(2, Key(By)),
            // "owned by the student whose name is Smith".
            [Key(By), Table(other), Filter(filter), ..]
                if filter.apart.is_none()
                    && filter.condition.columns()[0].table == other.name
                    && !self.source.iter().any(|it| it.figure().is_some() || *it == Key(Count)) =>
            {
                reduce(3, nodes[2].clone())
            }
            [Key(By), Filter(filter), ..] if filter.condition.periods().is_empty() => {
                reduce(2, nodes[1].clone())
            }
            // "books by authors from Peru" may only say whose books.
            [Key(By), Table(other), Filter(filter), ..]
                if filter.condition.columns()[0].table == other.name
                    && self
                        .source
                        .windows(2)
                        .any(|it| it == [Table(self.scope.table), Key(By)])
                    && self.forks.either() =>
            {
                reduce(3, nodes[2].clone())
            }
            [Key(Per), Column(field), ..] if field.role.is_measure() && !field.is_discrete() => {
                None
            }
            // "for each movie" only says that rows are listed.
            [Key(Each | Per), Table(table), ..] if table.name == self.scope.table.name => {
                let key = self.own_key(table).filter(|it| !it.column.stats.unique)?;
                reduce(2, Group(Dimension::plain(&key.at), Per))
            }
            // An average "for each receipt" is one figure.
            [Key(Each), Column(field), ..]
                if (field.name.is("receipt")
                    || field.role == Role::Identifier
                        && field.column.stats.unique
                        && self.scope.owns(&field.at))
                    && self.source.contains(&Key(Average)) =>
            {
                reduce(2, Group(Dimension::plain(&field.at), Per))
            }
            [Key(word @ (By | Each | Per)), noun, after @ ..]
                if self.is_grouping(noun, *word == By) =>
            {
                let mut groups: Vec<_> =
                    self.dimensions(noun)?.into_iter().map(|it| Group(it, *word)).collect();
                // "by city and month".
                if let [Key(And | Comma), next, ..] = after
                    && next.is_noun()
                {
                    groups.push(Key(*word));
                    return Some(Step::Replace(3, groups));
                }
                Some(Step::Replace(2, groups))
            }
            _ => None,
        }
    }

    /// A column of numbers after "by" is a measure, as in "top stores by revenue", unless it has
    /// few values and something else is measured.
    fn is_grouping(&self, noun: &Node<'a>, may_be_measure: bool) -> bool {
        let Column(field) = noun else { return noun.is_noun() };
        let ranks =
            |node: &Node| matches!(node, Key(word) if super::figures::direction(*word).is_some());
        let measures =
            |node: &Node| node != noun && (node.figure().is_some() || *node == Key(Count));
        let has_other_measure = self.source.iter().any(measures);
        !field.role.is_measure()
            || !may_be_measure
            || (field.is_discrete() && has_other_measure && !self.source.iter().any(ranks))
    }

    /// What to group by for a noun. Namesakes in another table are kept apart by their key.
    pub(super) fn dimensions(&mut self, noun: &Node<'a>) -> Option<Vec<Dimension>> {
        let Table(table) = noun else {
            if matches!(noun, Column(field) if field.name.head() == Some("id")) {
                self.penalty += penalty::LESSER_COLUMN;
            }
            return Some(vec![self.dimension(noun)?]);
        };
        if table.name == self.scope.table.name {
            return None;
        }
        let key = self.scope.key_of(table).or_else(|| self.fail(Problem::NoJoin))?;
        let columns = match self.scope.schema.label_of(table) {
            Some(label) if label.column.stats.unique => vec![&label.at],
            Some(label) => vec![key, &label.at],
            None => vec![key],
        };
        Some(columns.into_iter().map(Dimension::plain).collect())
    }

    pub(super) fn dimension(&mut self, noun: &Node<'a>) -> Option<Dimension> {
        match noun {
            Column(field) if field.role == Role::Moment => self.bucket(field, Grain::Day),
            Column(field) => Some(Dimension::plain(&field.at)),
            Unit(grain) => {
                let clock = self.clock()?;
                self.bucket(clock, *grain)
            }
            _ => None,
        }
    }
}
