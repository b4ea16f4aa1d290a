//! A server's table, and how each of its columns is read.

use crate::drivers::Product;

/// PostgreSQL gives 1,664 columns at most.
const COUNTS_AT_ONCE: usize = 1_000;

pub(crate) struct Source {
    /// Quoted and in full.
    pub path: String,
    pub columns: Vec<SourceColumn>,
}

pub(crate) struct SourceColumn {
    /// Quoted.
    pub name: String,
    /// The template that makes it a value of the engine's type.
    pub reading: &'static str,
    /// A value that fails this template, such as NaN, is read as a blank.
    pub validity: Option<&'static str>,
    pub collation: String,
}

impl Source {
    /// The queries that count the values read as blanks, each with the places of the columns it counts.
    pub fn counts_of_blanked(
        &self,
        product: &Product,
        places: &[usize],
        most_rows: Option<usize>,
    ) -> Vec<(Vec<usize>, String)> {
        let tested = places.iter().filter_map(|at| {
            let SourceColumn { name, validity, .. } = &self.columns[*at];
            Some((*at, name.as_str(), product.fill((*validity)?, &[name])))
        });
        let limit = most_rows.map(|it| format!(" LIMIT {it}")).unwrap_or_default();
        let query = |some: &[(usize, &str, String)]| {
            let counts = some.iter().map(|(_, name, test)| {
                let count = format!("count({name}) - count(CASE WHEN {test} THEN 1 END)");
                product.fill("CAST($0 AS @text)", &[count])
            });
            let sql = format!(
                "SELECT {} FROM (SELECT {} FROM {}{limit}) AS t",
                Vec::from_iter(counts).join(", "),
                Vec::from_iter(some.iter().map(|it| it.1)).join(", "),
                self.path
            );
            (some.iter().map(|it| it.0).collect(), sql)
        };
        Vec::from_iter(tested).chunks(COUNTS_AT_ONCE).map(query).collect()
    }
}
