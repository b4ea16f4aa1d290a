//! All that it takes to make a table again.

use asktab_protocol::{Branch, Failure, Part, Request, Sheet, Step, table_name};
use serde::{Deserialize, Serialize};

use crate::bindings::{refusal, tables_read};
use crate::{Bindings, FileId, TableId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TableRecipe {
    pub id: TableId,
    /// The tables whose place it has taken. What was bound to one of them reads this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub absorbed: Vec<TableId>,
    pub name: String,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Files {
        parts: Vec<(Part, FileId)>,
        /// The sheets that its file offers.
        sheets: Vec<Sheet>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        branches: Vec<Branch>,
    },
    Query {
        sql: String,
        units: Vec<Option<String>>,
        tables: Bindings,
    },
}

impl Origin {
    pub fn file(part: Part, file: FileId, sheets: Vec<Sheet>) -> Self {
        Self::Files { parts: vec![(part, file)], sheets, branches: Vec::new() }
    }

    pub fn parts(&self) -> &[(Part, FileId)] {
        match self {
            Self::Files { parts, .. } => parts,
            Self::Query { .. } => &[],
        }
    }

    pub(crate) fn branches(&self) -> &[Branch] {
        match self {
            Self::Files { branches, .. } => branches,
            Self::Query { .. } => &[],
        }
    }
}

/// The table of this id, or else the one that has taken its place.
pub(crate) fn find<'a>(tables: &'a [TableRecipe], id: &TableId) -> Option<&'a TableRecipe> {
    tables
        .iter()
        .find(|it| it.id == *id)
        .or_else(|| tables.iter().find(|it| it.absorbed.contains(id)))
}

/// `wanted`, or that with a number where a table has the name.
pub(crate) fn free_name<'a>(
    wanted: &str,
    tables: impl IntoIterator<Item = &'a TableRecipe>,
) -> String {
    table_name(wanted, tables.into_iter().map(|it| it.name.as_str()))
}

impl TableRecipe {
    pub fn new(id: TableId, name: String, origin: Origin) -> Self {
        Self { id, absorbed: Vec::new(), name, origin, steps: Vec::new() }
    }

    pub fn parts(&self) -> &[(Part, FileId)] {
        self.origin.parts()
    }

    pub fn files(&self) -> impl Iterator<Item = &FileId> {
        self.parts().iter().map(|(_, file)| file)
    }

    /// The part of a table that is read from just one.
    pub(crate) fn only_part(&mut self) -> Option<(&mut Part, &FileId)> {
        let Origin::Files { parts, .. } = &mut self.origin else { return None };
        let [(part, file)] = &mut parts[..] else { return None };
        Some((part, file))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = &TableId> {
        [&self.id].into_iter().chain(&self.absorbed)
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        self.absorbed.extend(other.ids().cloned());
    }

    pub(crate) fn bindings_mut(&mut self) -> Option<&mut Bindings> {
        match &mut self.origin {
            Origin::Query { tables, .. } => Some(tables),
            Origin::Files { .. } => None,
        }
    }

    /// Those of `tables` that its query reads, one for each name in it.
    pub(crate) fn sources<'a>(&self, tables: &'a [Self]) -> Vec<&'a Self> {
        match &self.origin {
            Origin::Query { tables: bound, .. } => {
                bound.ids().filter_map(|id| find(tables, id)).collect()
            }
            Origin::Files { .. } => Vec::new(),
        }
    }

    /// What has an engine make it, where the other tables are `tables`.
    pub fn request(&self, tables: &[Self]) -> Result<Request, Failure> {
        let Self { name: table, origin, steps, .. } = self.clone();
        Ok(match origin {
            Origin::Files { parts, branches, .. } => Request::Load {
                table,
                parts: parts.into_iter().map(|it| it.0).collect(),
                branches,
                steps,
            },
            Origin::Query { sql, units, tables: bound } => {
                let names = bound.names_for(&tables_read(&sql), tables)?;
                let sql = asktab_sql::rename_tables(&sql, &names).map_err(refusal)?;
                Request::Derive { table, sql, units, steps }
            }
        })
    }

    /// The steps that a newer file takes before those of the whole: the most that any part takes.
    pub(crate) fn branch_steps(&self) -> Vec<Step> {
        let of_part = |place: usize| {
            let own = self.origin.branches().iter().filter(|it| it.parts.contains(&place));
            Vec::from_iter(own.flat_map(|it| it.steps.clone()))
        };
        (0..self.parts().len()).map(of_part).max_by_key(Vec::len).unwrap_or_default()
    }

    /// `place` counts as the catalog does: the steps of the branches come first.
    pub(crate) fn remove_step(&mut self, mut place: usize) {
        let branches = match &mut self.origin {
            Origin::Files { branches, .. } => branches,
            Origin::Query { .. } => &mut Vec::new(),
        };
        for steps in branches.iter_mut().map(|it| &mut it.steps).chain([&mut self.steps]) {
            if place < steps.len() {
                steps.remove(place);
                break;
            }
            place -= steps.len();
        }
        branches.retain(|it| !it.steps.is_empty());
    }
}
