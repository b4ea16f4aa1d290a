use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChartKind {
    #[default]
    Bar,
    Line,
    Area,
    Pie,
    Scatter,
    Histogram,
    /// `y` names the minimum, the three quartiles and the maximum.
    Box,
    /// `x` runs across and `series` down, and `y` is the figure in each cell.
    Heatmap,
    /// A heatmap's cells, written out as a table.
    Pivot,
    /// Each row's `y` starts where the one before ended, and the last row is their total.
    Waterfall,
    /// Bars of `y`, and a line of `apart` on an axis of its own.
    Combo,
    /// `x` names countries.
    Map,
}

/// What to draw from a result, whose columns it names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChartSpec {
    pub kind: ChartKind,
    pub x: String,
    pub y: Vec<String>,
    /// The column whose values split the rows into series.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
    /// The column whose values split the rows into panels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facet: Option<String>,
    /// The column that sizes a scatter's points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stacked: bool,
    /// Figures on too different a scale to share the axis of `y`. Each gets a panel.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub apart: Vec<String>,
    /// A pivot's column that marks its totals: 1 over `x`, 2 over `series`, 3 over both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub totals: Option<String>,
    /// The columns of the lower and upper edge of a band around a line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub band: Option<[String; 2]>,
    /// A column whose figures are marked on a line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marks: Option<String>,
    /// A column of text that is written at each mark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark_labels: Option<String>,
    /// How many rows the drawn ones were picked from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampled_from: Option<u64>,
}
