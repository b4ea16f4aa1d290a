//! What the network writes, and its text form.

use std::ops::Range;

use asktab_query::{Cause, Query};
use asktab_sql::{quote_name, quote_text};
use serde::Serialize;

use crate::Input;
use crate::input::Target;

/// The whole of a request that the tables cannot answer.
pub const NONE: &str = "none";

#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Token {
    /// A keyword, a sign, a small number, a task with its colon or a function with its bracket.
    Word(String),
    Item(usize),
    /// Bytes of the question, as a text or as a new name.
    Quotation(Range<usize>),
}

/// Where the text has got to within one query.
#[derive(Default)]
struct Place {
    brackets: usize,
    has_table: bool,
    /// A name is a result's column here, or stands for that of each table side by side.
    has_bare_names: bool,
}

pub fn render(tokens: &[Token], input: &Input) -> String {
    let (mut text, mut place, mut enclosing) = (String::new(), Place::default(), Vec::new());
    for token in tokens {
        let written = match token {
            Token::Word(word) => {
                match word.as_str() {
                    "from" => place.has_table = true,
                    "by" | "where" if place.brackets == 0 && !place.has_table => {
                        place.has_bare_names = true;
                    }
                    "|" => place.has_bare_names = true,
                    "{" => enclosing.push(std::mem::take(&mut place)),
                    "}" => place = enclosing.pop().unwrap_or_default(),
                    ")" => place.brackets = place.brackets.saturating_sub(1),
                    word => place.brackets += usize::from(word.ends_with('(')),
                }
                word.clone()
            }
            Token::Quotation(span) if text.ends_with(" as ") => {
                quote_name(&input.text[span.clone()])
            }
            Token::Quotation(span) => quote_text(&input.text[span.clone()]),
            Token::Item(item) => match &input.items[*item].target {
                Target::Table(name) => quote_name(name),
                Target::Column { at, is_shared: true }
                    if !place.has_bare_names && !text.ends_with(". ") =>
                {
                    format!("{}.{}", quote_name(&at.table), quote_name(&at.column))
                }
                Target::Column { at, .. } => quote_name(&at.column),
                Target::Cell { value, .. } => quote_text(value),
                Target::Literal(text) => text.clone(),
                Target::Earlier => String::new(),
            },
        };
        text.extend([&written, " "]);
    }
    text.trim_end().to_owned()
}

/// Whether a request could start so. The language's own parser decides.
pub(crate) fn is_viable(tokens: &[Token], input: &Input) -> bool {
    let query = match tokens {
        [Token::Word(first), rest @ ..] if first == NONE => return rest.is_empty(),
        [Token::Word(task), rest @ ..] if task.ends_with(':') => rest,
        all => all,
    };
    let text = render(query, input);
    match text.parse::<Query>().map_err(|it| it.cause) {
        Err(Cause::Syntax { at, .. }) => at > text.chars().count(),
        // The rest of a call's arguments may be still to come.
        Ok(_) | Err(Cause::Arguments { .. }) => true,
        Err(_) => false,
    }
}
