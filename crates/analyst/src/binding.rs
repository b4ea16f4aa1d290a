//! A model that sees no cell writes the value that it means. This finds that value in the column.

use asktab_protocol::{Catalog, ColumnRef, Failure, Likeness};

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
        [] => catalog.column(at).and_then(|it| asktab_resolver::same_truth(text, it)),
        _ => None,
    })
}
