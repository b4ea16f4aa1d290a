//! A security's closes and returns, in SQL. Prices are never added up.

use asktab_resolver::outline::Quotes;
use asktab_sql::{quote_name, quote_text};

/// A subquery with a row for each day: `day`, `close` and any `volume`, and `security` where the
/// table has several and none is chosen.
pub(crate) fn closes(table: &str, quotes: &Quotes, chosen: Option<&str>) -> String {
    let (clock, close) = (quote_name(&quotes.clock), quote_name(&quotes.close));
    let volume = quotes.volume.as_ref().map(|it| format!(", sum({}) AS volume", quote_name(it)));
    let (mut security, mut keys, mut test) =
        (String::new(), format!("CAST({clock} AS DATE)"), String::new());
    match (quotes.security.as_deref().map(quote_name), chosen) {
        (Some(column), Some(name)) => test = format!(" AND {column} = {}", quote_text(name)),
        (Some(column), None) => {
            (security, keys) = (format!(", {column} AS security"), format!("{keys}, {column}"))
        }
        (None, _) => {}
    }
    format!(
        "(SELECT CAST({clock} AS DATE) AS day, last_value({close} ORDER BY {clock}) AS close{}{security} FROM {} WHERE {close} > 0 AND {clock} IS NOT NULL{test} GROUP BY {keys})",
        volume.unwrap_or_default(),
        quote_name(table)
    )
}

/// Those rows with the `previous` close, and the `change` from it and the `drawdown` in percent.
pub(crate) fn returns(closes: &str, is_by_security: bool) -> String {
    let window = format!(
        "OVER ({}ORDER BY day)",
        if is_by_security { "PARTITION BY security " } else { "" }
    );
    format!(
        "(SELECT *, 100 * (close / previous - 1) AS change, 100 * (close / peak - 1) AS drawdown FROM (SELECT *, lag(close) {window} AS previous, max(close) {window} AS peak FROM {closes}))"
    )
}

pub(crate) const FIRST_CLOSE: &str = "first_value(close ORDER BY day)";
pub(crate) const LAST_CLOSE: &str = "last_value(close ORDER BY day)";
