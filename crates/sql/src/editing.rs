//! What an editor needs of a query that is still being typed.

use std::ops::Range;

use asktab_protocol::Catalog;
use sqlparser::dialect::GenericDialect;
use sqlparser::tokenizer::{Location, Token, Tokenizer, Whitespace};

use crate::syntax::same_name;
use crate::{AGGREGATES, Refusal, SCALARS, WINDOWS, limits, quote_name};

const MAX_COMPLETIONS: usize = 8;
/// The parser knows hundreds more, which would colour names such as Date and Value.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "SELECT", "FROM", "WHERE", "GROUP", "ORDER", "BY", "HAVING", "LIMIT", "OFFSET", "AS", "AND", "OR",
    "NOT", "NULL", "IS", "IN", "LIKE", "ILIKE", "BETWEEN", "CASE", "WHEN", "THEN", "ELSE", "END", "JOIN",
    "LEFT", "RIGHT", "INNER", "FULL", "CROSS", "ON", "USING", "WITH", "UNION", "ALL", "EXCEPT",
    "INTERSECT", "DISTINCT", "ASC", "DESC", "OVER", "PARTITION", "FILTER", "QUALIFY", "CAST",
    "EXISTS", "INTERVAL", "TRUE", "FALSE",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colour {
    Keyword,
    Function,
    Literal,
    Comment,
}

/// The tokens up to the first that is broken, with their places in bytes.
fn tokens(sql: &str) -> Vec<(Range<usize>, Token)> {
    let mut found = Vec::new();
    if sql.len() <= limits::MAX_BYTES {
        Tokenizer::new(&GenericDialect, sql).tokenize_with_location_into_buf(&mut found).ok();
    }
    let (mut letters, mut at, mut offset) = (sql.chars(), Location::new(1, 1), 0);
    let placed = found.into_iter().map(|token| {
        let start = offset;
        while at < token.span.end
            && let Some(letter) = letters.next()
        {
            offset += letter.len_utf8();
            at = if letter == '\n' {
                Location::new(at.line + 1, 1)
            } else {
                Location::new(at.line, at.column + 1)
            };
        }
        (start..offset, token.token)
    });
    placed.collect()
}

pub fn colours(sql: &str) -> Vec<(Range<usize>, Colour)> {
    let colour = |(span, token): (Range<usize>, Token)| {
        let colour = match token {
            Token::Word(word) if word.quote_style.is_some() => return None,
            Token::Word(word) if KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(&word.value)) => {
                Colour::Keyword
            }
            Token::Word(_) if sql[span.end..].starts_with('(') => Colour::Function,
            Token::Number(..) | Token::SingleQuotedString(_) => Colour::Literal,
            Token::Whitespace(
                Whitespace::SingleLineComment { .. } | Whitespace::MultiLineComment(_),
            ) => Colour::Comment,
            _ => return None,
        };
        Some((span, colour))
    };
    tokens(sql).into_iter().filter_map(colour).collect()
}

/// Where the word that ends `before` starts, and the names, functions and keywords that finish it.
pub fn completions(before: &str, catalog: &Catalog) -> (usize, Vec<String>) {
    let whole = tokens(before);
    let read = whole.last().map_or(0, |(span, _)| span.end);
    let (start, typed) = match (before[read..].strip_prefix('"'), whole.last()) {
        (Some(open_name), _) => (read, open_name),
        (None, Some((span, Token::Word(word))))
            if read == before.len() && word.quote_style.is_none() =>
        {
            (span.start, &before[span.clone()])
        }
        _ => return (before.len(), Vec::new()),
    };
    let columns = catalog.tables.iter().flat_map(|table| &table.columns).map(|it| &it.name);
    let names = columns.chain(catalog.tables.iter().map(|table| &table.name));
    let functions =
        [AGGREGATES, WINDOWS, SCALARS].into_iter().flatten().map(|it| (*it, format!("{it}(")));
    let words =
        KEYWORDS.iter().map(|it| (*it, (*it).to_owned())).chain(functions).filter(|_| start < read);
    let (typed, mut offered) = (typed.to_lowercase(), Vec::new());
    for (word, written) in names.map(|it| (it.as_str(), quote_name(it))).chain(words) {
        let is_new = written.to_lowercase() != typed && !offered.contains(&written);
        if word.to_lowercase().starts_with(&typed) && is_new && offered.len() < MAX_COMPLETIONS {
            offered.push(written);
        }
    }
    (start, offered)
}

impl Refusal {
    /// The part of `sql` that is at fault, where one can be named.
    pub fn place(&self, sql: &str) -> Option<Range<usize>> {
        let mut tokens = tokens(sql).into_iter();
        match self {
            Self::UnknownTable { name, .. }
            | Self::UnknownColumn { name, .. }
            | Self::AmbiguousColumn(name)
            | Self::UnknownFunction(name)
            | Self::NotReadOnly(name) => tokens
                .find(|(_, it)| matches!(it, Token::Word(word) if same_name(&word.value, name)))
                .map(|it| it.0),
            // The parser gives its place only in words.
            Self::Syntax(message) => {
                let (line, column) = message.rsplit_once("Line: ")?.1.split_once(", Column: ")?;
                let (line, column): (usize, usize) = (line.parse().ok()?, column.parse().ok()?);
                let before: usize =
                    sql.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
                let start = before + sql[before..].char_indices().nth(column.checked_sub(1)?)?.0;
                Some(
                    tokens
                        .find(|(span, _)| span.start == start)
                        .map_or(start..sql.len(), |it| it.0),
                )
            }
            _ => None,
        }
    }
}
