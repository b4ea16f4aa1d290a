//! The list of all that a workspace holds. Data and answers are files beside it that never change,
//! so replacing this one small list is the whole of a save.

use std::collections::BTreeSet;

use asktab_analyst::Profile;
use asktab_protocol::{ChartKind, Link, Part, Sheet, Step};
use asktab_sql::{quote_name, with_stand_ins};
use serde::{Deserialize, Serialize};

use crate::Unreadable;

/// Safe as the name of a file, and never that of the list.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct FileId(String);

impl TryFrom<String> for FileId {
    type Error = &'static str;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        let is_plain = (1..=40).contains(&id.len())
            && id.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        is_plain.then_some(Self(id)).ok_or("a file's id is not letters and digits")
    }
}

impl FileId {
    pub fn from_random(bits: u128) -> Self {
        Self(format!("{bits:032x}"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    /// A table that a query makes comes after those that it reads.
    pub tables: Vec<TableRecipe>,
    #[serde(with = "stored_profile")]
    pub profile: Profile,
    pub conversation: Vec<Entry>,
    pub board: Vec<Entry>,
}

/// All that it takes to make a table again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TableRecipe {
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
    },
    Query {
        sql: String,
        units: Vec<Option<String>>,
        /// The tables that it is made from.
        reads: Vec<String>,
    },
}

/// A card of the conversation or of the board.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: FileId,
    pub title: String,
    pub answer: FileId,
    /// The kind of chart that the person switched to.
    pub chart: Option<ChartKind>,
}

impl TableRecipe {
    pub fn parts(&self) -> &[(Part, FileId)] {
        match &self.origin {
            Origin::Files { parts, .. } => parts,
            Origin::Query { .. } => &[],
        }
    }

    /// Has its query read the table `new` wherever it names `old`.
    pub fn follow_rename(&mut self, old: &str, new: &str) {
        if let Origin::Query { sql, reads, .. } = &mut self.origin
            && let Some(read) = reads.iter_mut().find(|it| *it == old)
            && let Ok(renamed) =
                with_stand_ins(sql, &[(old, format!("SELECT * FROM {}", quote_name(new)))])
        {
            *sql = renamed;
            *read = new.to_owned();
        }
    }

    pub fn reads(&self, table: &str) -> bool {
        matches!(&self.origin, Origin::Query { reads, .. } if reads.iter().any(|it| it == table))
    }
}

impl Workspace {
    pub fn to_json(&self) -> String {
        crate::to_json(self)
    }

    pub fn from_json(json: &str) -> Result<Self, Unreadable> {
        crate::from_json(json)
    }

    pub fn files(&self) -> BTreeSet<&FileId> {
        let data = self.tables.iter().flat_map(TableRecipe::parts).map(|(_, file)| file);
        data.chain(self.conversation.iter().chain(&self.board).map(|entry| &entry.answer)).collect()
    }
}

/// A profile in its own released format, with the joins that that format leaves out.
mod stored_profile {
    use super::*;

    #[derive(Serialize, Deserialize)]
    struct Stored {
        toml: String,
        joins: Vec<(Link, bool)>,
    }

    pub fn serialize<S: serde::Serializer>(profile: &Profile, out: S) -> Result<S::Ok, S::Error> {
        Stored { toml: profile.to_toml(), joins: profile.links().to_vec() }.serialize(out)
    }

    pub fn deserialize<'a, D: serde::Deserializer<'a>>(input: D) -> Result<Profile, D::Error> {
        let Stored { toml, joins } = Stored::deserialize(input)?;
        let mut profile = Profile::from_toml(&toml).map_err(serde::de::Error::custom)?;
        joins.into_iter().for_each(|(link, holds)| profile.set_link(link, holds));
        Ok(profile)
    }
}
