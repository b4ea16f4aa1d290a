//! Text to a tree, and values into it.

use asktab_protocol::Value as Cell;
use sqlparser::ast::{Expr, Query, Statement, Value};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use crate::syntax::shorten;
use crate::{Refusal, limits};

pub(crate) fn single_query(sql: &str) -> Result<Query, Refusal> {
    if sql.len() > limits::MAX_BYTES {
        return Err(Refusal::PastLimit {
            measure: "long",
            limit: limits::MAX_BYTES,
            what: "bytes",
        });
    }
    let tokens = Tokenizer::new(&GenericDialect, sql)
        .tokenize_with_location()
        .map_err(|error| Refusal::Syntax(error.to_string()))?;
    let tokens = join_bracketed_names(tokens);
    check_numbers(&tokens)?;
    limits::check_tokens(&tokens)?;
    // Other statements are refused unparsed: their grammars are large, and none is ever needed.
    match tokens.iter().map(|token| &token.token).find(|token| !is_filler(token)) {
        None => return Err(Refusal::Empty),
        Some(Token::Word(word)) if !starts_query(&word.value) && is_statement(&word.value) => {
            return Err(Refusal::NotReadOnly(word.value.to_uppercase()));
        }
        Some(_) => {}
    }
    let mut statements = Parser::new(&GenericDialect)
        .with_recursion_limit(2 * limits::MAX_NESTING + 8)
        .with_tokens_with_locations(tokens)
        .parse_statements()
        .map_err(|error| match error {
            ParserError::RecursionLimitExceeded => limits::TOO_NESTED,
            ParserError::TokenizerError(text) | ParserError::ParserError(text) => {
                Refusal::Syntax(shorten(&text))
            }
        })?;
    match (statements.pop(), statements.len()) {
        (None, _) => Err(Refusal::Empty),
        (Some(Statement::Query(query)), 0) => Ok(*query),
        (Some(_), 0) => Err(Refusal::NotReadOnly("another kind of statement".to_owned())),
        (Some(_), others) => Err(Refusal::SeveralStatements(others + 1)),
    }
}

/// The parser would read `2024_sales` as the number 2024 with an alias.
fn check_numbers(tokens: &[TokenWithSpan]) -> Result<(), Refusal> {
    for pair in tokens.windows(2) {
        let joined = match (&pair[0].token, &pair[1].token) {
            (number @ Token::Number(..), word @ Token::Word(_)) => format!("{number}{word}"),
            (number @ Token::Number(_, true), _) => number.to_string(),
            _ => continue,
        };
        return Err(Refusal::Syntax(format!(
            "{} is not a number, and a name that starts with a digit needs double quotes",
            shorten(&joined)
        )));
    }
    Ok(())
}

/// Reads `[Net Sales]` as a name, as SQLite does. There are no arrays to confuse it with.
fn join_bracketed_names(tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    let mut joined: Vec<TokenWithSpan> = Vec::with_capacity(tokens.len());
    let mut opened: Option<usize> = None;
    for token in tokens {
        match (&token.token, opened) {
            (Token::RBracket, Some(start)) => {
                let name: String = joined.drain(start + 1..).map(|part| part.to_string()).collect();
                joined[start].token = Token::make_word(&name, Some('`'));
                opened = None;
                continue;
            }
            (Token::LBracket, None) => opened = Some(joined.len()),
            _ => {}
        }
        joined.push(token);
    }
    joined
}

fn is_filler(token: &Token) -> bool {
    matches!(token, Token::Whitespace(_) | Token::SemiColon)
}

fn starts_query(word: &str) -> bool {
    ["select", "with", "from", "values"].iter().any(|start| word.eq_ignore_ascii_case(start))
}

fn is_statement(word: &str) -> bool {
    sqlparser::keywords::ALL_KEYWORDS.binary_search(&word.to_uppercase().as_str()).is_ok()
}

pub(crate) fn fill_parameters(query: &mut Query, parameters: &[Cell]) -> Result<(), Refusal> {
    let mut missing = None;
    crate::edit_expressions(query, |expr| {
        let Expr::Value(literal) = expr else { return };
        match &mut literal.value {
            Value::Placeholder(name) => match parameter(name, parameters) {
                Some(cell) => *expr = literal_of(cell),
                None => missing = missing.take().or_else(|| Some(shorten(name))),
            },
            // Models often quote a placeholder, as in '$1' or '%$1%'.
            Value::SingleQuotedString(text) => {
                let inner = text.trim_matches('%');
                if let Some(cell) = parameter(inner, parameters) {
                    *text = text.replacen(inner, &cell.to_string(), 1);
                }
            }
            _ => {}
        }
    });
    missing.map_or(Ok(()), |name| Err(Refusal::MissingParameter(name)))
}

fn parameter<'a>(name: &str, parameters: &'a [Cell]) -> Option<&'a Cell> {
    parameters.get(name.strip_prefix('$')?.parse::<usize>().ok()?.checked_sub(1)?)
}

/// A cell as a leaf of the tree.
pub fn literal_of(cell: &Cell) -> Expr {
    let number = |digits: String| {
        let negative = digits.starts_with('-');
        let literal = Expr::value(Value::Number(digits, false));
        // Bare, `a - $1` would print as `a --5`, which starts a comment.
        if negative { Expr::Nested(Box::new(literal)) } else { literal }
    };
    match cell {
        Cell::Bool(value) => Expr::value(Value::Boolean(*value)),
        Cell::Int(value) => number(value.to_string()),
        Cell::Float(value) if value.is_finite() => number(format!("{value:?}")),
        Cell::Text(text) => crate::syntax::text(text),
        Cell::Null | Cell::Float(_) => Expr::value(Value::Null),
    }
}
