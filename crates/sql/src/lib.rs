//! The guard. SQL from anywhere passes here, and only one read-only query over loaded tables,
//! with known functions, comes out.

mod bind;
mod dialect;
mod drill;
mod edit;
mod editing;
mod formula;
mod functions;
mod layout;
pub mod limits;
mod mask;
mod parse;
mod refusal;
mod shape;
mod stand_in;
mod syntax;
mod vet;
mod walk;

use asktab_protocol::{Catalog, Need, Value};
use sqlparser::ast::Query;

pub use drill::FigureSource;
pub use edit::{edit, edit_expressions};
pub use editing::{Colour, colours, completions};
pub use formula::{Formula, formula};
pub use functions::{AGGREGATES, SCALARS, WINDOWS};
pub use parse::literal_of;
pub use refusal::Refusal;
pub use shape::{Added, Shape};
pub use stand_in::{rename_tables, tables_read, with_stand_ins};
pub use syntax::{literal, operand, print, print_part, quote_name, quote_text, same_name};

/// A query that passed the guard. Nothing else can make one.
#[derive(Debug, Clone)]
pub struct CheckedQuery {
    query: Query,
    columns: Vec<String>,
    needs: Vec<Need>,
}

impl CheckedQuery {
    /// The tree to run. Values are leaves in it, so no text is parsed a second time.
    pub fn tree(&self) -> &Query {
        &self.query
    }

    /// The names of the result's columns, all different.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The loaded tables that it reads, by name, with the columns that it uses.
    pub fn needs(&self) -> &[Need] {
        &self.needs
    }

    /// The query as text, which the guard reads back to the same tree.
    pub fn sql(&self) -> String {
        syntax::print(&self.query, true)
    }
}

/// Checks `sql` against the loaded tables, fills in `$1`, `$2`… from `parameters`, and rewrites
/// other databases' spellings into the engine's.
pub fn check(sql: &str, parameters: &[Value], catalog: &Catalog) -> Result<CheckedQuery, Refusal> {
    let mut query = parse::single_query(sql)?;
    limits::check_tree(&query)?;
    parse::fill_parameters(&mut query, parameters)?;
    // Binding adds aliases, and a column that shares an alias's name is written with its table.
    // So only the second round gives the text that reads back unchanged.
    let (mut columns, mut needs) = Default::default();
    for _ in 0..2 {
        (columns, needs) = bind::bind(&mut query, catalog)?;
        limits::check_tree(&query)?;
    }
    limits::check_doubling(&query)?;
    Ok(CheckedQuery { query, columns, needs })
}
