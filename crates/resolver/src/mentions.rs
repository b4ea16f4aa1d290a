//! What the word lists find in a question, before any grammar. The trained parser points at these.

use std::ops::Range;

use asktab_protocol::{Catalog, ColumnRef, Value, ValueMatch};

use crate::grammar::Node;
use crate::resolve::{opening, scopes};
use crate::scan::{Edge, Lattice, Question, cost};
use crate::schema::{Figure, Schema};

/// One possible meaning of one stretch. Stretches overlap, and most have several meanings.
#[derive(Debug, Clone, PartialEq)]
pub struct Mention {
    /// Byte offsets in the question.
    pub span: Range<usize>,
    pub meaning: Meant,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Meant {
    /// A word of the grammar, by a name that is the same in every language.
    Keyword(String),
    Number(f64),
    Percent(f64),
    Ordinal(u32),
    Year(i32),
    Month(u32),
    /// A month and a day of it.
    Day(u32, u32),
    /// Minutes since midnight.
    Time(u32),
    Quoted,
    Table(String),
    Column {
        column: ColumnRef,
        is_guess: bool,
    },
    /// A verb or an adjective suggests the column, or it is part of a figure that is named.
    Implied(ColumnRef),
    Cell {
        column: ColumnRef,
        value: Value,
        is_guess: bool,
    },
}

pub struct MentionFinder<'a>(Schema<'a>);

impl<'a> MentionFinder<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self(Schema::new(catalog))
    }

    pub fn find(&self, text: &str, matches: &[ValueMatch]) -> Vec<Mention> {
        let question = Question::new(opening(text), matches, self.0.catalog);
        let mut found = Vec::new();
        for scope in &scopes(&self.0) {
            for edge in &Lattice::new(&question, scope, matches).edges {
                let atoms = &question.atoms[edge.atoms.clone()];
                let Some((first, last)) = atoms.first().zip(atoms.last()) else { continue };
                for meaning in meanings(edge) {
                    let mention = Mention { span: first.span.start..last.span.end, meaning };
                    if !found.contains(&mention) {
                        found.push(mention);
                    }
                }
            }
        }
        found
    }
}

fn meanings(edge: &Edge) -> Vec<Meant> {
    let is_guess = edge.is_guess || edge.cost >= cost::CONCEPT_IN_NAME;
    let implied = |all: Vec<&ColumnRef>| all.into_iter().cloned().map(Meant::Implied).collect();
    let of_node = |node: &Node| match node {
        Node::Key(word) | Node::Behind(word) => vec![Meant::Keyword(format!("{word:?}"))],
        Node::Unit(grain) => vec![Meant::Keyword(grain.name().to_owned())],
        Node::Weekdays(days, _) => {
            days.iter().map(|day| Meant::Keyword(format!("weekday {day}"))).collect()
        }
        Node::Number(number) | Node::Scale(number) => vec![Meant::Number(*number)],
        Node::Percent(number) => vec![Meant::Percent(*number)],
        Node::Ordinal(number) => vec![Meant::Ordinal(*number)],
        Node::Year(year) => vec![Meant::Year(*year)],
        Node::Month(month) => vec![Meant::Month(*month)],
        Node::Day(month, day) => vec![Meant::Day(*month, *day)],
        Node::Time(minutes) => vec![Meant::Time(*minutes)],
        Node::Quoted(_) => vec![Meant::Quoted],
        Node::Table(table) => vec![Meant::Table(table.name.clone())],
        Node::Column(field) => vec![Meant::Column { column: field.at.clone(), is_guess }],
        Node::Hint(operand) | Node::Figure(Figure::Bare(operand)) => {
            implied(operand.quantity.columns())
        }
        Node::Figure(Figure::Settled(measure)) => implied(measure.columns()),
        Node::Values(named) => (named.values.iter().cloned())
            .map(|value| Meant::Cell { column: named.field.at.clone(), value, is_guess })
            .collect(),
        _ => Vec::new(),
    };
    match edge.nodes[..] {
        [] => vec![Meant::Keyword("Filler".to_owned())],
        // "10k".
        [Node::Number(number), Node::Scale(scale)] => {
            vec![Meant::Number((number * scale * 1e3).round() / 1e3)]
        }
        _ => edge.nodes.iter().flat_map(of_node).collect(),
    }
}
