//! A model that sees no cell writes the value that it means. This finds that value in the column.

use asktab_protocol::{Catalog, Column, ColumnRef, Distribution, Failure, Likeness};

use crate::Database;

/// `None` unless exactly one value is the text in another spelling or language.
pub(crate) async fn sure_value(
    database: &impl Database,
    catalog: &Catalog,
    at: &ColumnRef,
    text: &str,
) -> Result<Option<String>, Failure> {
    let mut found = database.matches(text).await?;
    found.retain(|it| {
        it.column == *at && it.span == (0..text.len()) && it.likeness <= Likeness::Translated
    });
    let best = found.iter().map(|it| it.likeness).min();
    found.retain(|it| Some(it.likeness) == best);
    Ok(match &found[..] {
        [only] => Some(only.value.clone()),
        [] => catalog.column(at).and_then(|column| {
            let spelt = asktab_resolver::truth(text).map(|it| if it { "yes" } else { "no" });
            asktab_resolver::same_truth(text, column)
                .or_else(|| code_for(spelt.unwrap_or(text), column))
        }),
        _ => None,
    })
}

/// In a column of a few codes in capitals, the only one that is made of the word's letters: `ENT`, `BGR`, `Y`.
fn code_for(word: &str, column: &Column) -> Option<String> {
    let Distribution::Top(top) = &column.stats.distribution else { return None };
    let word = Some(word.to_uppercase()).filter(|it| it.chars().all(char::is_alphabetic))?;
    let is_code =
        |it: &(String, u64)| it.0.chars().count() <= 4 && it.0.chars().all(char::is_uppercase);
    let shortens = |code: &&String| {
        let mut letters = word.chars();
        code.chars().next() == word.chars().next()
            && code.chars().all(|own| letters.any(|it| it == own))
    };
    let mut found = top.iter().map(|it| &it.0).filter(shortens);
    let are_codes = column.stats.distinct == Some(top.len() as u64) && top.iter().all(is_code);
    found.next().filter(|_| are_codes && found.next().is_none()).cloned()
}
