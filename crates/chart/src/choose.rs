//! The chart that suits a result's shape.

use std::collections::HashSet;

use asktab_protocol::{ChartKind, ChartSpec, ResultSet, Value};
use asktab_text::{is_country, senses, words};

use crate::column::Column;

pub(crate) const MAX_SERIES: usize = 12;
pub(crate) const MAX_SLICES: usize = 12;
const MAX_APART: usize = 3;
/// Figures further apart than this do not share an axis: the smaller would lie flat.
pub(crate) const MAX_SCALE_GAP: f64 = 20.0;

/// Gives `wish` where the result can be drawn so, and otherwise what suits it, if anything.
pub fn choose(result: &ResultSet, wish: Option<ChartKind>) -> Option<ChartSpec> {
    wish.and_then(|kind| fit(result, kind)).or_else(|| fit(result, usual_kind(result)?))
}

/// A histogram is left out: only the question tells its bands from any other numbers.
pub fn kinds_that_fit(result: &ResultSet) -> Vec<ChartKind> {
    use ChartKind::*;
    let kinds = [Bar, Line, Area, Pie, Scatter, Combo, Map];
    kinds.into_iter().filter(|kind| fit(result, *kind).is_some()).collect()
}

/// Splits the columns into those that label a row and those that measure it.
fn roles(result: &ResultSet) -> (Vec<Column<'_>>, Vec<Column<'_>>) {
    let (mut labels, mut figures): (Vec<_>, Vec<_>) =
        Column::all(result).partition(|column| !column.is_number() || column.is_time());
    // Grouping by a number, such as cylinders, gives a few whole values that help to name each row.
    if let [first, _, ..] = figures[..]
        && first.is_whole()
        && (2..=60).contains(&first.distinct())
        && keyed(result, &labels).is_none()
        && keyed(result, &[&labels[..], &[first]].concat()).is_some()
    {
        labels.push(figures.remove(0));
    }
    (labels, figures)
}

fn usual_kind(result: &ResultSet) -> Option<ChartKind> {
    let (labels, figures) = roles(result);
    let has_key = keyed(result, &labels).is_some();
    match (&labels[..], &figures[..]) {
        (_, []) => None,
        ([] | [_], [_, _]) if !has_key && result.row_count > 2 => Some(ChartKind::Scatter),
        _ if labels.iter().any(|label| label.is_time() && label.distinct() > 3) => {
            Some(ChartKind::Line)
        }
        ([_], _)
            if figures.iter().any(|it| it.is_share()) && fit(result, ChartKind::Pie).is_some() =>
        {
            Some(ChartKind::Pie)
        }
        _ => Some(ChartKind::Bar),
    }
}

/// The axis and the series that together name each row once.
fn keyed<'a>(
    result: &ResultSet,
    labels: &[Column<'a>],
) -> Option<(Column<'a>, Option<Column<'a>>)> {
    match *labels {
        [x] | [x, _] if x.distinct() == result.head.len() => Some((x, None)),
        [a, b] => {
            let pairs: HashSet<_> =
                a.cells().zip(b.cells()).map(|(a, b)| format!("{a}\0{b}")).collect();
            let b_is_axis = (b.is_time(), b.distinct()) > (a.is_time(), a.distinct());
            let (x, series) = if b_is_axis { (b, a) } else { (a, b) };
            let fits = pairs.len() == result.head.len() && series.distinct() <= MAX_SERIES;
            fits.then_some((x, Some(series)))
        }
        _ => None,
    }
}

/// The lower ends of bands, perhaps a label, and counts.
fn histogram(result: &ResultSet) -> Option<ChartSpec> {
    let (x, series, count) = match Column::all(result).collect::<Vec<_>>()[..] {
        [x, count] if x.distinct() == result.head.len() => (x, None, count),
        [x, series, count] if series.distinct() <= MAX_SERIES => (x, Some(series.name()), count),
        _ => return None,
    };
    let fits = x.bands().is_some() && count.is_whole() && count.can_be_sliced();
    fits.then(|| ChartSpec {
        kind: ChartKind::Histogram,
        x: x.name(),
        y: vec![count.name()],
        series,
        ..ChartSpec::default()
    })
}

/// By its header, or by most of its first cells.
fn names_countries(column: Column) -> bool {
    let is_header = senses(&words(&column.name())).iter().any(|it| it.starts_with("country"));
    let first = Vec::from_iter(column.cells().filter_map(Value::as_str).take(20));
    !first.is_empty()
        && (is_header || 2 * first.iter().filter(|it| is_country(&words(it))).count() > first.len())
}

fn fit(result: &ResultSet, kind: ChartKind) -> Option<ChartSpec> {
    // These come only from the editor or an analysis, which writes the query to suit them.
    if result.head.is_empty()
        || matches!(
            kind,
            ChartKind::Box | ChartKind::Heatmap | ChartKind::Pivot | ChartKind::Waterfall
        )
    {
        return None;
    }
    if kind == ChartKind::Scatter {
        let mut numbers = Column::all(result).filter(|column| column.is_number());
        let (x, y) = numbers.next().zip(numbers.next()).filter(|_| result.row_count > 1)?;
        let most = MAX_SERIES.min(result.head.len() / 2);
        let series = Column::all(result).find(|it| !it.is_number() && it.distinct() <= most);
        return Some(ChartSpec {
            kind,
            x: x.name(),
            y: vec![y.name()],
            series: series.map(Column::name),
            ..ChartSpec::default()
        });
    }
    if kind == ChartKind::Histogram {
        return histogram(result);
    }
    let (labels, figures) = roles(result);
    let (x, series) = keyed(result, &labels)?;
    let first = *figures.first()?;
    let mut apart = Vec::new();
    let y = match kind {
        ChartKind::Pie => {
            let slices = figures.iter().find(|figure| figure.is_share()).unwrap_or(&first);
            let fits = series.is_none() && (2..=MAX_SLICES).contains(&result.head.len());
            (fits && slices.can_be_sliced()).then(|| vec![slices.name()])?
        }
        ChartKind::Combo => {
            let line = figures.get(1).filter(|_| series.is_none() && x.distinct() > 1)?;
            apart.push(line.name());
            vec![first.name()]
        }
        ChartKind::Map => (series.is_none() && names_countries(x)).then(|| vec![first.name()])?,
        ChartKind::Line | ChartKind::Area if x.distinct() < 2 => return None,
        _ if series.is_some() => vec![first.name()],
        _ => {
            let in_scale = |figure: &&Column| {
                let (a, b) = (first.magnitude(), figure.magnitude());
                a.max(b) <= MAX_SCALE_GAP * a.min(b) || figure.field() == first.field()
            };
            let (near, far): (Vec<&Column>, Vec<_>) = figures.iter().partition(in_scale);
            apart = far.iter().take(MAX_APART).map(|figure| figure.name()).collect();
            near.iter().take(MAX_SERIES).map(|figure| figure.name()).collect()
        }
    };
    Some(ChartSpec {
        kind,
        x: x.name(),
        y,
        series: series.map(Column::name),
        apart,
        ..ChartSpec::default()
    })
}
