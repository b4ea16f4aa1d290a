//! The cell values that a question names.
//!
//! Large tables hold everyday words as values: the state `IN`, the grade `A`, the film "Top Gun".
//! Such a word is taken for the value only on some evidence.

use asktab_protocol::{Language, Likeness, Value, ValueMatch};

use super::{Edge, Scanner, cost};
use crate::grammar::Node;
use crate::lexicon::{CONCEPTS, ConceptRole, Keyword};
use crate::schema::{Field, concepts_named};

impl<'a> Scanner<'a> {
    pub(super) fn values(&self, matches: &[ValueMatch], others: &[Edge]) -> Vec<Edge<'a>> {
        let mut edges: Vec<Edge> = Vec::new();
        for found in matches.iter().filter(|found| !self.repeats_a_key(found, matches)) {
            let Some(field) = self.scope.field(&found.column) else { continue };
            let Some(mut edge) = self.question.edge(found.span.clone(), Vec::new(), 0) else {
                continue;
            };
            let value = Value::Text(found.value.clone());
            // Spellings of one value, such as "Astana" and "ASTANA", are asked for together.
            let twin = edges.iter_mut().find_map(|other| match &mut other.nodes[..] {
                [Node::Values(it)]
                    if found.likeness == Likeness::Exact
                        && other.atoms == edge.atoms
                        && it.field == field =>
                {
                    Some(it)
                }
                _ => None,
            });
            if let Some(twin) = twin {
                twin.values.push(value);
            } else if let Some(cost) = self.value_cost(found, field, &edge, others, matches) {
                edge.nodes.push(Node::value(field, value));
                edges.push(Edge { cost, is_guess: found.likeness.is_guess(), ..edge });
            }
        }
        edges
    }

    /// A key stands in both of the tables that it links, and means the same in each.
    fn repeats_a_key(&self, found: &ValueMatch, matches: &[ValueMatch]) -> bool {
        self.scope.schema.catalog.links.iter().any(|link| {
            link.to == found.column
                && self.scope.field(&link.from).is_some()
                && matches.iter().any(|other| other.column == link.from && other.span == found.span)
        })
    }

    fn value_cost(
        &self,
        found: &ValueMatch,
        field: &Field,
        edge: &Edge,
        others: &[Edge],
        matches: &[ValueMatch],
    ) -> Option<i32> {
        let text = self.question.text;
        let takes_suffixes =
            matches!(self.question.pack.language, Language::Kazakh | Language::Indonesian);
        let usual = match found.likeness {
            Likeness::Exact => cost::VALUE,
            Likeness::Suffixed if !takes_suffixes => cost::GUESSED_VALUE,
            Likeness::Inflected | Likeness::Suffixed => cost::INEXACT_VALUE,
            Likeness::Translated | Likeness::Misspelt => cost::GUESSED_VALUE,
            Likeness::Partial => cost::GUESSED_VALUE + cost::CORE,
        };
        let covered_by = |kind: fn(&Edge) -> bool| {
            (edge.atoms.clone())
                .all(|at| others.iter().any(|it| kind(it) && it.atoms.contains(&at)))
        };
        let is_weak = |at| self.question.phrases().iter().any(|(atoms, _)| atoms.contains(&at));
        if found.likeness > Likeness::Translated
            && (covered_by(|other| other.cost < cost::WEAK) || edge.atoms.clone().all(is_weak))
        {
            return None;
        }
        let typed = &self.question.atoms[edge.atoms.clone()];
        // "Books" may be a part of a product's name, but is not the firm "Acme Books".
        let holds_goods = field.has_concept_role(ConceptRole::Goods) || field.name.is("category");
        if found.likeness == Likeness::Partial
            && concepts_named(typed).iter().any(|it| match CONCEPTS.is_loose(it) {
                true => *it == "ware" && !holds_goods,
                false => CONCEPTS.role(it).is_some(),
            })
        {
            return None;
        }
        // In "paid by card" the verb is no status.
        let is_verb = self
            .question
            .phrases()
            .iter()
            .any(|(atoms, entry)| *atoms == edge.atoms && entry.is_weak);
        let leads_to_value = |it: &ValueMatch| {
            let gap = text.get(found.span.end..it.span.start);
            it.column != found.column
                && gap.is_some_and(|gap| gap.split_whitespace().count() <= 1)
                && self.scope.field(&it.column).is_some_and(|it| it.name.is("method"))
        };
        if is_verb && matches.iter().any(leads_to_value) {
            return None;
        }
        if !covered_by(|other| other.nodes.iter().all(Node::is_grammar)) {
            return Some(usual);
        }
        if found.likeness.is_guess() {
            return covered_by(|other| matches!(other.nodes[..], [Node::Hint(_)])).then_some(usual);
        }
        // "No-show" and "On hold" are made of everyday words, but hardly by chance.
        if edge.atoms.len() > 1 && field.holds_kinds() {
            return Some(usual);
        }
        let ends_at = |at: usize| others.iter().filter(move |other| other.atoms.end == at);
        let is_column = |other: &Edge| matches!(other.nodes[..], [Node::Column(it)] if it == field);
        let is_by = |other: &Edge| {
            matches!(other.nodes[..], [Node::Key(Keyword::By | Keyword::Each | Keyword::Per)])
        };
        let follows_column = ends_at(edge.atoms.start).any(|before| {
            let is_equal = matches!(before.nodes[..], [.., Node::Key(Keyword::Equal)]);
            (is_column(before) && edge.atoms.end == self.question.atoms.len())
                || (is_equal && ends_at(before.atoms.start).any(is_column))
        });
        let is_capitalised = edge.atoms.start > 0
            && text.get(found.span.clone()) == Some(&found.value)
            && found.value.contains(char::is_uppercase);
        let precedes_column = edge.atoms.len() == 1
            && text[found.span.clone()].chars().count() > 3
            && others
                .iter()
                .any(|it| it.atoms.start == edge.atoms.end && is_column(it) && !it.is_guess);
        if follows_column || precedes_column || is_capitalised {
            Some(0)
        } else if others
            .iter()
            .any(|it| it.atoms == edge.atoms && it.nodes == [Node::Key(Keyword::Pronoun)])
        {
            Some(cost::KEYWORD)
        } else if ends_at(edge.atoms.start)
            .any(|before| is_column(before) && !ends_at(before.atoms.start).any(is_by))
        {
            // "grade a employees". With the grammar's reward for the named column, this is a tie.
            Some(2 * cost::FILLER)
        } else if covered_by(|other| other.nodes.is_empty()) {
            None
        } else {
            Some(cost::EVERYDAY_VALUE * edge.atoms.len() as i32)
        }
    }
}
