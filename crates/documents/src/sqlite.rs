//! The tables of an SQLite database, with their foreign keys. Views are not run.

use std::io::Read;

use asktab_protocol::{ColumnRef, Extract, HeaderChoice, Part, ReadOptions, TypeChoice};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, MAIN_DB};

use crate::{Unreadable, csv};

pub const MAX_TABLES: usize = 100;
/// Where the header says that a write-ahead log is in use, which a database in memory cannot have.
const JOURNAL_VERSIONS: std::ops::Range<usize> = 18..20;

const TABLES: &str = "SELECT name FROM pragma_table_list
    WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY name";
/// Those of one column. With no target, a key points at the other table's primary key.
const KEYS: &str = "SELECT k.\"from\", t.name, c.name FROM pragma_foreign_key_list(?1) k
    JOIN pragma_table_list t ON t.name = k.\"table\" COLLATE NOCASE
    JOIN pragma_table_info(t.name) c ON coalesce(c.name = k.\"to\" COLLATE NOCASE, c.pk = 1)
    GROUP BY k.id HAVING count(*) = 1";

impl From<rusqlite::Error> for Unreadable {
    fn from(error: rusqlite::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

pub fn extracts(file_name: &str, bytes: &[u8]) -> Result<Vec<Extract>, Unreadable> {
    let rest = bytes.get(JOURNAL_VERSIONS.end..).unwrap_or_default();
    let start = bytes.get(..JOURNAL_VERSIONS.start).unwrap_or_default();
    let mut database = Connection::open_in_memory()?;
    database.pragma_update(None, "trusted_schema", false)?;
    let without_log = start.chain([1, 1].as_slice()).chain(rest);
    database.deserialize_read_exact(MAIN_DB, without_log, bytes.len(), true)?;
    let names: Vec<String> =
        database.prepare(TABLES)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    if names.len() > MAX_TABLES {
        return Err(Unreadable::TooManyTables);
    }
    let tables = names.into_iter().filter_map(|it| table(&database, it, file_name).transpose());
    let tables = tables.collect::<Result<Vec<_>, _>>()?;
    if tables.is_empty() { Err(Unreadable::NoRows) } else { Ok(tables) }
}

/// `None` for a table with no rows.
fn table(database: &Connection, name: String, label: &str) -> rusqlite::Result<Option<Extract>> {
    let mut all = database.prepare(&format!("SELECT * FROM \"{}\"", name.replace('"', "\"\"")))?;
    let header = Vec::from_iter(all.column_names().map(String::from));
    let (mut rows, width) = (all.query([])?, header.len());
    let (mut grid, mut has_fractions) = (vec![header], vec![false; width]);
    while let Some(row) = rows.next()? {
        let cell = |at: usize| match row.get_ref_unwrap(at) {
            ValueRef::Null | ValueRef::Blob(_) => String::new(),
            ValueRef::Integer(it) => it.to_string(),
            ValueRef::Real(it) => {
                has_fractions[at] = true;
                it.to_string()
            }
            ValueRef::Text(it) => String::from_utf8_lossy(it).into_owned(),
        };
        grid.push((0..width).map(cell).collect());
    }
    let key = |row: &rusqlite::Row| {
        Ok((row.get(0)?, ColumnRef { table: row.get(1)?, column: row.get(2)? }))
    };
    let fractions = (0..width).filter(|it| has_fractions[*it]);
    let options = ReadOptions {
        separator: Some(','),
        header: Some(HeaderChoice::Line(1)),
        types: fractions.map(|it| (it, TypeChoice::DecimalPoint)).collect(),
        keeps_blanks: true,
        foreign_keys: database.prepare(KEYS)?.query_map([&name], key)?.collect::<Result<_, _>>()?,
        ..ReadOptions::default()
    };
    let part = Part { label: label.to_owned(), options };
    Ok((grid.len() > 1).then(|| Extract { name, part, content: csv(&grid) }))
}
