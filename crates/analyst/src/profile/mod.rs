//! The person's own words about their tables, and the answers that they have confirmed.

mod renaming;
mod words;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use asktab_llm::{Exchange, Masked};
use asktab_protocol::{Catalog, Link, Table};
use serde::{Deserialize, Serialize};

pub use self::words::{ColumnWords, MeasureWords, TableWords};

/// In place of a table's name: any table that has the columns.
const ANY_TABLE: &str = "*";

static SHIPPED: LazyLock<[(&str, Profile); 3]> = LazyLock::new(|| {
    let texts = [
        ("retail", include_str!("../../../../profiles/retail.toml")),
        ("energy", include_str!("../../../../profiles/energy.toml")),
        ("stock", include_str!("../../../../profiles/stock.toml")),
    ];
    texts.map(|(name, text)| {
        (name, Profile::from_toml(text).expect("the shipped profiles are valid"))
    })
});

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    version: Version,
    /// Its texts as they were masked when first read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    masked: Vec<Masked>,
    tables: BTreeMap<String, TableWords>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Exchange>,
    /// Joins that the person added, or took away from those that were found.
    #[serde(skip)]
    links: Vec<(Link, bool)>,
}

/// Only format 1 exists, and a file that names none is in it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

impl From<Version> for u32 {
    fn from(Version: Version) -> Self {
        1
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        let newer = || format!("this profile is of version {version}, and this Asktab reads 1");
        (version == 1).then_some(Self).ok_or_else(newer)
    }
}

impl Profile {
    pub fn from_toml(text: &str) -> Result<Self, String> {
        toml::from_str(text).map_err(|error| format!("The profile cannot be read: {error}"))
    }

    pub fn to_toml(&self) -> String {
        // A text that was taken out must not live on here.
        let texts = self.tables.values().flat_map(TableWords::texts);
        let texts = Vec::from_iter(texts.chain(self.examples.iter().map(|it| it.question.clone())));
        let mut own = self.clone();
        own.masked.retain(|it| it.hides_any() && texts.iter().any(|text| text == it.text()));
        toml::to_string(&own).expect("a profile is made of what TOML holds")
    }

    pub fn shipped(name: &str) -> Option<Self> {
        SHIPPED.iter().find(|(own, _)| *own == name).map(|(_, profile)| profile.clone())
    }

    /// The shipped profile that the columns fit, by name, if nothing is said of the table yet.
    pub fn offer(&self, table: &Table) -> Option<(&'static str, TableWords)> {
        let mut fitting =
            SHIPPED.iter().filter_map(|(name, it)| Some((*name, it.words_for(table)?)));
        self.words_for(table).is_none().then(|| fitting.next())?
    }

    pub fn words_for(&self, table: &Table) -> Option<TableWords> {
        let own = self.tables.get(&table.name).cloned();
        own.or_else(|| self.tables.get(ANY_TABLE)?.fitted(table))
    }

    pub fn teach(&mut self, table: String, mut words: TableWords) {
        words.columns.retain(|_, column| *column != ColumnWords::default());
        self.tables.insert(table, words);
    }

    /// Takes in another profile, whose words win for the tables that it names.
    pub fn merge(&mut self, newer: Self) {
        self.tables.extend(newer.tables);
        self.keep_masked(newer.masked);
        let is_same = |a: &Exchange, b: &Exchange| (&a.question, &a.sql) == (&b.question, &b.sql);
        self.examples.retain(|example| !newer.examples.iter().any(|it| is_same(it, example)));
        self.examples.extend(newer.examples);
        newer.links.into_iter().for_each(|(link, holds)| self.set_link(link, holds));
    }

    pub(crate) fn masked(&self) -> &[Masked] {
        &self.masked
    }

    /// The first reading of a text is the one that stays.
    pub fn keep_masked(&mut self, texts: Vec<Masked>) {
        for text in texts {
            if self.masked.iter().all(|it| it.text() != text.text()) {
                self.masked.push(text);
            }
        }
    }

    /// The joins that were added or taken away, which a profile's file does not hold.
    pub fn links(&self) -> &[(Link, bool)] {
        &self.links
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
            self.words_for(table).inspect(|words| words.lay_over(table));
        }
        catalog
    }

    pub(crate) fn has_rules_for(&self, table: &Table) -> bool {
        self.words_for(table).is_some_and(|words| !words.rules.is_empty())
    }

    /// What the profile says that has no effect on these tables, in sentences.
    pub fn problems(&self, catalog: &Catalog) -> Vec<String> {
        let absent = |name: &str| format!("The profile's {name} is in no file.");
        let mut problems = Vec::new();
        for (name, words) in &self.tables {
            match catalog.table(name) {
                Some(table) => {
                    let named = words.columns.keys().chain(words.meaning.columns());
                    let columns = named.filter(|it| table.column(it).is_none());
                    problems.extend(columns.map(|column| absent(&format!("{name}.{column}"))));
                    let faults = words.faults(table);
                    problems
                        .extend(faults.map(|(name, why)| {
                            format!("The measure “{name}” is left out: {why}.")
                        }));
                }
                None if name != ANY_TABLE => problems.push(absent(name)),
                None if catalog.tables.iter().all(|table| words.fitted(table).is_none()) => {
                    problems.push(format!(
                        "The profile fits no table: it needs {}.",
                        words.needs.join(", ")
                    ));
                }
                None => {}
            }
        }
        problems
    }
}
