//! Cuts the text into tokens.

use asktab_protocol::Value;
use asktab_semantic::{Grain, Period};

use super::{KEYWORDS, continues_word, starts_word};
use crate::diagnostic::Result;
use crate::{Cause, Diagnostic, When};

/// Longest first, where one starts another.
const SYMBOLS: [&str; 17] =
    ["!=", "<=", ">=", "=", "<", ">", "+", "-", "*", "/", "(", ")", "{", "}", ",", ".", "|"];
/// How much of the text a syntax error quotes, in characters.
const QUOTED: usize = 24;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token<'a> {
    /// A keyword or a symbol.
    Fixed(&'static str),
    Word(&'a str),
    QuotedName(String),
    Literal(Value),
    Period(When),
    End,
}

/// `offset` is in bytes.
pub(super) fn syntax_error(text: &str, offset: usize, expected: &'static str) -> Diagnostic {
    let at = text[..offset].chars().count() + 1;
    let part = match text[offset..].trim() {
        "" => String::from_iter(text.chars().skip(at.saturating_sub(QUOTED))),
        rest => rest.chars().take(QUOTED).collect(),
    };
    Cause::Syntax { at, expected }.at(part)
}

/// Each with its offset. The last is `End`.
pub(super) fn tokens(text: &str) -> Result<Vec<(usize, Token<'_>)>> {
    let (mut found, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let offset = text.len() - rest.len();
        let (token, length) = token(rest).map_err(|it| syntax_error(text, offset, it))?;
        found.push((offset, token));
        rest = rest[length..].trim_start();
    }
    found.push((text.len(), Token::End));
    Ok(found)
}

/// The first token and its length, or what was expected.
fn token(text: &str) -> std::result::Result<(Token<'_>, usize), &'static str> {
    let run = |fits: fn(char) -> bool| &text[..text.find(|it| !fits(it)).unwrap_or(text.len())];
    if text.starts_with('\'') {
        let (content, length) = quoted(text, '\'').ok_or("'…'")?;
        Ok((Token::Literal(Value::Text(content)), length))
    } else if text.starts_with('"') {
        let (name, length) = quoted(text, '"').filter(|it| !it.0.is_empty()).ok_or("\"…\"")?;
        Ok((Token::QuotedName(name), length))
    } else if text.starts_with(|it: char| it.is_ascii_digit()) {
        let digits = run(|it| it.is_ascii_digit());
        let dashed = run(|it| it.is_ascii_digit() || it == '-' || it == 'Q').trim_end_matches('-');
        if digits.len() == 4 && dashed.len() > 4 {
            return Ok((period(dashed).ok_or("2026-Q1, 2026-03, 2026-03-31")?, dashed.len()));
        }
        let written = run(|it| it.is_ascii_digit() || it == '.');
        let fraction = || written.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::Float);
        let number = written.parse().ok().map(Value::Int).or_else(fraction);
        Ok((Token::Literal(number.ok_or("12, 1.5")?), written.len()))
    } else if text.starts_with(starts_word) {
        let word = run(continues_word);
        let keyword = KEYWORDS.into_iter().find(|it| *it == word);
        Ok((keyword.map_or(Token::Word(word), Token::Fixed), word.len()))
    } else {
        let symbol = SYMBOLS.into_iter().find(|it| text.starts_with(it)).ok_or("\"…\", '…'")?;
        Ok((Token::Fixed(symbol), symbol.len()))
    }
}

fn period(text: &str) -> Option<Token<'static>> {
    let period = Period::parse(text)?;
    let when = When::Fixed(period.grain().filter(|it| *it != Grain::Week)?, period.start?);
    (when.to_string() == text).then_some(Token::Period(when))
}

/// What stands between the quotes, where a doubled one is itself, and the length with them.
fn quoted(text: &str, quote: char) -> Option<(String, usize)> {
    let mut content = String::new();
    let mut characters = text.char_indices().skip(1).peekable();
    while let Some((at, character)) = characters.next() {
        if character == quote && characters.next_if(|it| it.1 == quote).is_none() {
            return Some((content, at + 1));
        }
        content.push(character);
    }
    None
}
