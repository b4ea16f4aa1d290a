//! The columns, tables and derived figures that the words of a question can name.

use std::ops::Range;

use asktab_protocol::Table;
use asktab_text::{Word, transliterates, words};

use super::atoms::is_sign;
use super::owners::drop_others_labels;
use super::{Edge, Scanner, cost};
use crate::grammar::Node;
use crate::intent::Quantity;
use crate::lexicon::{CONCEPTS, Concept, Keyword, LONGEST_NOUN};
use crate::schema::{Field, Figure, Name, Operand, Role, concepts_named, path};

impl<'a> Scanner<'a> {
    pub(super) fn names(&self, keywords: &[Edge]) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        for &field in &self.scope.fields {
            edges.extend(self.column_edges(field, keywords));
        }
        let tables: Vec<_> =
            self.scope.schema.catalog.tables.iter().map(|it| (it, Name::new(&it.name))).collect();
        for (table, name) in &tables {
            edges.extend(self.table_edges(table, name, keywords));
        }
        let atoms = &self.question.atoms;
        for start in 0..atoms.len() {
            for end in start + 1..=atoms.len().min(start + LONGEST_NOUN) {
                let concepts = concepts_named(&atoms[start..end]);
                for concept in concepts.into_iter().filter(|it| !CONCEPTS.is_loose(it)) {
                    for (node, cost) in self.concept_nodes(concept) {
                        let is_guess = cost >= cost::CONCEPT_IN_NAME;
                        // "No" and "number" mean an id only in a header.
                        if !(is_guess || concept == "id")
                            || !is_only_grammar(&(start..end), keywords)
                        {
                            edges
                                .push(Edge { is_guess, ..Edge::new(start..end, vec![node], cost) });
                        }
                    }
                    for (table, _) in tables.iter().filter(|it| self.holds(it.0, &it.1, concept)) {
                        edges.push(Edge::new(start..end, vec![Node::Table(table)], cost::TABLE));
                    }
                }
            }
        }
        let named_tables: Vec<_> =
            edges.iter().filter(|it| it.cost == cost::TABLE).cloned().collect();
        edges.retain(|edge| !named_tables.iter().any(|table| self.overshadows(table, edge)));
        drop_others_labels(&mut edges, &named_tables, keywords, self);
        edges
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
        let is_prefix =
            field.name.without(&Name::new(&table.name)).is_some() && !field.role.is_amount();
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
            } else if field
                .name
                .mentions
                .first()
                .is_some_and(|it| it.0 == concept && stands_for(field, &it.1))
            {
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
    fn holds(&self, table: &Table, name: &Name, concept: Concept) -> bool {
        let has = |concept| self.scope.has(concept);
        let lists_sales =
            || has("date") && has("product") && self.scope.figure("revenue").is_some();
        // A table named "sales" holds sales, though the word also means revenue.
        // Nor does "in stock" only say that the table is the inventory.
        let is_thing = !["revenue", "stock"].contains(&concept);
        (name.is(concept) && is_thing)
            || (concept == "sale" && table.name == self.scope.table.name && lists_sales())
    }

    fn distance(&self, field: &Field) -> i32 {
        let links = path(self.scope.schema.catalog, &self.scope.table.name, &field.at.table);
        links.map_or(0, |links| links.len() as i32)
    }

    fn column_edges(&self, field: &'a Field<'a>, keywords: &[Edge]) -> Vec<Edge<'a>> {
        let name = &field.name;
        let mut found = Vec::new();
        for spelling in name.spellings.iter().chain(&field.synonyms) {
            found.extend(self.occurrences(spelling));
        }
        // A column may be called "No" or "A"; in lower case, these are likelier the everyday words.
        for (atoms, cost) in &mut found {
            let is_particle = |edge: &Edge| {
                use Keyword::{And, By, From, Not, Or, To};
                edge.atoms == *atoms
                    && matches!(edge.nodes[..], [] | [Node::Key(And | By | From | Not | Or | To)])
            };
            if keywords.iter().any(is_particle)
                && !self.question.typed(atoms.clone()).contains(char::is_uppercase)
            {
                *cost = cost::EVERYDAY_VALUE;
            }
        }
        let unit = words(field.column.unit.as_deref().unwrap_or_default());
        let bracketed = name.spellings.first().and_then(|all| all.get(name.words.len()..));
        let mut parts = vec![(&unit[..], cost::PART), (bracketed.unwrap_or_default(), cost::PART)];
        parts.push((&name.words[name.core.clone()], cost::CORE));
        let is_taken = |rest: &&[Word]| {
            let is_rest = |it: &Field| {
                it.name.words.iter().map(|it| &it.stem).eq(rest.iter().map(|it| &it.stem))
            };
            self.scope.schema.fields_of(&field.at.table).any(is_rest)
        };
        let rest = name.without(&Name::new(&field.at.table)).filter(|it| !is_taken(it));
        parts.extend(rest.filter(|_| field.role.is_measure()).map(|rest| (rest, 0)));
        parts.extend(
            telling_parts(name)
                .filter(|part| stands_for(field, part))
                .map(|part| (&name.words[part], cost::PART)),
        );
        for (part, cost) in parts {
            let places = self.occurrences(part).into_iter().map(|(atoms, _)| (atoms, cost));
            found.extend(places.filter(|(atoms, _)| !is_only_grammar(atoms, keywords)));
        }
        found.retain(|(atoms, _)| !is_among_aggregates(atoms, keywords));
        // "Hired" stands for "Hire Date" only in a question about time.
        if matches!(field.role, Role::Moment | Role::Year) && !self.speaks_of_time(keywords) {
            found.retain(|(atoms, cost)| {
                let mut words = self.question.atoms[atoms.clone()].chunks(1);
                *cost != cost::PART || words.any(|it| !concepts_named(it).is_empty())
            });
        }
        let spans: Vec<_> = found.iter().map(|(atoms, _)| atoms.clone()).collect();
        found.retain(|(atoms, _)| !spans.iter().any(|other| super::is_inside(atoms, other)));
        (found.into_iter())
            .map(|(mut atoms, cost)| {
                // The `%` of "Margin %".
                let next = self.question.atoms.get(atoms.end);
                let is_own = |it: &Word| {
                    is_sign(it) && it.folded != "," && field.column.name.contains(&it.folded)
                };
                atoms.end += usize::from(next.is_some_and(is_own));
                let edge = Edge::new(atoms, vec![Node::Column(field)], cost + self.distance(field));
                Edge { is_guess: cost == cost::PART, ..edge }
            })
            .collect()
    }

    fn speaks_of_time(&self, keywords: &[Edge]) -> bool {
        use Keyword::{Earliest, Last, Latest, Past, Trend, When};
        let is_temporal = |node: &Node| {
            matches!(node, Node::Unit(_) | Node::Month(_) | Node::Weekdays(..) | Node::Ordinal(_))
                || matches!(node, Node::Key(When | Latest | Earliest | Last | Past | Trend))
        };
        keywords.iter().flat_map(|edge| &edge.nodes).any(is_temporal)
            || self.question.text.contains(|letter: char| letter.is_ascii_digit())
    }

    fn table_edges(&self, table: &'a Table, name: &Name, keywords: &[Edge]) -> Vec<Edge<'a>> {
        let whole = name.spellings.iter().map(|spelling| (&spelling[..], cost::TABLE));
        // "orders" of `orders_2025`; but "late" of `late_orders` would be a filter.
        let nouns = name.mentions.iter().map(|it| (&name.words[it.1.clone()], cost::CORE)).take(1);
        (whole.chain(nouns))
            .flat_map(|(part, cost)| self.occurrences(part).into_iter().map(move |it| (it.0, cost)))
            .filter(|(atoms, cost)| *cost == cost::TABLE || !is_only_grammar(atoms, keywords))
            .map(|(atoms, cost)| Edge::new(atoms, vec![Node::Table(table)], cost))
            .collect()
    }

    /// Where the question has these words in a row, and what their inflection costs.
    fn occurrences(&self, name: &[Word]) -> Vec<(Range<usize>, i32)> {
        if name.is_empty() {
            return Vec::new();
        }
        (self.question.words.windows(name.len()))
            .filter_map(|places| {
                let mut pairs = places.iter().map(|&at| &self.question.atoms[at]).zip(name);
                let cost = pairs.try_fold(0, |cost, (typed, named)| {
                    Some(cost.max(match () {
                        () if typed.folded == named.folded => 0,
                        () if typed.stem == named.stem => cost::INFLECTED,
                        () if transliterates(typed, named) => cost::CORE,
                        () => return None,
                    }))
                })?;
                Some((places[0]..places[places.len() - 1] + 1, cost))
            })
            .collect()
    }
}

/// "Priority" can stand for "Order Priority", but "how many orders" must not count priorities.
fn stands_for(field: &Field, part: &Range<usize>) -> bool {
    field.role != Role::Label || part.contains(&field.name.main_word())
}

/// The runs of a name's words that can stand for it: "rating" or "IMDB" for "IMDB Rating", but
/// not "sales" for "Sales Tax", which is a tax.
fn telling_parts(name: &Name) -> impl Iterator<Item = Range<usize>> {
    const LONGEST_PART: usize = 4;
    let count = name.words.len();
    let runs = (0..count).flat_map(move |start| {
        (start + 1..=count.min(start + LONGEST_PART)).map(move |end| start..end)
    });
    runs.filter(move |run| {
        let words = &name.words[run.clone()];
        let has_letters = words.iter().any(|it| it.folded.starts_with(char::is_alphabetic));
        let has_head = name.mentions.first().is_none_or(|(concept, head)| {
            CONCEPTS.is_generic(concept) || run.contains(&(head.end - 1))
        });
        run.len() < count && has_letters && (has_head || concepts_named(words).is_empty())
    })
}

/// In "average and maximum capacity" neither word is a column, though columns have such names.
fn is_among_aggregates(atoms: &Range<usize>, keywords: &[Edge]) -> bool {
    use Keyword::{And, Average, Comma, Highest, Lowest, Maximum, Median, Minimum};
    let aggregates = || {
        let edges = keywords.iter().filter(|it| {
            matches!(
                it.nodes[..],
                [Node::Key(Average | Median | Maximum | Minimum | Highest | Lowest)]
            )
        });
        edges.map(|it| &it.atoms)
    };
    let joins = |gap: Range<usize>| {
        keywords
            .iter()
            .any(|it| it.atoms == gap && matches!(it.nodes[..], [Node::Key(And | Comma)]))
    };
    aggregates().any(|it| it == atoms)
        && aggregates().any(|it| joins(atoms.end..it.start) || joins(it.end..atoms.start))
}

/// Whether the grammar already has a use for each of these atoms. Units of time do not count, so
/// that "year" finds "Release Year".
fn is_only_grammar(atoms: &Range<usize>, keywords: &[Edge]) -> bool {
    let is_grammar = |edge: &&Edge| {
        !matches!(edge.nodes[..], [Node::Unit(_) | Node::Hint(_) | Node::Key(Keyword::Label)])
    };
    atoms.clone().all(|at| keywords.iter().filter(is_grammar).any(|edge| edge.atoms.contains(&at)))
}
