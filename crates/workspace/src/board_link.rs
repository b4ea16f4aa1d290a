//! A board as a link. It holds no rows, and runs on the receiver's own tables.

use asktab_analyst::{Answer, Recipe, Source};
use asktab_board::Size;
use asktab_protocol::{Catalog, Need, Step};
use asktab_sql::{Refusal, quote_name};
use serde::{Deserialize, Serialize};

use crate::link::add_needs;
use crate::{Bindings, LinkError, Mapping, Permalink, StandIn, TableRecipe, fragment};

const PREFIX: &str = "board=";
const MOST_TILES: usize = 100;

/// Everything that the link reveals.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BoardLink {
    pub name: String,
    pub tiles: Vec<SharedTile>,
    /// The columns that the receiver's tables must have.
    pub needs: Vec<Need>,
    /// Those that the sender added: a table, a name and a formula, in the order in which they were added.
    pub formulas: Vec<(String, String, String)>,
    /// The sample that all of its tables are, by its file's id.
    pub sample: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SharedTile {
    pub title: String,
    pub size: Option<Size>,
    /// `None` for a note.
    pub link: Option<Permalink>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

impl SharedTile {
    pub fn new(
        title: String,
        size: Option<Size>,
        answer: &Answer,
        catalog: &Catalog,
    ) -> Result<Self, Refusal> {
        let link = answer.recipe().map(|it| Permalink::new("", it, catalog)).transpose()?;
        let note = if answer.result.is_none() { answer.text.clone() } else { String::new() };
        Ok(Self { title, size, link, note })
    }
}

impl BoardLink {
    pub fn new(name: String, tiles: Vec<SharedTile>, catalog: &Catalog) -> Result<Self, Refusal> {
        let (mut needs, mut formulas) = (Vec::new(), Vec::new());
        tiles.iter().flat_map(|it| &it.link).for_each(|it| add_needs(&mut needs, &it.needs));
        for table in &catalog.tables {
            let own = table.steps.iter().rev().filter_map(|it| match &it.step {
                Step::Formula { name, formula } => Some((name, formula)),
                _ => None,
            });
            for (name, formula) in own {
                let is_it = |it: &Need| {
                    it.table == table.name && it.columns.iter().any(|it| it.name == *name)
                };
                let Some(place) = needs.iter().position(is_it) else { continue };
                let sql = format!("SELECT {formula} FROM {}", quote_name(&table.name));
                let read = asktab_sql::check(&sql, &[], catalog)?;
                // One that changes a column, as a corrected cell does, is about the sender's own rows.
                if !read.needs().iter().any(is_it) {
                    needs[place].columns.retain(|it| it.name != *name);
                    add_needs(&mut needs, read.needs());
                    formulas.insert(0, (table.name.clone(), name.clone(), formula.clone()));
                }
            }
        }
        Ok(Self { name, tiles, needs, formulas, sample: None })
    }

    pub fn to_fragment(&self) -> Result<String, LinkError> {
        fragment::write(PREFIX, self)
    }

    /// `None` where the fragment is no such link at all.
    pub fn from_fragment(text: &str) -> Option<Result<Self, LinkError>> {
        Some(fragment::read(PREFIX, text)?.and_then(Self::checked))
    }

    fn checked(mut self) -> Result<Self, LinkError> {
        if [self.tiles.len(), self.needs.len(), self.formulas.len()]
            .iter()
            .any(|it| *it > MOST_TILES)
        {
            return Err(LinkError::TooLarge);
        }
        for tile in &mut self.tiles {
            tile.link = tile.link.take().map(Permalink::checked).transpose()?;
        }
        Ok(self)
    }

    /// The columns that the receiver's tables lack, each with its table.
    pub fn steps(&self, mapping: &Mapping, catalog: &Catalog) -> Vec<(String, Step)> {
        let step = |(table, name, formula): &(String, String, String)| {
            let own = catalog.table(&mapping.name(&self.needs, table, None)?)?;
            let step = Step::Formula { name: name.clone(), formula: formula.clone() };
            own.column(name).is_none().then(|| (own.name.clone(), step))
        };
        self.formulas.iter().filter_map(step).collect()
    }

    /// What runs one of its tiles, and the tables that the names in that stand for.
    pub fn recipe(
        &self,
        link: &Permalink,
        mapping: &Mapping,
        tables: &[TableRecipe],
    ) -> Option<(Recipe, Bindings)> {
        let stand_in = |need: &Need| {
            let own = |column: &str| mapping.name(&self.needs, &need.table, Some(column));
            let columns = need.columns.iter().map(|it| own(&it.name).or(Some(it.name.clone())));
            StandIn {
                table: mapping.name(&self.needs, &need.table, None),
                columns: columns.collect(),
            }
        };
        let mut own = Mapping(link.needs.iter().map(stand_in).collect());
        let keeps_headers = link.needs.iter().zip(&own.0).all(|(need, it)| {
            need.columns.iter().map(|it| Some(&it.name)).eq(it.columns.iter().map(Option::as_ref))
        });
        let is_held = |it: &StandIn| tables.iter().any(|own| Some(&own.name) == it.table.as_ref());
        // Under the sender's table names the request still compiles, so that filters can reach it.
        let mut aliases = Vec::new();
        if keeps_headers && own.0.iter().all(is_held) {
            own.0
                .iter_mut()
                .zip(&link.needs)
                .for_each(|(it, need)| it.table = Some(need.table.clone()));
            let pairs = self.needs.iter().zip(&mapping.0);
            aliases.extend(
                pairs.filter_map(|(need, it)| Some((need.table.clone(), it.table.clone()?))),
            );
        }
        let mut recipe = own.recipe(link)?;
        // No SQL was shown to be held to, so "last month" may move on.
        recipe.source = recipe.request.as_ref().map(|_| Source::Resolver).or(recipe.source);
        Some((recipe, Bindings::with_aliases(tables, &aliases)))
    }
}
