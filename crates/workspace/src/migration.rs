//! Saved work of version 1, in which a table is known by its name alone.

use asktab_analyst::Profile;
use asktab_protocol::{Part, Sheet, Step};
use serde::Deserialize;

use crate::saved::stored_profile;
use crate::{Bindings, Entry, FileId, Origin, TableId, TableRecipe, Workspace};

#[derive(Deserialize)]
pub(crate) struct Version1 {
    tables: Vec<Table>,
    #[serde(with = "stored_profile")]
    profile: Profile,
    conversation: Vec<Entry>,
    board: Vec<Entry>,
}

#[derive(Deserialize)]
struct Table {
    name: String,
    origin: Source,
    #[serde(default)]
    steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Source {
    Files { parts: Vec<(Part, FileId)>, sheets: Vec<Sheet> },
    Query { sql: String, units: Vec<Option<String>> },
}

/// Version 1 read 12% in these workbooks as 0.12, and its steps and pins count on that.
fn had_no_formats(part: &Part) -> bool {
    let label = format!("{}:", part.label.to_lowercase());
    [".xls:", ".xlsb:", ".ods:"].iter().any(|it| label.contains(it))
}

impl From<Version1> for Workspace {
    fn from(Version1 { tables, profile, conversation, board }: Version1) -> Self {
        let mut tables = Vec::from_iter(tables.into_iter().map(|Table { name, origin, steps }| {
            let origin = match origin {
                Source::Files { mut parts, sheets } => {
                    parts
                        .iter_mut()
                        .for_each(|(part, _)| part.options.ignores_formats = had_no_formats(part));
                    Origin::Files { parts, sheets, branches: Vec::new() }
                }
                Source::Query { sql, units } => {
                    Origin::Query { sql, units, tables: Bindings::default() }
                }
            };
            // Every tab that reads the same list must come to the same ids.
            let file = origin.parts().first().map_or("", |(_, file)| file.as_str());
            TableRecipe {
                steps,
                ..TableRecipe::new(TableId(format!("{name}@{file}")), name, origin)
            }
        }));
        let all = Bindings::of(&tables);
        for table in &mut tables {
            if let Origin::Query { sql, tables, .. } = &mut table.origin {
                *tables = all.read_by(sql);
            }
        }
        let mut workspace = Self { tables, profile, conversation, board };
        workspace.entries_mut().for_each(|entry| entry.tables = all.clone());
        workspace
    }
}
