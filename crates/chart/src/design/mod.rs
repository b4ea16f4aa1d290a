//! A chart as a person puts it together: fields on shelves.

mod filter;
mod query;

use std::collections::BTreeMap;

use asktab_protocol::{ChartKind, ChartSpec, ColumnType, Field};

pub use self::filter::{Filter, Test};
pub use self::query::round_step;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Design {
    pub rows: Rows,
    pub look: Look,
    pub shelves: BTreeMap<Shelf, Field>,
    pub aggregate: Aggregate,
    /// For dates. `None` is the one that suits their span.
    pub bucket: Option<Bucket>,
    pub sort: Sort,
    pub filters: Vec<Filter>,
}

/// What a chart is made from.
#[derive(Debug, Clone, PartialEq)]
pub enum Rows {
    Table(String),
    Query(String),
}

impl Default for Rows {
    fn default() -> Self {
        Self::Table(String::new())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Look {
    #[default]
    Bars,
    StackedBars,
    Line,
    Area,
    Pie,
    Scatter,
    Histogram,
    Box,
    Heatmap,
    Pivot,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shelf {
    X,
    Y,
    Colour,
    Size,
    Facet,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Aggregate {
    #[default]
    Sum,
    Average,
    Median,
    Min,
    Max,
    Count,
    Distinct,
    /// For rows that are figures already. It fails where a group has several.
    AsIs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bucket {
    Year,
    Quarter,
    Month,
    Week,
    Day,
    Hour,
    Exact,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sort {
    /// Names by their figures, and dates and numbers in their own order.
    #[default]
    Usual,
    Largest,
    Smallest,
    Label,
}

/// Why a design gives no chart yet.
#[derive(Debug, Clone, PartialEq)]
pub enum Unfit {
    Empty(Shelf),
    NotNumber(String),
    /// Averages and the like make no whole to stack or to slice.
    NotAdditive,
    /// A filter's value that its column cannot hold.
    Value {
        column: String,
        text: String,
    },
}

impl Look {
    pub fn shelves(self) -> &'static [Shelf] {
        use Shelf::*;
        match self {
            Self::Pie => &[X, Y, Facet],
            Self::Scatter => &[X, Y, Colour, Size, Facet],
            Self::Histogram => &[X, Colour, Facet],
            Self::Pivot => &[X, Y, Colour],
            _ => &[X, Y, Colour, Facet],
        }
    }

    /// The shelf whose field is aggregated. Left empty, it counts rows.
    pub fn figure_shelf(self) -> Option<Shelf> {
        match self {
            Self::Scatter | Self::Histogram | Self::Box => None,
            Self::Heatmap | Self::Pivot => Some(Shelf::Colour),
            _ => Some(Shelf::Y),
        }
    }

    pub fn can_sort(self) -> bool {
        matches!(self, Self::Bars | Self::StackedBars | Self::Pie | Self::Box)
    }

    fn kind(self) -> ChartKind {
        match self {
            Self::Bars | Self::StackedBars => ChartKind::Bar,
            Self::Line => ChartKind::Line,
            Self::Area => ChartKind::Area,
            Self::Pie => ChartKind::Pie,
            Self::Scatter => ChartKind::Scatter,
            Self::Histogram => ChartKind::Histogram,
            Self::Box => ChartKind::Box,
            Self::Heatmap => ChartKind::Heatmap,
            Self::Pivot => ChartKind::Pivot,
        }
    }
}

impl Design {
    /// Starts from the chart that a query's result has now, if any.
    pub fn over_result(sql: String, columns: &[Field], spec: Option<&ChartSpec>) -> Self {
        let look = match spec.map(|spec| spec.kind) {
            Some(ChartKind::Line) => Look::Line,
            Some(ChartKind::Area) => Look::Area,
            Some(ChartKind::Pie) => Look::Pie,
            Some(ChartKind::Scatter) => Look::Scatter,
            _ => Look::Bars,
        };
        let names = spec.into_iter().flat_map(|it| {
            [
                (Shelf::X, Some(&it.x)),
                (Shelf::Y, it.y.first()),
                (Shelf::Colour, it.series.as_ref()),
                (Shelf::Facet, it.facet.as_ref()),
            ]
        });
        let field =
            |name: Option<&String>| columns.iter().find(|it| Some(&it.name) == name).cloned();
        let shelves = names.filter_map(|(shelf, name)| Some((shelf, field(name)?))).collect();
        let (aggregate, bucket) = if spec.is_some() {
            (Aggregate::AsIs, Some(Bucket::Exact))
        } else {
            Default::default()
        };
        Self { rows: Rows::Query(sql), look, shelves, aggregate, bucket, ..Self::default() }
    }

    /// Changes the data, and keeps what its `fields` have too.
    pub fn set_rows(&mut self, fields: &[Field], rows: Rows) {
        self.shelves.retain(|_, field| fields.contains(field));
        self.filters.retain(|filter| fields.contains(&filter.field));
        if matches!(rows, Rows::Table(_)) && self.aggregate == Aggregate::AsIs {
            (self.aggregate, self.bucket) = Default::default();
        }
        self.rows = rows;
    }

    /// Changes the look, and moves the figure to the shelf where the new look wants it.
    pub fn set_look(&mut self, look: Look) {
        let is_grid = |look: Look| look.figure_shelf() == Some(Shelf::Colour);
        if is_grid(look) != is_grid(self.look) {
            let taken = [Shelf::Y, Shelf::Colour].map(|shelf| self.shelves.remove(&shelf));
            let swapped = [Shelf::Colour, Shelf::Y].into_iter().zip(taken);
            self.shelves.extend(swapped.filter_map(|(shelf, field)| Some((shelf, field?))));
        }
        self.look = look;
    }

    fn field(&self, shelf: Shelf) -> Option<&Field> {
        self.shelves.get(&shelf).filter(|_| self.look.shelves().contains(&shelf))
    }

    fn required(&self, shelf: Shelf) -> Result<&Field, Unfit> {
        self.field(shelf).ok_or(Unfit::Empty(shelf))
    }

    /// The fields that group the rows.
    fn labels(&self) -> impl Iterator<Item = (Shelf, &Field)> {
        let is_label = |shelf: &Shelf| match (self.look, *shelf) {
            (Look::Scatter, shelf) => matches!(shelf, Shelf::Colour | Shelf::Facet),
            (Look::Box, shelf) => shelf != Shelf::Y,
            (look, shelf) => look.figure_shelf() != Some(shelf),
        };
        self.look
            .shelves()
            .iter()
            .copied()
            .filter(is_label)
            .filter_map(|shelf| Some((shelf, self.field(shelf)?)))
    }

    pub fn has_dates(&self) -> bool {
        self.labels().any(|(_, field)| field.kind.is_temporal())
    }
}

fn number(field: &Field) -> Result<&Field, Unfit> {
    match field.kind {
        ColumnType::Number => Ok(field),
        _ => Err(Unfit::NotNumber(field.name.clone())),
    }
}
