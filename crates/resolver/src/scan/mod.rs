//! Proposes every meaning of every stretch of a question, each at a cost, and finds the cheapest
//! ways through the whole question.

mod atoms;
mod columns;
mod literals;
mod names;
mod numerals;
mod owners;
mod question;
mod rivals;
mod typos;
mod values;

use std::ops::Range;

use asktab_protocol::{ColumnType, ValueMatch};
use asktab_text::Gloss;

pub use atoms::is_sign;
pub use question::Question;

use crate::grammar::Node;
use crate::intent::Grain;
use crate::lexicon::{Keyword, Meaning};
use crate::schema::{Figure, Operand, Scope, meanings};

/// Lower is likelier. The grammar's penalties are on the same scale.
pub mod cost {
    /// For each stretch, so that one long name beats two short ones.
    pub const EDGE: i32 = 10;
    pub const INFLECTED: i32 = 1;
    pub const TABLE: i32 = 1;
    pub const KEYWORD: i32 = 2;
    pub const VALUE: i32 = 2;
    pub const FILLER: i32 = 3;
    pub const INEXACT_VALUE: i32 = 3;
    pub const CORE: i32 = 3;
    pub const HINT: i32 = 3;
    pub const CONCEPT: i32 = 5;
    pub const PART: i32 = 6;
    pub const GUESSED_VALUE: i32 = 7;
    pub const CONCEPT_IN_NAME: i32 = 8;
    /// A word that says nothing, unless the tables have something of that name.
    pub const WEAK: i32 = 11;
    pub const QUOTED: i32 = 9;
    pub const EVERYDAY_VALUE: i32 = 14;
    /// A word to search for, typed without quotes.
    pub const BARE_TEXT: i32 = 16;
    /// A reading that is further than this from the cheapest is too far-fetched to fall back on.
    pub const SLACK: i32 = 18;
}

/// How many ways to reach each atom are kept.
const BEAM: usize = 96;

/// One meaning of one stretch of the question.
#[derive(Debug, Clone)]
pub struct Edge<'a> {
    pub atoms: Range<usize>,
    /// None for words that carry no meaning.
    pub nodes: Vec<Node<'a>>,
    pub cost: i32,
    /// Whether the person should be told how the words were taken.
    pub is_guess: bool,
}

impl<'a> Edge<'a> {
    fn new(atoms: Range<usize>, nodes: Vec<Node<'a>>, cost: i32) -> Self {
        Self { atoms, nodes, cost, is_guess: false }
    }
}

pub struct Lattice<'a> {
    pub edges: Vec<Edge<'a>>,
    atom_count: usize,
}

#[derive(Clone)]
pub struct Path<'l, 'a> {
    pub edges: Vec<&'l Edge<'a>>,
    pub cost: i32,
}

struct Scanner<'a> {
    question: &'a Question<'a>,
    scope: &'a Scope<'a>,
    gloss: Gloss<'a>,
}

impl<'a> Lattice<'a> {
    pub fn new(question: &'a Question<'a>, scope: &'a Scope<'a>, matches: &[ValueMatch]) -> Self {
        let scanner = Scanner { question, scope, gloss: Gloss::new(&question.atoms, meanings) };
        let (mut edges, weak): (Vec<_>, Vec<_>) =
            scanner.keywords().into_iter().partition(|edge| edge.cost < cost::WEAK);
        edges.extend(scanner.names(&edges));
        edges.extend(scanner.literals());
        edges.extend(numerals::compounds(&edges, &question.atoms));
        edges.extend(numerals::numbered(&edges, question.pack));
        // Again, for "jam 5 sore".
        edges.extend(numerals::numbered(&edges, question.pack));
        edges.extend(numerals::days(&edges));
        edges.extend(scanner.values(matches, &edges));
        edges.extend(weak);
        let mut kin = scanner.kin_of_rows();
        kin.retain(|word| edges.iter().all(|it| it.atoms != word.atoms));
        edges.extend(kin);
        let names: Vec<_> = edges
            .iter()
            .filter(|it| matches!(it.nodes[..], [Node::Column(_)]) && !it.is_guess)
            .map(|it| it.atoms.clone())
            .collect();
        for edge in edges
            .iter_mut()
            .filter(|it| it.nodes == [Node::Key(Keyword::Kind)] && names.contains(&it.atoms))
        {
            edge.cost = cost::PART;
        }
        // With no times of day in the table, "hours" are likelier a column.
        if scope.fields.iter().all(|it| it.column.kind != ColumnType::Datetime) {
            let hours = edges.iter_mut().filter(|it| it.nodes == [Node::Unit(Grain::Hour)]);
            hours.for_each(|it| it.cost = cost::CONCEPT);
        }
        edges.extend(scanner.bare_texts(&edges));
        drop_fragments(&mut edges, question);
        edges.sort_by_key(|edge| (edge.atoms.start, edge.cost));
        let mut distinct: Vec<Edge> = Vec::new();
        for edge in edges {
            let rivals = distinct.iter().rev().take_while(|it| it.atoms.start == edge.atoms.start);
            if !rivals.take(BEAM).any(|it| it.atoms == edge.atoms && it.nodes == edge.nodes) {
                distinct.push(edge);
            }
        }
        Self { edges: distinct, atom_count: question.atoms.len() }
    }

    /// The edges over an atom, without the one that takes any quoted words as plain text.
    pub fn meanings_at(&self, atom: usize) -> impl Iterator<Item = &Edge<'a>> {
        let has_test = self.edges.iter().any(|edge| {
            use Keyword::{Contains, EndsWith, StartsWith};
            matches!(
                edge.nodes[..],
                [Node::Key(Contains | StartsWith | EndsWith)
                    | Node::Behind(Contains | StartsWith | EndsWith)]
            ) || edge.cost == cost::BARE_TEXT
        });
        let counts = move |edge: &Edge| has_test || !matches!(edge.nodes[..], [Node::Quoted(_)]);
        self.edges.iter().filter(move |edge| edge.atoms.contains(&atom) && counts(edge))
    }

    /// The cheapest ways to give every atom a meaning, cheapest first.
    pub fn paths(&self) -> Vec<Path<'_, 'a>> {
        let mut reaching = vec![Vec::new(); self.atom_count + 1];
        reaching[0].push(Path { edges: Vec::new(), cost: 0 });
        for at in 0..self.atom_count {
            let paths = cheapest(std::mem::take(&mut reaching[at]));
            for edge in self.edges.iter().filter(|edge| edge.atoms.start == at).take(BEAM) {
                reaching[edge.atoms.end].extend(paths.iter().map(|path| Path {
                    edges: [&path.edges[..], &[edge]].concat(),
                    cost: path.cost + cost::EDGE + edge.cost,
                }));
            }
        }
        cheapest(reaching.pop().unwrap_or_default())
    }
}

fn cheapest<'l, 'a>(mut paths: Vec<Path<'l, 'a>>) -> Vec<Path<'l, 'a>> {
    paths.sort_by_key(|path| path.cost);
    paths.truncate(BEAM);
    let limit = paths.first().map_or(0, |path| path.cost + cost::SLACK);
    paths.retain(|path| path.cost <= limit);
    paths
}

impl<'a> Scanner<'a> {
    fn keywords(&self) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        for (atoms, entry) in self.question.phrases() {
            let cost = match entry.meanings[..] {
                _ if entry.is_weak => cost::WEAK,
                [] => cost::FILLER,
                [Meaning::Hint(_)] => cost::HINT,
                _ => cost::KEYWORD,
            };
            let mut readings = vec![Vec::new()];
            for meaning in &entry.meanings {
                let nodes = self.nodes_for(meaning);
                readings = (readings.iter())
                    .flat_map(|head| {
                        nodes.iter().map(|it| [&head[..], std::slice::from_ref(it)].concat())
                    })
                    .collect();
            }
            edges.extend(readings.into_iter().map(|nodes| Edge::new(atoms.clone(), nodes, cost)));
        }
        // "at least" is never "at" and "least", but "and under" can start a second test.
        // Of two phrases that overlap, as in "as a line chart", the first can be taken apart.
        let is_fixed = |edge: &&Edge| {
            let Range { start, end } = edge.atoms;
            let overlaps =
                |it: &Edge| (start + 1..end).contains(&it.atoms.start) && it.atoms.end > end;
            !matches!(edge.nodes[..], [Node::Key(Keyword::OrMore | Keyword::OrLess)])
                && edge.cost < cost::WEAK
                // Chinese has no spaces, so its phrases wait until all rivals are known.
                && !self.question.atoms[start].is_ideograph()
                && !edges.iter().any(overlaps)
        };
        let spans: Vec<_> = edges.iter().filter(is_fixed).map(|edge| edge.atoms.clone()).collect();
        edges.retain(|edge| !spans.iter().any(|other| is_inside(&edge.atoms, other)));
        for (at, atom) in self.question.atoms.iter().enumerate() {
            if atom.folded == "#" {
                edges.push(Edge::new(at..at + 1, vec![Node::Key(Keyword::Count)], cost::INFLECTED));
            }
            if let Some(keywords) = atoms::sign_meaning(&atom.folded) {
                let nodes = keywords.iter().copied().map(Node::Key).collect();
                edges.push(Edge::new(at..at + 1, nodes, cost::KEYWORD));
            }
        }
        edges
    }

    fn nodes_for(&self, meaning: &Meaning) -> Vec<Node<'a>> {
        let likeliest = |concept| {
            let nodes = self.concept_nodes(concept);
            let least = nodes.iter().map(|(_, cost)| *cost).min();
            nodes.into_iter().filter(move |(_, cost)| Some(*cost) == least).map(|(node, _)| node)
        };
        vec![match *meaning {
            Meaning::Keyword(keyword) => Node::Key(keyword),
            Meaning::Behind(keyword) => Node::Behind(keyword),
            Meaning::Time(minutes) => Node::Time(minutes),
            Meaning::Unit(grain) => Node::Unit(grain),
            Meaning::Month(month) => Node::Month(month),
            Meaning::Weekday(day) => Node::Weekdays(vec![day], false),
            Meaning::Number(number) => Node::Number(number),
            Meaning::Ordinal(number) => Node::Ordinal(number),
            Meaning::Scale(scale) => Node::Scale(scale),
            Meaning::Noun(ref concept) => {
                let tables =
                    self.scope.schema.tables().filter(|it| self.holds(it.0, it.1, concept));
                let tables: Vec<_> = tables.map(|it| Node::Table(it.0)).collect();
                return if tables.is_empty() { likeliest(concept).collect() } else { tables };
            }
            Meaning::Hint(ref concept) => {
                let operands = likeliest(concept).filter_map(|node| match node {
                    Node::Column(field) if field.role.is_measure() => Some(Operand::of(field)),
                    Node::Figure(Figure::Bare(operand)) => Some(operand),
                    _ => None,
                });
                return operands.map(Node::Hint).collect();
            }
        }]
    }
}

/// Drops the grammar words that are only part of something longer: of a quotation, or of a Chinese
/// word that no other word cuts across.
fn drop_fragments(edges: &mut Vec<Edge>, question: &Question) {
    let crosses =
        |a: &Range<usize>, b: &Range<usize>| a.start < b.start && b.start < a.end && a.end < b.end;
    let is_firm = |edge: &&Edge| edge.cost <= cost::CONCEPT;
    let is_word = |edge: &&Edge| {
        question.atoms[edge.atoms.start].is_ideograph()
            && !edges
                .iter()
                .filter(is_firm)
                .any(|it| crosses(&it.atoms, &edge.atoms) || crosses(&edge.atoms, &it.atoms))
    };
    let words: Vec<_> =
        edges.iter().filter(is_firm).filter(is_word).map(|it| it.atoms.clone()).collect();
    let quoted = edges
        .iter()
        .filter(|it| it.cost == cost::QUOTED && matches!(it.nodes[..], [Node::Quoted(_)]));
    let quoted: Vec<_> = quoted.map(|it| it.atoms.clone()).collect();
    edges.retain(|edge| {
        let is_particle = edge.nodes.is_empty()
            || (edge.atoms.len() == 1 && matches!(edge.nodes[..], [Node::Key(_)]));
        let is_quoted = edge.nodes.is_empty() && quoted.contains(&edge.atoms);
        !(is_quoted || is_particle && words.iter().any(|word| is_inside(&edge.atoms, word)))
    });
}

fn is_inside(inner: &Range<usize>, outer: &Range<usize>) -> bool {
    inner != outer && outer.start <= inner.start && inner.end <= outer.end
}
