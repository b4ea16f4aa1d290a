//! Picks the rows to draw from a result that is too long to draw whole.

use asktab_protocol::{ChartKind, ChartSpec, ResultSet};
use asktab_sql::quote_name;

use crate::column::Column;

/// A query for rows from all over the result, where its first rows alone would mislead.
///
/// A scatter takes every nth row. A line takes the lowest and the highest row of each stretch, so
/// that no peak is lost.
pub fn thinning(spec: &ChartSpec, result: &ResultSet) -> Option<String> {
    if result.is_complete() {
        return None;
    }
    let (x, room) = (Column::named(result, &spec.x)?, result.head.len() as u64);
    let columns: Vec<String> = Column::all(result).map(|it| quote_name(&it.name())).collect();
    let (columns, place) = (columns.join(", "), quote_name("row's place"));
    let splits = spec.series.iter().chain(&spec.facet).map(|name| quote_name(name) + ", ");
    let (splits, along) = (splits.collect::<String>(), quote_name(&spec.x));
    let numbered = |order: &str| {
        format!("(SELECT *, row_number() OVER ({order}) - 1 AS {place} FROM ({}))", result.sql)
    };
    match spec.kind {
        ChartKind::Scatter => {
            let step = result.row_count.div_ceil(room.max(1));
            let rows = numbered(&format!("ORDER BY {splits}{along}"));
            Some(format!("SELECT {columns} FROM {rows} WHERE {place} % {step} = 0"))
        }
        ChartKind::Line | ChartKind::Area if x.is_number() || x.field().kind.is_temporal() => {
            let figures: Vec<&String> = spec.y.iter().chain(&spec.apart).collect();
            // Two rows for each figure, and as much again for stretches that two series share.
            let step = result.row_count.div_ceil((room / (4 * figures.len() as u64).max(1)).max(1));
            let extremes = figures.iter().flat_map(|y| {
                ["ASC", "DESC"].map(|way| {
                    let stretch = format!("PARTITION BY {splits}div({place}, {step})");
                    format!(
                        "row_number() OVER ({stretch} ORDER BY {} {way}, {place}) = 1",
                        quote_name(y)
                    )
                })
            });
            let extremes = extremes.collect::<Vec<_>>().join(" OR ");
            let rows = numbered(&format!("ORDER BY {splits}{along}"));
            Some(format!("SELECT {columns} FROM {rows} QUALIFY {extremes} ORDER BY {along}"))
        }
        _ => None,
    }
}
