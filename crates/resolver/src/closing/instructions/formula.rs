//! "Add a column Margin = Revenue - Cost", in signs or in words.

use asktab_protocol::{Column, Step, Table};

use super::{bare, new_name};
use crate::closing::cues::{Asked, Cue};

const OPERATORS: [(Cue, &str); 4] =
    [(Cue::Plus, "+"), (Cue::Minus, "-"), (Cue::Times, "*"), (Cue::Divided, "/")];

pub fn formula(asked: &Asked, table: &Table) -> Option<Step> {
    // The longest word for an operator that opens this end of the text, with its sign.
    let worded = |rest: &str| {
        let start = asked.text.len() - rest.len();
        let here = |(cue, sign)| {
            asked.spans(cue).filter(move |it| it.start == start).map(move |it| (it.len(), sign))
        };
        OPERATORS.into_iter().flat_map(here).max()
    };
    let computes = |rest: &str| {
        rest.contains(['+', '-', '*', '/', '×', '−', '÷', '('])
            || asked.has(Cue::Adding)
                && rest.char_indices().any(|(at, _)| worded(&rest[at..]).is_some())
    };
    let spoken = || {
        let equals = asked.spans(Cue::Equals).filter(|_| asked.has(Cue::Adding));
        let equals = equals.min_by_key(|it| (it.start, std::cmp::Reverse(it.end)))?;
        Some((&asked.text[..equals.start], &asked.text[equals.end..])).filter(|it| computes(it.1))
    };
    let listed =
        || asked.text.split_once([':', '：']).filter(|it| asked.has(Cue::Adding) && computes(it.1));
    let (head, typed) = asked
        .text
        .split_once(['=', '＝'])
        .or_else(listed)
        .or_else(spoken)
        .filter(|it| !it.0.ends_with(['<', '>', '!']))?;
    let cue = asked.spans(Cue::Adding).filter(|it| it.end <= head.len()).map(|it| it.end).max();
    let last = head.rsplit([':', '：']).next().unwrap_or(head);
    let name = &match last.len() < head.len() {
        true => bare(asked, head.len() - last.len()..head.len(), &[]),
        false => new_name(asked, head.len()),
    };
    if name.is_empty()
        || (cue.is_none()
            && (!computes(typed)
                || table.column(name).is_some()
                || asktab_text::words(name).len() > 4))
    {
        return None;
    }
    // Kazakh puts its verb last.
    let end = asked
        .spans(Cue::Adding)
        .map(|it| it.start)
        .filter(|it| *it > head.len())
        .min()
        .unwrap_or(asked.text.len());
    let end = asked.text[..end].trim_end().trim_end_matches(['.', '。']).len();
    // A header with spaces is quoted for the person.
    let (mut formula, mut rest, mut reads) = (String::new(), typed.trim_start(), false);
    while let Some(letter) = rest.chars().next().filter(|_| asked.text.len() - rest.len() < end) {
        let is_word = |it: char| it.is_alphanumeric() && !asktab_text::is_ideograph(it);
        let starts = |it: &&Column| {
            rest.get(..it.name.len())
                .is_some_and(|own| own.to_lowercase() == it.name.to_lowercase())
                && !rest[it.name.len()..].starts_with(is_word)
        };
        let column = table
            .columns
            .iter()
            .filter(starts)
            .max_by_key(|it| it.name.len())
            .filter(|_| !formula.ends_with(char::is_alphanumeric));
        let closing = rest[letter.len_utf8()..].find(letter).filter(|_| "\"'".contains(letter));
        let (length, written) = match (closing, column, letter) {
            (Some(close), ..) => (close + 2, rest[..close + 2].to_owned()),
            (_, Some(column), _) => (column.name.len(), asktab_sql::quote_name(&column.name)),
            _ if let Some((length, sign)) = worded(rest) => (length, sign.to_owned()),
            (.., '×') => (letter.len_utf8(), "*".to_owned()),
            (.., '−') => (letter.len_utf8(), "-".to_owned()),
            (.., '÷') => (letter.len_utf8(), "/".to_owned()),
            _ => (letter.len_utf8(), letter.to_string()),
        };
        reads |= column.is_some() || letter == '"';
        formula += &written;
        rest = &rest[length..];
    }
    (reads || cue.is_some()).then(|| Step::Formula { name: name.to_owned(), formula })
}
