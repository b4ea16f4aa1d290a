//! The list of all that a workspace holds. Data and answers are files beside it that never change,
//! so replacing this one small list is the whole of a save.

use std::collections::BTreeSet;

use asktab_analyst::Profile;
use asktab_board::Tile;
use asktab_protocol::{ChartKind, Link};
use serde::{Deserialize, Serialize};

use crate::version::{parse, to_json, version_of};
use crate::{Bindings, FileId, TableRecipe, Unreadable, migration};

pub(crate) const VERSION: u64 = 2;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    pub tables: Vec<TableRecipe>,
    #[serde(with = "stored_profile")]
    pub profile: Profile,
    pub conversation: Vec<Entry>,
    pub board: Vec<Entry>,
}

/// A card of the conversation or of the board.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: FileId,
    pub title: String,
    pub answer: FileId,
    /// The kind of chart that the person switched to.
    pub chart: Option<ChartKind>,
    /// What the names in its answer stand for.
    #[serde(default)]
    pub tables: Bindings,
    /// For a pin.
    #[serde(default)]
    pub tile: Tile,
}

impl Workspace {
    pub fn to_json(&self) -> String {
        to_json(VERSION, self)
    }

    pub fn from_json(json: &str) -> Result<Self, Unreadable> {
        match version_of(json, VERSION)? {
            1 => parse::<migration::Version1>(json).map(Self::from),
            _ => parse(json),
        }
    }

    pub fn files(&self) -> BTreeSet<&FileId> {
        let data = self.tables.iter().flat_map(TableRecipe::files);
        data.chain(self.conversation.iter().chain(&self.board).map(|entry| &entry.answer)).collect()
    }

    pub(crate) fn entries_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.conversation.iter_mut().chain(&mut self.board)
    }
}

/// A profile in its own released format, with the joins that that format leaves out.
pub(crate) mod stored_profile {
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
