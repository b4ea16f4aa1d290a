//! The last request as items, so that a follow-up can keep some of it.

use asktab_query::Request;

use super::{Input, Item, Tables, Target};
use crate::labels::{Symbol, symbols};

/// A longer request is not followed up on.
const MOST_TOKENS: usize = 48;
const CLAUSES: [&str; 8] = ["by", "where", "having", "sort", "top", "bottom", "first", "last"];

pub(super) fn add(input: &mut Input, tables: &Tables, last: &Request) {
    let Some(symbols) = symbols(last, tables).ok().filter(|it| it.len() <= MOST_TOKENS) else {
        return;
    };
    let (mut column, mut clause, mut before) = (None, "items", None);
    for (position, symbol) in symbols.iter().enumerate() {
        let meant = match symbol {
            Symbol::Word(word) => {
                clause = CLAUSES.into_iter().find(|it| it == word).unwrap_or(clause);
                None
            }
            Symbol::Table(name) => input.find(&Target::Table(name.clone())),
            Symbol::Column(at) => {
                column = input.column(at);
                column
            }
            Symbol::Literal(text) => Some(input.add(Target::Literal(text.clone()), "", "literal")),
            Symbol::Text(text) | Symbol::Part(text) => column.map(|it| input.add_cell(it, text)),
            Symbol::Alias(_) => None,
        };
        let place = input.add(Target::Earlier, "", "earlier");
        input.mark(place, format!("at {position}"));
        input.mark(place, format!("in {clause}"));
        if let Symbol::Word(word) | Symbol::Literal(word) = symbol {
            input.mark(place, format!("wrote {word}"));
        }
        if let Some(meant) = meant {
            input.relate(place, meant, "points at");
            input.mark(meant, format!("was in {clause}"));
        }
        if let Some(before) = before.replace(place) {
            input.relate(place, before, "follows");
        }
    }
}

impl Item {
    /// Whether the last request has it.
    pub(crate) fn was_used(&self) -> bool {
        self.features.iter().any(|it| it.starts_with("was in"))
    }
}
