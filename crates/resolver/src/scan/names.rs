//! The columns, tables and derived figures that the words of a question can name.

use std::ops::Range;

use asktab_protocol::{ColumnRef, Language, Likeness, Table};

use asktab_text::{Mention, Word};

use super::columns::likeness_cost;
use super::owners::drop_others_labels;
use super::{Edge, Scanner, cost};
use crate::grammar::Node;
use crate::intent::{Condition, Quantity};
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
        for set in self.scope.table.meaning.sets.keys() {
            let (name, at) = (Name::new(set), ColumnRef::new(&self.scope.table.name, set));
            let mentions = self.mentions(&name, keywords).into_iter();
            edges.extend(mentions.filter(|it| it.terms.len() == name.terms.len()).map(|it| {
                let cost = likeness_cost(0, it.likeness) - cost::INFLECTED;
                Edge::new(it.words, vec![Node::filter(Condition::InSet(at.clone()))], cost)
            }));
        }
        for atoms in self.gloss.known.iter().map(|term| &term.words) {
            let concepts = concepts_named(&self.question.atoms[atoms.clone()]);
            // Where the products have titles, "books" are those.
            if concepts.contains(&"ware") {
                let titles = self.scope.fields.iter().filter(|it| {
                    it.name.is("product")
                        && it.name.is("name")
                        && it.name.core.len() == it.name.words.len()
                });
                edges.extend(
                    titles.map(|&it| Edge::new(atoms.clone(), vec![Node::Column(it)], cost::TABLE)),
                );
            }
            for concept in concepts.into_iter().filter(|it| !CONCEPTS.is_loose(it)) {
                for (node, cost) in self.concept_nodes(concept) {
                    let is_guess = cost >= cost::CONCEPT_IN_NAME
                        || (cost == cost::PART
                            && matches!(node, Node::Column(it) if !it.name.is(concept)));
                    // "No" and "number" mean an id only in a header.
                    if !(is_guess || concept == "id") || !is_only_grammar(atoms, keywords) {
                        let is_guess = is_guess && !["id", "name"].contains(&concept);
                        edges.push(Edge { is_guess, ..Edge::new(atoms.clone(), vec![node], cost) });
                    }
                }
                for (table, name) in tables().filter(|it| self.holds(it.0, it.1, concept)) {
                    let is_core = name.core.len() < name.words.len()
                        || (concept == "sale" && !name.is(concept));
                    edges.push(Edge::new(
                        atoms.clone(),
                        vec![Node::Table(table)],
                        if is_core { cost::CORE } else { cost::TABLE },
                    ));
                }
            }
        }
        let is_table =
            |it: &&Edge| it.cost == cost::TABLE && matches!(it.nodes[..], [Node::Table(_)]);
        let named_tables: Vec<_> = edges.iter().filter(is_table).cloned().collect();
        edges.retain(|edge| !named_tables.iter().any(|table| self.overshadows(table, edge)));
        drop_others_labels(&mut edges, &named_tables, keywords, self);
        // The table may be called `rashody`, which says "expenses" only to a reader of Russian.
        for table in named_tables.iter().filter(|it| it.nodes == [Node::Table(self.scope.table)]) {
            let is_money = |it: &&str| ["expense", "revenue"].contains(it);
            let has_figure = edges.iter().any(|it| {
                it.atoms == table.atoms && it.nodes.first().and_then(Node::operand).is_some()
            });
            if !has_figure
                && concepts_named(&self.question.atoms[table.atoms.clone()]).iter().any(is_money)
            {
                let amounts = self.concept_nodes("amount").into_iter();
                edges.extend(
                    amounts.map(|(node, cost)| Edge::new(table.atoms.clone(), vec![node], cost)),
                );
            }
        }
        // "Claimed" is what was done, and not the claims.
        let is_verb = |edge: &Edge| {
            self.question.pack.language == Language::English
                && self.question.atoms[edge.atoms.end - 1].folded.ends_with("ed")
        };
        for edge in
            edges.iter_mut().filter(|it| matches!(it.nodes[..], [Node::Table(_)]) && is_verb(it))
        {
            edge.cost = edge.cost.max(cost::CONCEPT);
        }
        self.drop_parts_of_absent(&mut edges);
        self.weigh_rivals(&mut edges, keywords);
        edges.extend(self.compounds(&edges));
        edges
    }

    /// Where the table has no "shipping cost", its "Cost" is not that.
    fn drop_parts_of_absent(&self, edges: &mut Vec<Edge<'a>>) {
        let is_absent = |concept: &&str| {
            CONCEPTS.role(concept) == Some(ConceptRole::Money)
                && !["amount", "revenue", "expense"].contains(concept)
                && self.concept_nodes(concept).is_empty()
        };
        for atoms in self.gloss.known.iter().map(|it| &it.words).filter(|it| it.len() > 1) {
            let concepts = concepts_named(&self.question.atoms[atoms.clone()]);
            if !concepts.is_empty() && concepts.iter().all(is_absent) {
                edges.retain(|it| it.cost < cost::CONCEPT || !super::is_inside(&it.atoms, atoms));
            }
        }
    }

    /// "Car models" are models, though there is a table of cars too.
    fn compounds(&self, edges: &[Edge<'a>]) -> Vec<Edge<'a>> {
        let (pack, mut found) = (self.question.pack, Vec::new());
        let tables = || edges.iter().filter(|it| matches!(it.nodes[..], [Node::Table(_)]));
        for first in tables().filter(|it| {
            pack.language == Language::English
                && !pack.looks_plural(&self.question.atoms[it.atoms.end - 1])
        }) {
            let heads =
                tables().filter(|it| it.atoms.start == first.atoms.end && it.cost == cost::TABLE);
            found.extend(heads.map(|head| {
                Edge::new(first.atoms.start..head.atoms.end, head.nodes.clone(), cost::PART)
            }));
        }
        found
    }

    /// Words with the root of what a row is, such as "booked" among bookings, narrow nothing down.
    pub(super) fn kin_of_rows(&self) -> Vec<Edge<'a>> {
        const ROOT: usize = 6;
        let is_key = |it: &&&Field| {
            it.role == Role::Identifier && it.column.stats.unique && self.scope.owns(&it.at)
        };
        let keys = self.scope.fields.iter().filter(is_key).map(|it| &it.name);
        let names = keys.chain([self.scope.schema.name_of(self.scope.table)]);
        let own: Vec<_> = names.flat_map(|name| &name.words[name.core.clone()]).collect();
        let is_kin = |typed: &Word| {
            own.iter().any(|word| match typed.is_ideograph() {
                true => word.folded == typed.folded,
                false => {
                    typed
                        .folded
                        .chars()
                        .zip(word.folded.chars())
                        .take_while(|(a, b)| a == b)
                        .count()
                        >= ROOT
                }
            })
        };
        let kin = (0..self.question.atoms.len()).filter(|at| is_kin(&self.question.atoms[*at]));
        kin.map(|at| Edge::new(at..at + 1, Vec::new(), cost::WEAK)).collect()
    }

    /// What a concept can stand for in this scope.
    pub(super) fn concept_nodes(&self, concept: &str) -> Vec<(Node<'a>, i32)> {
        let mut nodes = Vec::new();
        for &field in &self.scope.fields {
            if field.name.is(concept) {
                nodes.push((Node::Column(field), cost::CONCEPT + self.distance(field)));
            } else if field.name.mentions.iter().enumerate().any(|(place, (own, words))| {
                let is_main = words.contains(&field.name.main_word());
                *own == concept
                    && if field.role == Role::Label {
                        is_main && place == 0
                    } else {
                        is_main || place == 0
                    }
            }) {
                nodes.push((Node::Column(field), cost::CONCEPT_IN_NAME + self.distance(field)));
            }
        }
        if !self.scope.has(concept) {
            nodes.extend(self.scope.figure(concept).and_then(|figure| match figure {
                Figure::Bare(Operand { quantity: Quantity::Column(at), .. }) => {
                    Some((Node::Column(self.scope.field(&at)?), cost::PART))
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
            "visit" | "booking" | "shipment" | "request" | "trip" => {
                is_unnamed && !has(concept) && name.mentions(concept)
            }
            "receipt" => {
                is_unnamed
                    && !has("receipt")
                    && !self.scope.clocks().is_empty()
                    && has_money()
                    && !has("salary")
                    && !has("stock")
            }
            "payment" => is_unnamed && self.scope.figure("payment").is_some(),
            "employee" => is_unnamed && lists_staff(),
            "people" => {
                let repeats_people = self.scope.fields.iter().any(|it| {
                    it.has_concept_role(ConceptRole::Person)
                        && it.variety() < 0.9
                        && !it.name.is("manager")
                        && self.scope.owns(&it.at)
                });
                is_of_people()
                    || (is_unnamed && !repeats_people && ["salary", "gender"].into_iter().any(has))
            }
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
        // The "in" of `singer_in_concert` is no evidence for it.
        let is_padded = |it: &Mention| {
            it.terms.len() < name.terms.len()
                && it.words.clone().any(|at| is_only_grammar(&(at..at + 1), keywords))
        };
        // "Pharmacy turnover" is a figure, though it translates the name of `pharmacy_sales`.
        let hides_figure = |it: &Mention| {
            let mut typed =
                self.gloss.known.iter().filter(|term| it.words.contains(&term.words.start));
            it.likeness == Likeness::Translated && typed.any(|term| {
        matches!(concepts_named(&self.question.atoms[term.words.clone()])[..], [concept @ ("revenue" | "salary")] if self.scope.figure(concept).is_some())
    })
        };
        for mention in mentions.filter(|it| {
            !is_only_grammar(&it.words, keywords) && !is_padded(it) && !hides_figure(it)
        }) {
            let has =
                |word: usize| mention.terms.iter().any(|it| name.terms[*it].words.contains(&word));
            let is_whole = mention.terms.len() == name.terms.len();
            let is_head =
                main.is_some_and(has) || name.mentions.first().is_some_and(|it| has(it.1.start));
            edges.push(match mention.likeness {
                Likeness::Translated if is_whole && (name.is("revenue") || name.is("stock")) => {
                    continue;
                }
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
