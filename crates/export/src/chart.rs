//! A spreadsheet's own chart, which follows the sheet's cells.

use asktab_protocol::{ChartKind, ChartSpec, Field};
use rust_xlsxwriter::{Chart, ChartType};

/// `None` where a series is not simply a column. `rows` stand under a header, on the sheet `sheet`.
pub(crate) fn native(spec: &ChartSpec, columns: &[Field], sheet: &str, rows: u32) -> Option<Chart> {
    let kind = match spec.kind {
        _ if rows == 0 || spec.series.is_some() || spec.facet.is_some() => return None,
        ChartKind::Bar if spec.stacked => ChartType::ColumnStacked,
        ChartKind::Bar | ChartKind::Histogram | ChartKind::Combo | ChartKind::Map => {
            ChartType::Column
        }
        ChartKind::Line => ChartType::Line,
        ChartKind::Area => ChartType::Area,
        ChartKind::Pie => ChartType::Pie,
        ChartKind::Scatter => ChartType::Scatter,
        ChartKind::Box | ChartKind::Heatmap | ChartKind::Pivot | ChartKind::Waterfall => {
            return None;
        }
    };
    let place = |name: &String| u16::try_from(columns.iter().position(|it| it.name == *name)?).ok();
    let (mut chart, x) = (Chart::new(kind), place(&spec.x)?);
    for name in &spec.y {
        let y = place(name)?;
        let series =
            chart.add_series().set_name((sheet, 0, y)).set_categories((sheet, 1, x, rows, x));
        series.set_values((sheet, 1, y, rows, y));
    }
    Some(chart)
}
