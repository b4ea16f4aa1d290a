//! Exports joined end to end, whose later headers list the columns in another order.

use crate::layout::Layout;
use crate::row::Row;

/// The columns from one header on.
#[derive(Debug, Clone)]
struct Order {
    line: u64,
    /// For each of the table's columns, its place in these rows. `None` where they are the same.
    places: Option<Vec<Option<usize>>>,
    width: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Orders {
    orders: Vec<Order>,
    /// The first header's names, then those that only later ones have.
    names: Vec<String>,
}

impl Orders {
    /// Takes the rows after `header` to be in its order.
    pub fn start(&mut self, header: &Row, layout: &Layout) {
        let first = &layout.header_rows[0];
        if self.names.is_empty() {
            self.names = first.cells().take(first.extent()).map(Into::into).collect();
        }
        let is_known = |name: &str| first.cells().any(|known| known == name);
        // With nothing moved, a new name is an old column's.
        let is_in_place = header.extent() == first.extent()
            && header.filled().all(|(at, name)| first.cell(at) == name || !is_known(name));
        let places = (!is_in_place).then(|| {
            for (_, name) in header.filled() {
                if !self.names.iter().any(|known| known == name) {
                    self.names.push(name.to_owned());
                }
            }
            self.names.iter().map(|name| header.cells().position(|own| own == name)).collect()
        });
        if places.is_some() || !self.orders.is_empty() {
            self.orders.push(Order { line: header.line, places, width: header.extent() });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.orders.is_empty()
    }

    pub fn name(&self, column: usize) -> Option<&str> {
        self.names.get(column).map(String::as_str)
    }

    #[inline]
    fn at(&self, line: u64) -> Option<&Order> {
        self.orders[..self.orders.partition_point(|it| it.line < line)].last()
    }

    /// The row in the first header's order, unless it is so already.
    #[inline]
    pub fn arrange(&self, row: &Row) -> Option<Row> {
        let Order { places, width, .. } = self.at(row.line)?;
        let unnamed = (*width..row.extent()).map(Some);
        Some(row.picked(places.as_ref()?.iter().copied().chain(unnamed)))
    }

    /// Where a line of the file has a column's cell.
    pub fn place(&self, line: u64, column: usize) -> usize {
        let moved = self.at(line).and_then(|it| *it.places.as_ref()?.get(column)?);
        moved.unwrap_or(column)
    }
}
