//! The columns, tables and derived figures that the words of a question can name.

use std::ops::Range;

use asktab_protocol::{Likeness, Table};

use super::columns::likeness_cost;
use super::owners::drop_others_labels;
use super::{Edge, Scanner, cost};
use crate::grammar::Node;
use crate::intent::Quantity;
use crate::lexicon::{CONCEPTS, ConceptRole, Keyword};
use crate::schema::{Field, Figure, Name, Operand, Role, concepts_named, path};

impl<'a> Scanner<'a> {
    pub(super) fn names(&self, keywords: &[Edge]) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        for &field in &self.scope.fields {
            edges.extend(self.column_edges(field, keywords));
        }
        let tables = || self.scope.schema.tables();
        for (table, name) in tables() {
            edges.extend(self.table_edges(table, name, keywords));
        }
        for (name, figure) in &self.scope.measures {
            let mentions = self.mentions(name, keywords).into_iter();
            edges.extend(mentions.filter(|it| it.terms.len() == name.terms.len()).map(|it| {
                let cost = likeness_cost(0, it.likeness) - cost::INFLECTED;
                Edge::new(it.words, vec![Node::Figure(figure.clone())], cost)
            }));
        }
        for atoms in self.gloss.known.iter().map(|term| &term.words) {
            let concepts = concepts_named(&self.question.atoms[atoms.clone()]);
            for concept in concepts.into_iter().filter(|it| !CONCEPTS.is_loose(it)) {
                for (node, cost) in self.concept_nodes(concept) {
                    let is_guess = cost >= cost::CONCEPT_IN_NAME;
                    // "No" and "number" mean an id only in a header.
                    if !(is_guess || concept == "id") || !is_only_grammar(atoms, keywords) {
                        edges.push(Edge { is_guess, ..Edge::new(atoms.clone(), vec![node], cost) });
                    }
                }
                for (table, _) in tables().filter(|it| self.holds(it.0, it.1, concept)) {
                    edges.push(Edge::new(atoms.clone(), vec![Node::Table(table)], cost::TABLE));
                }
            }
        }
        let is_table =
            |it: &&Edge| it.cost == cost::TABLE && matches!(it.nodes[..], [Node::Table(_)]);
        let named_tables: Vec<_> = edges.iter().filter(is_table).cloned().collect();
        edges.retain(|edge| !named_tables.iter().any(|table| self.overshadows(table, edge)));
        drop_others_labels(&mut edges, &named_tables, keywords, self);
        self.weigh_rivals(&mut edges);
        edges
    }

    /// Ranks the tables and columns that the very same words name.
    fn weigh_rivals(&self, edges: &mut Vec<Edge<'a>>) {
        let all = edges.clone();
        edges.retain_mut(|edge| {
            let mut rivals = all.iter().filter(|it| it.atoms == edge.atoms && it.nodes != edge.nodes);
            let is_whole_table = |it: &Edge| it.cost == cost::TABLE && matches!(it.nodes[..], [Node::Table(_)]);
            match edge.nodes[..] {
                // The rows of `order_lines` are not the orders that its key numbers.
                [Node::Table(table)] if edge.cost > cost::TABLE => !rivals.any(|it| {
                    is_whole_table(it) || matches!(it.nodes[..], [Node::Column(key)]
                        if key.at.table == table.name && key.role == Role::Identifier && !key.column.stats.unique)
                }),
                [Node::Table(_)] if self.question.pack.mass_nouns => {
                    let is_money = |it: &&Edge| it.nodes.first().and_then(Node::operand).is_some_and(|it| it.role == Role::Money);
                    edge.cost = rivals.filter(is_money).map(|it| it.cost + cost::KEYWORD).min().unwrap_or(edge.cost);
                    true
                }
                [Node::Column(field)] if !field.role.is_measure() && rivals.any(is_whole_table) => {
                    edge.cost += cost::KEYWORD;
                    true
                }
                [] => !rivals.any(is_whole_table),
                _ => true,
            }
        });
    }

    /// "Customers" is their table and not `customer_id`, unless that repeats in its own table.
    fn overshadows(&self, named: &Edge, other: &Edge) -> bool {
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

    /// What a concept can stand for in this scope.
    pub(super) fn concept_nodes(&self, concept: &str) -> Vec<(Node<'a>, i32)> {
        let mut nodes = Vec::new();
        for &field in &self.scope.fields {
            if field.name.is(concept) {
                nodes.push((Node::Column(field), cost::CONCEPT + self.distance(field)));
            } else if field.name.mentions.first().is_some_and(|it| {
                it.0 == concept
                    && (field.role != Role::Label || it.1.contains(&field.name.main_word()))
            }) {
                nodes.push((Node::Column(field), cost::CONCEPT_IN_NAME + self.distance(field)));
            }
        }
        if !self.scope.has(concept) {
            nodes.extend(self.scope.figure(concept).and_then(|figure| match figure {
                Figure::Bare(Operand { quantity: Quantity::Column(at), .. }) => {
                    Some((Node::Column(self.scope.field(&at)?), cost::CONCEPT_IN_NAME))
                }
                figure => Some((Node::Figure(figure), cost::CONCEPT)),
            }));
        }
        nodes
    }

    /// Whether each row of the table is one of these things.
    pub(super) fn holds(&self, table: &Table, name: &Name, concept: &str) -> bool {
        let has = |concept| self.scope.has(concept);
        let is_of_people =
            || name.concepts.iter().any(|it| CONCEPTS.role(it) == Some(ConceptRole::Person));
        let has_money = || ["revenue", "amount"].iter().any(|it| self.scope.figure(it).is_some());
        let is_unnamed = table.name == self.scope.table.name
            && !self.scope.schema.tables().any(|(_, it)| it.is(concept) && concept != "sale");
        let lists_staff = || has("salary") && !has("employee");
        // A table named "sales" holds sales, though the word also means revenue.
        // Nor does "in stock" only say that the table is the inventory.
        match concept {
            "revenue" | "stock" => false,
            _ if name.is(concept) => true,
            "sale" => is_unnamed && has("date") && has("product") && has_money(),
            "receipt" => is_unnamed && !has("receipt") && has("date") && has_money(),
            "employee" => is_unnamed && lists_staff(),
            "people" => is_of_people() || (is_unnamed && lists_staff()),
            _ => false,
        }
    }

    pub(super) fn distance(&self, field: &Field) -> i32 {
        let links = path(self.scope.schema.catalog, &self.scope.table.name, &field.at.table);
        links.map_or(0, |links| links.len() as i32)
    }

    fn table_edges(&self, table: &'a Table, name: &Name, keywords: &[Edge]) -> Vec<Edge<'a>> {
        let whole = name.spellings.iter().flat_map(|spelling| self.occurrences(spelling));
        let edge = |atoms, cost| Edge::new(atoms, vec![Node::Table(table)], cost);
        let joined =
            self.abbreviated(name).into_iter().filter(|(_, cost)| *cost == cost::INFLECTED);
        let mut edges: Vec<_> =
            whole.chain(joined).map(|(atoms, _)| edge(atoms, cost::TABLE)).collect();
        // The rows of `hotel_bookings_2025` are bookings, and those of `order_lines` are lines.
        let is_word = |at: &usize| name.words[*at].folded.starts_with(char::is_alphabetic);
        let main = (0..name.words.len().min(name.main_word() + 1)).rfind(is_word);
        let mentions = self.mentions(name, keywords).into_iter();
        for mention in mentions.filter(|it| !is_only_grammar(&it.words, keywords)) {
            let has =
                |word: usize| mention.terms.iter().any(|it| name.terms[*it].words.contains(&word));
            let is_whole = mention.terms.len() == name.terms.len();
            let is_head =
                main.is_some_and(has) || name.mentions.first().is_some_and(|it| has(it.1.start));
            edges.push(match mention.likeness {
                Likeness::Translated if is_whole && name.is("revenue") => continue,
                _ if is_whole => edge(mention.words, cost::TABLE),
                likeness if is_head => edge(mention.words, likeness_cost(cost::CORE, likeness)),
                // Every row is of the hotel, so the word narrows nothing down.
                _ if table.name == self.scope.table.name => {
                    Edge::new(mention.words, Vec::new(), cost::WEAK)
                }
                _ => continue,
            });
        }
        edges
    }
}

/// Whether the grammar already has a use for each of these atoms. Units of time do not count, so
/// that "year" finds "Release Year".
pub(super) fn is_only_grammar(atoms: &Range<usize>, keywords: &[Edge]) -> bool {
    let is_grammar = |edge: &&Edge| {
        !matches!(
            edge.nodes[..],
            [Node::Unit(_)
                | Node::Hint(_)
                | Node::Key(Keyword::Label | Keyword::Kind | Keyword::Magnitude)]
        )
    };
    atoms.clone().all(|at| keywords.iter().filter(is_grammar).any(|edge| edge.atoms.contains(&at)))
}
