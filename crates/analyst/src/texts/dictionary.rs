//! Finds what a readme or a data dictionary says of a table's columns. The person confirms it.

use std::collections::BTreeMap;

use asktab_protocol::{Failure, Language, Query, Search, SearchScope, Table};
use asktab_query::sql::Select;

use crate::Database;

const MOST_LINES: usize = 1_000;
const LONGEST_DESCRIPTION: usize = 300;
/// What may stand between a column's name and its description.
const MARKS: [char; 8] = [':', '：', '-', '–', '—', '=', '|', '\t'];

#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize)]
pub struct Descriptions {
    /// The document or table that they are from.
    pub source: String,
    pub columns: BTreeMap<String, String>,
}

/// From the source that describes the most of the table's columns, if any describes two.
pub async fn descriptions(
    database: &impl Database,
    table: &Table,
) -> Result<Option<Descriptions>, Failure> {
    let (catalog, mut sources) = (database.catalog(), Vec::new());
    for other in catalog
        .tables
        .iter()
        .filter(|it| it.name != table.name && it.has_prose() && it.row_count <= MOST_LINES as u64)
    {
        let mut all = Select::from(&other.name);
        all.all_columns = Some(None);
        let rows =
            database.run(Query::new(asktab_sql::print_part(all.finish(Vec::new())))).await?.head;
        let line = |row: &Vec<asktab_protocol::Value>| {
            Vec::from_iter(row.iter().map(ToString::to_string)).join(" | ")
        };
        sources.push((&other.name, Vec::from_iter(rows.iter().map(line))));
    }
    for document in &catalog.documents {
        let scope = SearchScope {
            source: document.name.clone(),
            terms: Vec::new(),
            filter: None,
            boost: 1.0,
            keeps_all: true,
        };
        let passages = database
            .search(Search { language: Language::English, scopes: vec![scope], limit: MOST_LINES })
            .await?
            .into_iter()
            .map(|it| it.passage);
        let lines = passages.flat_map(|it| {
            let under_heading =
                it.heading.map(|heading| format!("{heading}: {}", it.text.replace('\n', " ")));
            Vec::from_iter(it.text.lines().map(str::to_owned).chain(under_heading))
        });
        sources.push((&document.name, lines.collect()));
    }
    let described = sources.into_iter().map(|(source, lines)| {
        let columns = table.columns.iter().filter_map(|column| {
            Some((column.name.clone(), lines.iter().find_map(|line| entry(line, &column.name))?))
        });
        Descriptions { source: source.clone(), columns: columns.collect() }
    });
    Ok(described
        .filter(|it| it.columns.len() >= table.columns.len().min(2))
        .max_by_key(|it| it.columns.len()))
}

/// "3. `age` (years): how old the client is", or a table's row with the name in a cell of its own.
fn entry(line: &str, column: &str) -> Option<String> {
    let plain = |text: &str| text.to_lowercase().replace('_', " ");
    let is_decoration = |it: char| it.is_whitespace() || "`*\"'“”«»•·".contains(it);
    let cells: Vec<&str> =
        line.split(['|', '\t']).map(|it| it.trim_matches(is_decoration)).collect();
    let description = match cells.iter().take(3).position(|it| plain(it) == plain(column)) {
        Some(place) => cells[place + 1..].iter().max_by_key(|it| it.len())?.to_string(),
        None => {
            let bare = line.trim_start_matches(|it: char| {
                is_decoration(it) || it.is_ascii_digit() || "-.)#".contains(it)
            });
            let (name, rest) = bare.split_at(bare.char_indices().nth(column.chars().count())?.0);
            let rest = rest.trim_start_matches(is_decoration);
            let is_marked = rest.starts_with(['(', '（'])
                || (rest.starts_with(MARKS) && !bare[name.len()..].starts_with('-'));
            (plain(name) == plain(column) && is_marked)
                .then_some(rest)?
                .trim_start_matches(MARKS)
                .trim()
                .to_owned()
        }
    };
    description
        .contains(char::is_alphabetic)
        .then(|| description.chars().take(LONGEST_DESCRIPTION).collect())
}
