//! The stretches of a question that name a column: whole, in part, or in another language.

use std::ops::Range;

use asktab_protocol::Likeness;
use asktab_text::{Mention, Word, senses, transliterates, words};

use super::atoms::is_sign;
use super::names::is_only_grammar;
use super::{Edge, Scanner, cost};
use crate::grammar::Node;
use crate::lexicon::{CONCEPTS, ConceptRole, Keyword};
use crate::schema::{Field, Name, Role, concepts_named};

impl<'a> Scanner<'a> {
    pub(super) fn column_edges(&self, field: &'a Field<'a>, keywords: &[Edge]) -> Vec<Edge<'a>> {
        let name = &field.name;
        let mut found = Vec::new();
        for spelling in
            name.spellings.iter().chain(field.synonyms.iter().map(|it| &it.spellings[0]))
        {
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
        let loose = self.loose_places(field, keywords).into_iter();
        found.extend(loose.filter(|(atoms, _)| !is_only_grammar(atoms, keywords)));
        found.retain(|(atoms, _)| !is_among_aggregates(atoms, keywords));
        // "Hired" stands for "Hire Date" only in a question about time.
        if matches!(field.role, Role::Moment | Role::Year) && !self.speaks_of_time(keywords) {
            found.retain(|(atoms, cost)| {
                let mut words = self.question.atoms[atoms.clone()].chunks(1);
                *cost < cost::PART
                    || words.any(|it| concepts_named(it).iter().any(|it| name.head() == Some(it)))
            });
        }
        // "How many rooms" counts no room types.
        if field.role == Role::Label && matches!(name.head(), Some("type" | "status")) {
            let is_counted = |atoms: &Range<usize>| {
                keywords.iter().any(|it| {
                    it.atoms.end == atoms.start && it.nodes == [Node::Key(Keyword::Count)]
                })
            };
            found.retain(|(atoms, cost)| *cost < cost::PART || !is_counted(atoms));
        }
        if field.role == Role::Moment {
            let is_money = |it: &&str| CONCEPTS.role(it) == Some(ConceptRole::Money);
            found.retain(|(atoms, cost)| {
                *cost < cost::PART
                    || !concepts_named(&self.question.atoms[atoms.clone()]).iter().any(is_money)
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
                let is_label = concepts_named(&self.question.atoms[edge.atoms.clone()])
                    .iter()
                    .any(|it| ["id", "name"].contains(it));
                Edge { is_guess: cost >= cost::PART && !is_label, ..edge }
            })
            .collect()
    }

    /// Where the column is named otherwise than by its header as written.
    fn loose_places(&self, field: &Field, keywords: &[Edge]) -> Vec<(Range<usize>, i32)> {
        let name = &field.name;
        let mut found = self.abbreviated(name);
        for (name, is_header) in field.synonyms.iter().map(|it| (it, false)).chain([(name, true)]) {
            for mention in self.mentions(name, keywords) {
                let has = |word: usize| {
                    mention.terms.iter().any(|it| name.terms[*it].words.contains(&word))
                };
                let extent = match () {
                    () if mention.terms.len() == name.terms.len() => 0,
                    () if name.core.clone().all(has) => cost::CORE,
                    () if is_header
                        && stands_for(field, &self.question.atoms[mention.words.clone()], has) =>
                    {
                        cost::PART
                    }
                    () => continue,
                };
                found.push((mention.words, likeness_cost(extent, mention.likeness)));
            }
        }
        // One word of a term of several: «доставка» of «стоимость доставки».
        let inner =
            name.terms.iter().filter(|it| it.words.len() > 1).flat_map(|it| it.words.clone());
        for at in inner.filter(|at| !name.words[*at].is_ideograph()) {
            let mut places = self.occurrences(&name.words[at..=at]);
            places.retain(|(atoms, _)| {
                stands_for(field, &self.question.atoms[atoms.clone()], |word| word == at)
            });
            found.extend(places.into_iter().map(|(atoms, _)| (atoms, cost::PART)));
        }
        let unit = words(field.column.unit.as_deref().unwrap_or_default());
        let bracketed = name.spellings.first().and_then(|all| all.get(name.words.len()..));
        let mut parts =
            vec![(&unit[..], cost::CONCEPT), (bracketed.unwrap_or_default(), cost::CONCEPT)];
        // A unit in another language: "kg" for «Вес, кг».
        for unit in [&unit[..], bracketed.unwrap_or_default()].map(senses) {
            let known =
                self.gloss.known.iter().filter(|it| it.senses.iter().any(|it| unit.contains(it)));
            found.extend(known.map(|it| (it.words.clone(), cost::PART)));
        }
        let is_taken = |rest: &&[Word]| {
            let is_rest = |it: &Field| {
                it.name.words.iter().map(|it| &it.stem).eq(rest.iter().map(|it| &it.stem))
            };
            self.scope.schema.fields_of(&field.at.table).any(is_rest)
        };
        let rest = name.without(self.scope.schema.name_of(field.table)).filter(|it| !is_taken(it));
        parts.extend(rest.filter(|_| field.role.is_measure()).map(|rest| (rest, 0)));
        for (part, cost) in parts {
            found.extend(self.occurrences(part).into_iter().map(|(atoms, _)| (atoms, cost)));
        }
        found
    }

    pub(super) fn mentions(&self, name: &Name, keywords: &[Edge]) -> Vec<Mention> {
        let is_glue = |at: usize| {
            let is_filler = |it: &Edge| {
                it.atoms == (at..at + 1) && matches!(it.nodes[..], [] | [Node::Key(Keyword::Dash)])
            };
            keywords.iter().any(is_filler)
        };
        // Neither "no orders" nor "number of orders" is the order's number.
        let takes_grammar = |mention: &Mention| {
            keywords.iter().any(|edge| match edge.nodes[..] {
                [Node::Key(Keyword::Not)] => mention.words.contains(&edge.atoms.start),
                [Node::Key(Keyword::Count)] => mention.words.start == edge.atoms.start,
                _ => false,
            })
        };
        let mut found = self.gloss.mentions(&name.words, &name.terms, is_glue);
        found.retain(|mention| !(name.mentions("id") && takes_grammar(mention)));
        found
    }

    /// "horse power" for "Horsepower", "miles per gallon" for "MPG", "accelerate" for "Accel".
    pub(super) fn abbreviated(&self, name: &Name) -> Vec<(Range<usize>, i32)> {
        let [header] = &name.words[..] else { return Vec::new() };
        let (atoms, length) = (&self.question.atoms, header.folded.len());
        let is_word = !name.terms[0].senses.is_empty();
        let mut found = Vec::new();
        for start in (0..atoms.len()).filter(|_| header.folded.is_ascii() && length >= 3) {
            let rest = &atoms[start..];
            if let [first, second, ..] = rest
                && Word::new(0..0, format!("{}{}", first.folded, second.folded)).agrees(header)
            {
                found.push((start..start + 2, cost::INFLECTED));
            }
            let initials = rest.iter().filter_map(|atom| atom.folded.chars().next());
            if header.folded.chars().eq(initials.take(length)) {
                found.push((start..start + length, cost::CONCEPT_IN_NAME));
            }
            if !is_word && length >= 4 && rest[0].folded.starts_with(&header.folded) {
                found.push((start..start + 1, cost::CONCEPT_IN_NAME));
            }
        }
        found
    }

    fn speaks_of_time(&self, keywords: &[Edge]) -> bool {
        use Keyword::{Earliest, Last, Latest, Past, Trend, When};
        let is_temporal = |node: &Node| {
            matches!(node, Node::Unit(_) | Node::Month(_) | Node::Weekdays(..) | Node::Ordinal(_))
                || matches!(node, Node::Key(When | Latest | Earliest | Last | Past | Trend))
        };
        keywords.iter().flat_map(|edge| &edge.nodes).any(is_temporal)
            || self
                .literals()
                .iter()
                .flat_map(|edge| &edge.nodes)
                .any(|it| matches!(it, Node::Year(_) | Node::Day(..) | Node::Month(_)))
    }

    /// Where the question has these words in a row, and what their inflection costs.
    pub(super) fn occurrences(&self, name: &[Word]) -> Vec<(Range<usize>, i32)> {
        if name.is_empty() {
            return Vec::new();
        }
        (self.question.words.windows(name.len()))
            .filter_map(|places| {
                let mut pairs = places.iter().map(|&at| &self.question.atoms[at]).zip(name);
                let cost = pairs.try_fold(0, |cost, (typed, named)| {
                    Some(cost.max(match () {
                        () if typed.folded == named.folded => 0,
                        () if typed.agrees(named) => cost::INFLECTED,
                        () if transliterates(typed, named) => cost::CORE,
                        () => return None,
                    }))
                })?;
                Some((places[0]..places[places.len() - 1] + 1, cost))
            })
            .collect()
    }
}

/// What it costs to name so much of a name so nearly.
pub(super) fn likeness_cost(extent: i32, likeness: Likeness) -> i32 {
    match likeness {
        Likeness::Exact | Likeness::Inflected | Likeness::Suffixed => extent.max(cost::INFLECTED),
        Likeness::Translated => cost::CONCEPT + extent / 2,
        Likeness::Misspelt | Likeness::Partial => cost::PART + extent / 2,
    }
}

/// Whether the words that `has` can stand for the whole header. "Rating" or "IMDB" stands for
/// "IMDB Rating", but "sales" not for "Sales Tax", which is a tax. "Priority" stands for "Order
/// Priority", but "how many orders" must not count priorities.
fn stands_for(field: &Field, typed: &[Word], has: impl Fn(usize) -> bool) -> bool {
    let name = &field.name;
    let has_letters = typed.iter().any(|it| it.folded.starts_with(char::is_alphabetic));
    let has_head = (name.mentions.first())
        .is_none_or(|(concept, head)| CONCEPTS.is_generic(concept) || has(head.end - 1));
    let is_other_thing = name.mentions.iter().any(|(_, words)| has(words.start));
    let is_kind = name.head().is_some_and(|it| ["type", "status"].contains(&it));
    if matches!(name.head(), Some("company" | "method")) {
        return has_letters;
    }
    has_letters
        && (has_head || !is_other_thing)
        && (field.role != Role::Label || has(name.main_word()) || (is_kind && !is_other_thing))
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
