//! The person's own words about their tables, and the answers that they have confirmed.

use std::collections::BTreeMap;

use asktab_llm::Exchange;
use asktab_protocol::{Catalog, Link};
use serde::Deserialize;

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    version: Version,
    tables: BTreeMap<String, TableWords>,
    pub examples: Vec<Exchange>,
    /// Joins that the person added, or took away from those that were found.
    #[serde(skip)]
    links: Vec<(Link, bool)>,
}

/// Only format 1 exists, and a file that names none is in it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        let newer = || format!("this profile is of version {version}, and this Asktab reads 1");
        (version == 1).then_some(Self).ok_or_else(newer)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TableWords {
    description: Option<String>,
    rules: Vec<String>,
    columns: BTreeMap<String, ColumnWords>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ColumnWords {
    description: Option<String>,
    unit: Option<String>,
    synonyms: Vec<String>,
}

impl Profile {
    pub fn from_toml(text: &str) -> Result<Self, String> {
        toml::from_str(text).map_err(|error| format!("The profile cannot be read: {error}"))
    }

    /// Takes in another profile, whose words win for the tables that it names.
    pub fn merge(&mut self, newer: Self) {
        self.tables.extend(newer.tables);
        self.examples.retain(|example| !newer.examples.contains(example));
        self.examples.extend(newer.examples);
    }

    pub fn set_link(&mut self, link: Link, holds: bool) {
        self.links.retain(|(other, _)| *other != link);
        self.links.push((link, holds));
    }

    /// Lays the profile's words over the catalog.
    pub fn describe(&self, mut catalog: Catalog) -> Catalog {
        for (link, holds) in &self.links {
            catalog.links.retain(|found| found != link);
            // The file may have been read again since, and its key may now repeat.
            let has_key = catalog.column(&link.to).is_some_and(|key| key.stats.unique);
            if *holds && has_key && catalog.column(&link.from).is_some() {
                catalog.links.push(link.clone());
            }
        }
        for table in &mut catalog.tables {
            let Some(words) = self.tables.get(&table.name) else { continue };
            table.description.clone_from(&words.description);
            table.rules.clone_from(&words.rules);
            for column in &mut table.columns {
                let Some(words) = words.columns.get(&column.name) else { continue };
                column.description.clone_from(&words.description);
                column.synonyms.clone_from(&words.synonyms);
                column.unit = words.unit.clone().or(column.unit.take());
            }
        }
        catalog
    }

    pub(crate) fn tables_with_rules(&self) -> impl Iterator<Item = &str> {
        self.tables.iter().filter(|(_, words)| !words.rules.is_empty()).map(|(name, _)| &**name)
    }

    /// The tables and columns that the profile names and the catalog lacks.
    pub fn unmatched(&self, catalog: &Catalog) -> Vec<String> {
        let mut missing = Vec::new();
        for (name, words) in &self.tables {
            let Some(table) = catalog.table(name) else {
                missing.push(name.clone());
                continue;
            };
            let absent = words.columns.keys().filter(|column| table.column(column).is_none());
            missing.extend(absent.map(|column| format!("{name}.{column}")));
        }
        missing
    }
}
