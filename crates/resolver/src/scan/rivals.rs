//! Ranks the tables and columns that the very same words name.

use asktab_protocol::Table;

use super::{Edge, Scanner, cost};
use crate::grammar::Node;
use crate::lexicon::Keyword;
use crate::schema::{Field, Figure, Role, concepts_named};

impl<'a> Scanner<'a> {
    pub(super) fn weigh_rivals(&self, edges: &mut Vec<Edge<'a>>, keywords: &[Edge]) {
        let all = edges.clone();
        edges.retain_mut(|edge| {
            let rivals = all.iter().filter(|it| it.atoms == edge.atoms && it.nodes != edge.nodes);
            let rivals: Vec<_> = rivals.collect();
            match edge.nodes[..] {
                [Node::Table(table)] => self.weigh_table(edge, table, &rivals, keywords),
                [Node::Column(field)] => self.weigh_column(edge, field, &rivals, keywords),
                [] => !rivals.iter().any(is_whole_table),
                _ => true,
            }
        });
    }

    /// Whether the edge stays.
    fn weigh_table(
        &self,
        edge: &mut Edge,
        table: &Table,
        rivals: &[&Edge],
        keywords: &[Edge],
    ) -> bool {
        // The rows of `order_lines` are not the orders that its key numbers.
        let is_shared_key = |it: &&Edge| {
            key_of(it).is_some_and(|key| key.at.table == table.name && !key.column.stats.unique)
        };
        // «потратили» asks for what was spent, and not for the table of expenses.
        let is_spending = |it: &Edge| {
            let [Node::Hint(hint)] = &it.nodes[..] else { return false };
            it.atoms == edge.atoms
                && it.cost == cost::HINT
                && self.scope.has("expense")
                && self.scope.figure("spending").as_ref().and_then(Figure::bare) == Some(hint)
        };
        // The rows of a file called `stores` are no stores, where each "Store" has many of them.
        let groups_rows = |it: &&Edge| {
            matches!(it.nodes[..], [Node::Column(field)] if field.at.table == table.name
                && field.role == Role::Label
                && field.name.core.len() == field.name.words.len()
                && field.name.terms.len() == 1
                && field.name.shares_subject(self.scope.schema.name_of(table))
                && field.variety() < 0.5)
        };
        if rivals.iter().any(groups_rows) {
            return false;
        }
        let is_outdone = rivals.iter().any(|it| is_whole_table(it) || is_shared_key(it))
            || keywords.iter().any(is_spending);
        if edge.cost > cost::TABLE && is_outdone {
            return false;
        }
        if self.question.pack.mass_nouns {
            let is_money = |it: &&&Edge| {
                it.nodes.first().and_then(Node::operand).is_some_and(|it| it.role == Role::Money)
            };
            let costs = rivals.iter().filter(is_money).map(|it| it.cost + cost::KEYWORD);
            edge.cost = costs.min().unwrap_or(edge.cost);
        }
        true
    }

    /// Whether the edge stays.
    fn weigh_column(
        &self,
        edge: &mut Edge<'a>,
        field: &'a Field<'a>,
        rivals: &[&Edge],
        keywords: &[Edge],
    ) -> bool {
        let typed = &self.question.atoms[edge.atoms.clone()];
        let is_counted = keywords
            .iter()
            .any(|it| it.atoms.end == edge.atoms.start && it.nodes == [Node::Key(Keyword::Count)]);
        let is_row_key = |it: &&Edge| key_of(it).is_some_and(|key| key.column.stats.unique);
        let is_named_by_core = edge.cost >= cost::CORE
            && !edge.is_guess
            && field.name.core.len() < field.name.words.len();
        if is_named_by_core && is_row_key(&&*edge) {
            // Where each row has an "Order ID" of its own, the orders are the rows.
            let is_own = self.scope.schema.catalog.links.iter().all(|link| link.from != field.at);
            let mut words = typed.chunks(1).chain([typed]);
            if is_own && !words.any(|it| concepts_named(it).contains(&"id")) {
                edge.nodes = vec![Node::Table(field.table)];
            }
        } else if !field.role.is_measure() && rivals.iter().any(is_whole_table) {
            edge.cost += cost::KEYWORD;
        } else if field.role.is_measure()
            && edge.is_guess
            && is_counted
            && (field.name.head() == Some("duration") || rivals.iter().any(is_row_key))
        {
            // "多少张采购单" counts purchases, and does not add up their "采购数量".
            *edge = Edge::new(edge.atoms.clone(), vec![Node::Table(self.scope.table)], cost::CORE);
            let name = self.scope.schema.name_of(self.scope.table);
            return name.words.iter().any(|it| it.agrees(&typed[0]));
        } else if edge.cost >= cost::CONCEPT {
            // A "receipt" is a row, though it translates a word of "Purchase Total".
            let is_in_name =
                typed.iter().any(|word| field.name.words.iter().any(|it| it.agrees(word)));
            if field.role == Role::Money && !is_in_name && concepts_named(typed) == ["receipt"] {
                return false;
            }
            // "Rate" is likelier a word of "Nightly Rate" than a synonym of "Review Score".
            let spells = |field: &Field| {
                typed.iter().all(|word| field.name.words.iter().any(|it| it.folded == word.folded))
            };
            let is_spelt = |it: &&Edge| matches!(it.nodes[..], [Node::Column(it)] if spells(it));
            if !spells(field) && rivals.iter().any(is_spelt) {
                edge.cost += cost::CORE;
            }
        }
        true
    }

    /// "Customers" is their table and not `customer_id`, unless that repeats in its own table.
    pub(super) fn overshadows(&self, named: &Edge, other: &Edge) -> bool {
        let ([Node::Table(table)], [Node::Column(field)]) = (&named.nodes[..], &other.nodes[..])
        else {
            return false;
        };
        let groups_rows = field.at.table == table.name
            && field.role != Role::Moment
            && !field.role.is_measure()
            && !field.column.stats.unique;
        // "Pet" is no word for `pet_age`, though "sales" is one for `sales_amount`.
        let is_prefix = field.name.without(self.scope.schema.name_of(table)).is_some()
            && !field.role.is_amount();
        named.atoms == other.atoms
            && other.cost >= cost::CORE
            && (is_prefix || !field.role.is_measure())
            && !groups_rows
    }
}

fn is_whole_table(edge: &&Edge) -> bool {
    edge.cost == cost::TABLE && matches!(edge.nodes[..], [Node::Table(_)])
}

fn key_of<'a>(edge: &Edge<'a>) -> Option<&'a Field<'a>> {
    match edge.nodes[..] {
        [Node::Column(field)] if field.role == Role::Identifier => Some(field),
        _ => None,
    }
}
