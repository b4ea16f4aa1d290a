//! Picks the rows to draw from a result that is too long to draw whole.

use asktab_protocol::{ChartKind, ChartSpec, ResultSet};
use asktab_query::{Expr, Function, Query, RESULT, RowFunction, Select, WindowFunction};
use asktab_semantic::{Aggregate, Comparator};

use crate::column::Column;

const PLACE: &str = "row's place";

/// A query over [`RESULT`] for rows from all over the result, where its first rows alone would mislead.
///
/// A scatter takes every nth row, and the outliers. A line takes the lowest and the highest row of each stretch, so
/// that no peak is lost.
pub fn thinning(spec: &ChartSpec, result: &ResultSet) -> Option<Query> {
    if result.is_complete() {
        return None;
    }
    let (x, room) = (Column::named(result, &spec.x)?, result.head.len() as u64);
    let (place, along) = (Expr::column(PLACE), Expr::column(&spec.x));
    let splits = Vec::from_iter(spec.series.iter().chain(&spec.facet).map(|it| Expr::column(it)));
    let counted =
        Expr::number(1.0).apply(Function::Window(WindowFunction::Running)) - Expr::number(1.0);
    let numbered = Select::of([Expr::Row(Vec::new()).into(), counted.named(PLACE)]);
    let numbered = splits.iter().chain([&along]).cloned().fold(numbered, Select::sort_up);
    let mut picked = Select::of(Column::all(result).map(|it| Expr::column(&it.name())));
    let equal = |left, right| Expr::compare(left, Comparator::Equal, right);
    match spec.kind {
        ChartKind::Scatter => {
            let step = result.row_count.div_ceil((room - room / 5).max(1));
            // By Chebyshev's inequality, at most a tenth of the room lies so far out on each axis.
            let far =
                Expr::number((10.0 * result.row_count as f64 / room.max(1) as f64).sqrt().ceil());
            let outliers = [&spec.x].into_iter().chain(spec.y.first()).map(|name| {
                let of_all = |it| {
                    Expr::Lookup(Select::of([Expr::column(name).apply(it)]).on_table(RESULT).into())
                };
                let distance =
                    (Expr::column(name) - of_all(Aggregate::Average)).apply(RowFunction::Abs);
                Expr::compare(
                    distance,
                    Comparator::Greater,
                    far.clone() * of_all(Aggregate::Deviation),
                )
            });
            let is_nth = equal(place.clone().band(step as f64), place);
            picked = picked.keep(Expr::any([is_nth].into_iter().chain(outliers)));
        }
        ChartKind::Line | ChartKind::Area if x.is_number() || x.field().kind.is_temporal() => {
            let figures: Vec<&String> = spec.y.iter().chain(&spec.apart).collect();
            // Two rows for each figure, and as much again for stretches that two series share.
            let step = result.row_count.div_ceil((room / (4 * figures.len() as u64).max(1)).max(1));
            let stretch = [splits, vec![place.band(step as f64)]].concat();
            let extremes = figures
                .iter()
                .flat_map(|y| [1.0, -1.0].map(|way| Expr::number(way) * Expr::column(y)));
            let position = |it: Expr| {
                it.apply_per(Function::Window(WindowFunction::Position), stretch.clone())
            };
            picked.having = Expr::any(extremes.map(|it| equal(position(it), Expr::number(1.0))));
            picked = picked.sort_up(along);
        }
        _ => return None,
    }
    Some(numbered.on_table(RESULT).pipe(picked))
}
